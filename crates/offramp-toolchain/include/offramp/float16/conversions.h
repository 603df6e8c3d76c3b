// Conversions, and the packing and unpacking of pairs. Part of interface.h.

#define __OFFRAMP_FUNCTION(__Result, __prefix, __suffix, __parameters, ...)          \
    __OFFRAMP_HOST_DEVICE __Result __OFFRAMP_NAME(__prefix, __suffix) __parameters { \
        return __VA_ARGS__;                                                          \
    }

#define __OFFRAMP_NARROW(__prefix, __suffix, __From, __mode)             \
    __OFFRAMP_FUNCTION(__OFFRAMP_T, __prefix, __suffix, (__From __from), \
                       __OFFRAMP_BITS(                                   \
                           __offramp::__narrow<__OFFRAMP_FORMAT>(__from, __offramp::__mode)))
#define __OFFRAMP_TO_INTEGER(__suffix, __Int, __mode)          \
    __OFFRAMP_FUNCTION(__Int, __, __suffix, (__OFFRAMP_T __a), \
                       __offramp::__to_integer<__Int>(__OFFRAMP_WIDEN(__a), __offramp::__mode))
#define __OFFRAMP_FROM(__prefix, __From)                \
    __OFFRAMP_NARROW(__prefix, _rn, __From, __round_rn) \
    __OFFRAMP_NARROW(__prefix, _rz, __From, __round_rz) \
    __OFFRAMP_NARROW(__prefix, _rd, __From, __round_rd) \
    __OFFRAMP_NARROW(__prefix, _ru, __From, __round_ru)
#define __OFFRAMP_INTEGER(__prefix, __suffix, __Int)       \
    __OFFRAMP_FROM(__prefix, __Int)                        \
    __OFFRAMP_TO_INTEGER(__suffix##_rn, __Int, __round_rn) \
    __OFFRAMP_TO_INTEGER(__suffix##_rz, __Int, __round_rz) \
    __OFFRAMP_TO_INTEGER(__suffix##_rd, __Int, __round_rd) \
    __OFFRAMP_TO_INTEGER(__suffix##_ru, __Int, __round_ru)

__OFFRAMP_FUNCTION(float, __, 2float, (__OFFRAMP_T __a), __OFFRAMP_WIDEN(__a))
__OFFRAMP_NARROW(__float2, , float, __round_rn)
__OFFRAMP_NARROW(__double2, , double, __round_rn)
__OFFRAMP_FROM(__float2, float)
__OFFRAMP_INTEGER(__short2, 2short, short)
__OFFRAMP_INTEGER(__ushort2, 2ushort, unsigned short)
__OFFRAMP_INTEGER(__int2, 2int, int)
__OFFRAMP_INTEGER(__uint2, 2uint, unsigned)
__OFFRAMP_INTEGER(__ll2, 2ll, long long)
__OFFRAMP_INTEGER(__ull2, 2ull, unsigned long long)
__OFFRAMP_TO_INTEGER(2char_rz, signed char, __round_rz)
__OFFRAMP_TO_INTEGER(2uchar_rz, unsigned char, __round_rz)

__OFFRAMP_FUNCTION(short, __, _as_short, (__OFFRAMP_T __a), short(__a.__x))
__OFFRAMP_FUNCTION(unsigned short, __, _as_ushort, (__OFFRAMP_T __a), __a.__x)
__OFFRAMP_FUNCTION(__OFFRAMP_T, __short_as_, , (short __bits), __OFFRAMP_BITS(__bits))
__OFFRAMP_FUNCTION(__OFFRAMP_T, __ushort_as_, , (unsigned short __bits), __OFFRAMP_BITS(__bits))

#define __OFFRAMP_PAIR(__prefix, __suffix, __parameters, __low, __high) \
    __OFFRAMP_FUNCTION(__OFFRAMP_T2, __prefix, __suffix, __parameters, {__low, __high})

__OFFRAMP_PAIR(make_, 2, (__OFFRAMP_T __a, __OFFRAMP_T __b), __a, __b)
__OFFRAMP_PAIR(__halves2, 2, (__OFFRAMP_T __a, __OFFRAMP_T __b), __a, __b)
__OFFRAMP_PAIR(__low2, 2, (__OFFRAMP_T2 __a), __a.x, __a.x)
__OFFRAMP_PAIR(__high2, 2, (__OFFRAMP_T2 __a), __a.y, __a.y)
__OFFRAMP_PAIR(__lows2, 2, (__OFFRAMP_T2 __a, __OFFRAMP_T2 __b), __a.x, __b.x)
__OFFRAMP_PAIR(__highs2, 2, (__OFFRAMP_T2 __a, __OFFRAMP_T2 __b), __a.y, __b.y)
__OFFRAMP_PAIR(__float2, 2_rn, (float __a), __OFFRAMP_ROUND(__a), __OFFRAMP_ROUND(__a))
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __OFFRAMP_NAME(__floats2, 2_rn)(float __a, float __b) {
    __OFFRAMP_TRY_PTX(800, __OFFRAMP_T2, unsigned, "=r",
                      "cvt.rn." __OFFRAMP_PTX_TYPE "x2.f32 %0, %1, %2;", "f"(__b), "f"(__a))
    return {__OFFRAMP_ROUND(__a), __OFFRAMP_ROUND(__b)};
}
__OFFRAMP_FUNCTION(__OFFRAMP_T2, __float22, 2_rn, (float2 __a),
                   __OFFRAMP_NAME(__floats2, 2_rn)(__a.x, __a.y))
__OFFRAMP_FUNCTION(__OFFRAMP_T, __low2, , (__OFFRAMP_T2 __a), __a.x)
__OFFRAMP_FUNCTION(__OFFRAMP_T, __high2, , (__OFFRAMP_T2 __a), __a.y)
__OFFRAMP_FUNCTION(float2, __, 22float2, (__OFFRAMP_T2 __a),
                   {__OFFRAMP_WIDEN(__a.x), __OFFRAMP_WIDEN(__a.y)})

__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __OFFRAMP_BROADCAST(__OFFRAMP_T __a) { return {__a, __a}; }
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __lowhigh2highlow(__OFFRAMP_T2 __a) { return {__a.y, __a.x}; }
__OFFRAMP_HOST_DEVICE float __low2float(__OFFRAMP_T2 __a) { return __OFFRAMP_WIDEN(__a.x); }
__OFFRAMP_HOST_DEVICE float __high2float(__OFFRAMP_T2 __a) { return __OFFRAMP_WIDEN(__a.y); }

#undef __OFFRAMP_PAIR
#undef __OFFRAMP_INTEGER
#undef __OFFRAMP_FROM
#undef __OFFRAMP_TO_INTEGER
#undef __OFFRAMP_NARROW
#undef __OFFRAMP_FUNCTION
