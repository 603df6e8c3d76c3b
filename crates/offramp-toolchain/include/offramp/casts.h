// Conversions with a chosen rounding, and reinterpretations of bits.
#pragma once

#include "host_defines.h"

#define __OFFRAMP_CONVERSION(__To, __name, __From, __builtin) \
    __OFFRAMP_DEVICE __To __name(__From __x) { return __builtin(__x); }

// PTX calls rounding down and up "minus" and "plus".
#define __OFFRAMP_ROUNDINGS(__To, __name, __From, __builtin)        \
    __OFFRAMP_CONVERSION(__To, __name##_rn, __From, __builtin##_rn) \
    __OFFRAMP_CONVERSION(__To, __name##_rz, __From, __builtin##_rz) \
    __OFFRAMP_CONVERSION(__To, __name##_rd, __From, __builtin##_rm) \
    __OFFRAMP_CONVERSION(__To, __name##_ru, __From, __builtin##_rp)

__OFFRAMP_ROUNDINGS(int, __float2int, float, __nvvm_f2i)
__OFFRAMP_ROUNDINGS(unsigned, __float2uint, float, __nvvm_f2ui)
__OFFRAMP_ROUNDINGS(long long, __float2ll, float, __nvvm_f2ll)
__OFFRAMP_ROUNDINGS(unsigned long long, __float2ull, float, __nvvm_f2ull)
__OFFRAMP_ROUNDINGS(int, __double2int, double, __nvvm_d2i)
__OFFRAMP_ROUNDINGS(unsigned, __double2uint, double, __nvvm_d2ui)
__OFFRAMP_ROUNDINGS(long long, __double2ll, double, __nvvm_d2ll)
__OFFRAMP_ROUNDINGS(unsigned long long, __double2ull, double, __nvvm_d2ull)
__OFFRAMP_ROUNDINGS(float, __double2float, double, __nvvm_d2f)
__OFFRAMP_ROUNDINGS(float, __int2float, int, __nvvm_i2f)
__OFFRAMP_ROUNDINGS(float, __uint2float, unsigned, __nvvm_ui2f)
__OFFRAMP_ROUNDINGS(float, __ll2float, long long, __nvvm_ll2f)
__OFFRAMP_ROUNDINGS(float, __ull2float, unsigned long long, __nvvm_ull2f)
__OFFRAMP_ROUNDINGS(double, __ll2double, long long, __nvvm_ll2d)
__OFFRAMP_ROUNDINGS(double, __ull2double, unsigned long long, __nvvm_ull2d)
__OFFRAMP_CONVERSION(double, __int2double_rn, int, static_cast<double>)
__OFFRAMP_CONVERSION(double, __uint2double_rn, unsigned, static_cast<double>)

#define __OFFRAMP_REINTERPRETATION(__To, __name, __From) \
    __OFFRAMP_DEVICE __To __name(__From __x) { return __builtin_bit_cast(__To, __x); }

__OFFRAMP_REINTERPRETATION(int, __float_as_int, float)
__OFFRAMP_REINTERPRETATION(unsigned, __float_as_uint, float)
__OFFRAMP_REINTERPRETATION(float, __int_as_float, int)
__OFFRAMP_REINTERPRETATION(float, __uint_as_float, unsigned)
__OFFRAMP_REINTERPRETATION(long long, __double_as_longlong, double)
__OFFRAMP_REINTERPRETATION(double, __longlong_as_double, long long)

#undef __OFFRAMP_REINTERPRETATION
#undef __OFFRAMP_ROUNDINGS
#undef __OFFRAMP_CONVERSION

__OFFRAMP_DEVICE int __double2hiint(double __x) { return int(__double_as_longlong(__x) >> 32); }
__OFFRAMP_DEVICE int __double2loint(double __x) { return int(__double_as_longlong(__x)); }
__OFFRAMP_DEVICE double __hiloint2double(int __high, int __low) {
    return __builtin_bit_cast(double, 1ull * unsigned(__high) << 32 | unsigned(__low));
}
