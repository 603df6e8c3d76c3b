// The whole interface of a 16-bit float format. cuda_fp16.h and cuda_bf16.h each include this once,
// having defined the macros that its last lines take back:
//
//   __OFFRAMP_T, _T2, _RAW, _RAW2    the scalar and pair types, and their plain C forms
//   __OFFRAMP_FORMAT                 its struct in formats.h
//   __OFFRAMP_PTX_TYPE               its name in PTX
//   __OFFRAMP_NAME(prefix, suffix)   a function name with the format's name in the middle
//   __OFFRAMP_BROADCAST              the one name that has it twice
//   __OFFRAMP_NO_...                 what the program has switched off

#define __OFFRAMP_BITS(__bits) __OFFRAMP_T(__OFFRAMP_RAW{static_cast<unsigned short>(__bits)})
#define __OFFRAMP_WIDEN(__value) __OFFRAMP_FORMAT::__widen((__value).__x)
#define __OFFRAMP_ROUND(__value) __OFFRAMP_BITS(__OFFRAMP_FORMAT::__nearest(__value))
#define __OFFRAMP_PACKED(__pair) __builtin_bit_cast(unsigned, __pair)

// Returns the result of one instruction on a scalar or a pair, if the format has the `__feature` here.
#define __OFFRAMP_TRY_SCALAR(__feature, __opcode, __operands, ...)                    \
    __OFFRAMP_TRY_PTX(__OFFRAMP_FORMAT::__feature, __OFFRAMP_T, unsigned short, "=h", \
                      __opcode "." __OFFRAMP_PTX_TYPE " " __operands ";", __VA_ARGS__)
#define __OFFRAMP_TRY_PAIR(__feature, __opcode, __operands, ...)                 \
    __OFFRAMP_TRY_PTX(__OFFRAMP_FORMAT::__feature, __OFFRAMP_T2, unsigned, "=r", \
                      __opcode "." __OFFRAMP_PTX_TYPE "x2 " __operands ";", __VA_ARGS__)

#include "formats.h"

// Each part needs those above it.
#include "types.h"
#include "conversions.h"
#include "arithmetic.h"
#ifdef __CUDA__
#include "device.h"
#endif

#undef __OFFRAMP_TRY_PAIR
#undef __OFFRAMP_TRY_SCALAR
#undef __OFFRAMP_PACKED
#undef __OFFRAMP_ROUND
#undef __OFFRAMP_WIDEN
#undef __OFFRAMP_BITS

#undef __OFFRAMP_T
#undef __OFFRAMP_T2
#undef __OFFRAMP_RAW
#undef __OFFRAMP_RAW2
#undef __OFFRAMP_FORMAT
#undef __OFFRAMP_PTX_TYPE
#undef __OFFRAMP_NAME
#undef __OFFRAMP_BROADCAST
#undef __OFFRAMP_NO_CONVERSIONS
#undef __OFFRAMP_NO_OPERATORS
#undef __OFFRAMP_NO_PAIR_OPERATORS
