// The whole interface of a 16-bit float format. cuda_fp16.h and cuda_bf16.h each include this once,
// having defined the macros that its last lines take back:
//
//   __OFFRAMP_T, _T2, _RAW, _RAW2    the scalar and pair types, and their plain C forms
//   __OFFRAMP_FORMAT                 its struct in formats.h
//   __OFFRAMP_NAME(prefix, suffix)   a function name with the format's name in the middle
//   __OFFRAMP_BROADCAST              the one name that has it twice
//   __OFFRAMP_NO_...                 what the program has switched off

#define __OFFRAMP_BITS(__bits) __OFFRAMP_T(__OFFRAMP_RAW{static_cast<unsigned short>(__bits)})
#define __OFFRAMP_WIDEN(__value) __OFFRAMP_FORMAT::__widen((__value).__x)
#define __OFFRAMP_ROUND(__value) __OFFRAMP_BITS(__OFFRAMP_FORMAT::__nearest(__value))

#include "formats.h"

// Each part needs those above it.
#include "types.h"
#include "conversions.h"
#include "arithmetic.h"
#ifdef __CUDA__
#include "device.h"
#endif

#undef __OFFRAMP_ROUND
#undef __OFFRAMP_WIDEN
#undef __OFFRAMP_BITS

#undef __OFFRAMP_T
#undef __OFFRAMP_T2
#undef __OFFRAMP_RAW
#undef __OFFRAMP_RAW2
#undef __OFFRAMP_FORMAT
#undef __OFFRAMP_NAME
#undef __OFFRAMP_BROADCAST
#undef __OFFRAMP_NO_CONVERSIONS
#undef __OFFRAMP_NO_OPERATORS
#undef __OFFRAMP_NO_PAIR_OPERATORS
