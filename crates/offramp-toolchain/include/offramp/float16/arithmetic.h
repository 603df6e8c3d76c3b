// Arithmetic, comparisons and their operators. Part of interface.h.
//
// Each operation is defined on bits, in a namespace of the format's, and wrapped for scalars and
// pairs. Written on the types themselves, whose many conversions every copy must weigh, this file
// takes several times as long to parse.

#define __OFFRAMP_HERE __offramp::__OFFRAMP_NAME(__, _bits)
#define __OFFRAMP_ON_BITS(__Result, __name, __parameters, __result)         \
    namespace __offramp {                                                   \
    namespace __OFFRAMP_NAME(__, _bits) {                                   \
    __OFFRAMP_HOST_DEVICE __Result __name __parameters { return __result; } \
    }                                                                       \
    }

__OFFRAMP_ON_BITS(float, __widen, (__bits16 __a), __OFFRAMP_FORMAT::__widen(__a))
__OFFRAMP_ON_BITS(__bits16, __nearest, (float __x), __OFFRAMP_FORMAT::__nearest(__x))
__OFFRAMP_ON_BITS(__bits16, __truth, (bool __holds), __holds ? __OFFRAMP_FORMAT::__one : 0)
__OFFRAMP_ON_BITS(bool, __is_nan, (__bits16 __a),
                  (__a & __magnitude_bits) > __OFFRAMP_FORMAT::__infinity)
// Orders numbers, with -0 below +0.
__OFFRAMP_ON_BITS(int, __order, (__bits16 __a), __a & __sign_bit ? ~(__a & __magnitude_bits) : __a)
// Both clamps turn -0 into +0. A negative number's bits, like a NaN's, are above infinity's.
__OFFRAMP_ON_BITS(__bits16, __clamp_to_positive, (__bits16 __a), __widen(__a) <= 0 ? 0 : __a)
__OFFRAMP_ON_BITS(__bits16, __clamp_to_unit, (__bits16 __a),
                  __a > __OFFRAMP_FORMAT::__infinity ? 0 : __a < __truth(1) ? __a : __truth(1))

// Each is the instruction `__opcode` where the format has the `__feature`, and otherwise `__result`.
#define __OFFRAMP_UNARY(__name, __pair_name, __feature, __opcode, __result)           \
    __OFFRAMP_ON_BITS(__bits16, __name, (__bits16 __a), __result)                     \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a) {                       \
        return __OFFRAMP_RAW{__OFFRAMP_HERE::__name(__a.__x)};                        \
    }                                                                                 \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a) {                \
        __OFFRAMP_TRY_PAIR(__feature, __opcode, "%0, %1", "r"(__OFFRAMP_PACKED(__a))) \
        return __OFFRAMP_RAW2{__OFFRAMP_HERE::__name(__a.x.__x),                      \
                              __OFFRAMP_HERE::__name(__a.y.__x)};                     \
    }
#define __OFFRAMP_BINARY(__name, __pair_name, __feature, __opcode, __result)                \
    __OFFRAMP_ON_BITS(__bits16, __name, (__bits16 __a, __bits16 __b), __result)             \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a, __OFFRAMP_T __b) {            \
        __OFFRAMP_TRY_SCALAR(__feature, __opcode, "%0, %1, %2", "h"(__a.__x), "h"(__b.__x)) \
        return __OFFRAMP_RAW{__OFFRAMP_HERE::__name(__a.__x, __b.__x)};                     \
    }                                                                                       \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {    \
        __OFFRAMP_TRY_PAIR(__feature, __opcode, "%0, %1, %2", "r"(__OFFRAMP_PACKED(__a)),   \
                           "r"(__OFFRAMP_PACKED(__b)))                                      \
        return __OFFRAMP_RAW2{__OFFRAMP_HERE::__name(__a.x.__x, __b.x.__x),                 \
                              __OFFRAMP_HERE::__name(__a.y.__x, __b.y.__x)};                \
    }
#define __OFFRAMP_TERNARY(__name, __pair_name, __feature, __opcode, __result)                     \
    __OFFRAMP_ON_BITS(__bits16, __name, (__bits16 __a, __bits16 __b, __bits16 __c), __result)     \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a, __OFFRAMP_T __b, __OFFRAMP_T __c) { \
        __OFFRAMP_TRY_SCALAR(__feature, __opcode, "%0, %1, %2, %3", "h"(__a.__x), "h"(__b.__x),   \
                             "h"(__c.__x))                                                        \
        return __OFFRAMP_RAW{__OFFRAMP_HERE::__name(__a.__x, __b.__x, __c.__x)};                  \
    }                                                                                             \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b,            \
                                                   __OFFRAMP_T2 __c) {                            \
        __OFFRAMP_TRY_PAIR(__feature, __opcode, "%0, %1, %2, %3", "r"(__OFFRAMP_PACKED(__a)),     \
                           "r"(__OFFRAMP_PACKED(__b)), "r"(__OFFRAMP_PACKED(__c)))                \
        return __OFFRAMP_RAW2{__OFFRAMP_HERE::__name(__a.x.__x, __b.x.__x, __c.x.__x),            \
                              __OFFRAMP_HERE::__name(__a.y.__x, __b.y.__x, __c.y.__x)};           \
    }

// The _rn forms forbid fusing with a neighbour, which only a GPU's driver does.
#define __OFFRAMP_ARITHMETIC(__name, __opcode, __operator)                                \
    __OFFRAMP_BINARY(__name, __name##2, __sums, __opcode,                                 \
                     __nearest(__widen(__a) __operator __widen(__b)))                     \
    __OFFRAMP_BINARY(__name##_rn, __name##2_rn, __sums, __opcode ".rn", __name(__a, __b)) \
    __OFFRAMP_BINARY(__name##_sat, __name##2_sat, __saturation, __opcode ".sat",          \
                     __clamp_to_unit(__name(__a, __b)))

__OFFRAMP_UNARY(__habs, __habs2, __fused, "abs", __a & __magnitude_bits)
__OFFRAMP_UNARY(__hneg, __hneg2, __fused, "neg", __a ^ __sign_bit)
__OFFRAMP_ARITHMETIC(__hadd, "add", +)
__OFFRAMP_ARITHMETIC(__hsub, "sub", -)
__OFFRAMP_ARITHMETIC(__hmul, "mul", *)
__OFFRAMP_BINARY(__hdiv, __h2div, __never, "", __nearest(__widen(__a) / __widen(__b)))
__OFFRAMP_TERNARY(__hfma, __hfma2, __fused, "fma.rn", __OFFRAMP_FORMAT::__fma(__a, __b, __c))
__OFFRAMP_TERNARY(__hfma_sat, __hfma2_sat, __saturation, "fma.rn.sat",
                  __clamp_to_unit(__hfma(__a, __b, __c)))
__OFFRAMP_TERNARY(__hfma_relu, __hfma2_relu, __extremes, "fma.rn.relu",
                  __clamp_to_positive(__hfma(__a, __b, __c)))

// a * b + c, with each pair read as a complex number.
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __hcmadd(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b, __OFFRAMP_T2 __c) {
    return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
            __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

__OFFRAMP_HOST_DEVICE bool __hisnan(__OFFRAMP_T __a) { return __OFFRAMP_HERE::__is_nan(__a.__x); }
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __hisnan2(__OFFRAMP_T2 __a) {
    return __OFFRAMP_RAW2{__OFFRAMP_HERE::__truth(__hisnan(__a.x)),
                          __OFFRAMP_HERE::__truth(__hisnan(__a.y))};
}
__OFFRAMP_HOST_DEVICE int __hisinf(__OFFRAMP_T __a) {
    int __sign = __a.__x & __offramp::__sign_bit ? -1 : 1;
    return __habs(__a).__x == __OFFRAMP_FORMAT::__infinity ? __sign : 0;
}

// A NaN wins in the _nan forms. In the others it loses to a number.
#define __OFFRAMP_EXTREME(__name, __opcode, __operator)                        \
    __OFFRAMP_BINARY(__name##_nan, __name##2_nan, __extremes, __opcode ".NaN", \
                     __is_nan(__a) || __is_nan(__b)         ? __canonical_nan  \
                     : __order(__a) __operator __order(__b) ? __a              \
                                                            : __b)             \
    __OFFRAMP_BINARY(__name, __name##2, __extremes, __opcode,                  \
                     __name##_nan(__is_nan(__a) ? __b : __a, __is_nan(__b) ? __a : __b))

__OFFRAMP_EXTREME(__hmin, "min", <)
__OFFRAMP_EXTREME(__hmax, "max", >)

// Pairs compare to 1.0 or 0.0 in each half, to a mask of each half, or to whether both hold.
#define __OFFRAMP_COMPARISON(__name, __result)                                               \
    __OFFRAMP_ON_BITS(bool, __holds_##__name, (float __a, float __b), __result)              \
    __OFFRAMP_ON_BITS(bool, __h##__name, (__bits16 __a, __bits16 __b),                       \
                      __holds_##__name(__widen(__a), __widen(__b)))                          \
    __OFFRAMP_HOST_DEVICE bool __h##__name(__OFFRAMP_T __a, __OFFRAMP_T __b) {               \
        return __OFFRAMP_HERE::__h##__name(__a.__x, __b.__x);                                \
    }                                                                                        \
    __OFFRAMP_HOST_DEVICE unsigned __h##__name##2_mask(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) { \
        __OFFRAMP_TRY_PTX(__OFFRAMP_FORMAT::__sums, unsigned, unsigned, "=r",                \
                          "set." #__name ".u32." __OFFRAMP_PTX_TYPE "x2 %0, %1, %2;",        \
                          "r"(__OFFRAMP_PACKED(__a)), "r"(__OFFRAMP_PACKED(__b)))            \
        return __OFFRAMP_HERE::__h##__name(__a.x.__x, __b.x.__x) * 0x0000ffffu |             \
               __OFFRAMP_HERE::__h##__name(__a.y.__x, __b.y.__x) * 0xffff0000u;              \
    }                                                                                        \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __h##__name##2(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {  \
        __OFFRAMP_TRY_PAIR(__sums, "set." #__name "." __OFFRAMP_PTX_TYPE "x2", "%0, %1, %2", \
                           "r"(__OFFRAMP_PACKED(__a)), "r"(__OFFRAMP_PACKED(__b)))           \
        unsigned __mask = __h##__name##2_mask(__a, __b);                                     \
        return __OFFRAMP_RAW2{__OFFRAMP_HERE::__truth(__mask & 1),                           \
                              __OFFRAMP_HERE::__truth(__mask >> 31)};                        \
    }                                                                                        \
    __OFFRAMP_HOST_DEVICE bool __hb##__name##2(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {         \
        return __h##__name##2_mask(__a, __b) == ~0u;                                         \
    }

__OFFRAMP_COMPARISON(eq, __a == __b)
__OFFRAMP_COMPARISON(ne, __builtin_islessgreater(__a, __b))
__OFFRAMP_COMPARISON(lt, __a < __b)
__OFFRAMP_COMPARISON(le, __a <= __b)
__OFFRAMP_COMPARISON(gt, __a > __b)
__OFFRAMP_COMPARISON(ge, __a >= __b)
// These hold for a NaN.
__OFFRAMP_COMPARISON(equ, !__builtin_islessgreater(__a, __b))
__OFFRAMP_COMPARISON(neu, __a != __b)
__OFFRAMP_COMPARISON(ltu, !(__a >= __b))
__OFFRAMP_COMPARISON(leu, !(__a > __b))
__OFFRAMP_COMPARISON(gtu, !(__a <= __b))
__OFFRAMP_COMPARISON(geu, !(__a < __b))

#define __OFFRAMP_OPERATOR(__Result, __T, __operator, __function)                        \
    __OFFRAMP_HOST_DEVICE __Result operator __operator(const __T& __a, const __T& __b) { \
        return __function(__a, __b);                                                     \
    }
#define __OFFRAMP_ASSIGNING(__T, __operator, __function)                          \
    __OFFRAMP_OPERATOR(__T, __T, __operator, __function)                          \
    __OFFRAMP_HOST_DEVICE __T& operator __operator##=(__T& __a, const __T& __b) { \
        return __a = __function(__a, __b);                                        \
    }
#define __OFFRAMP_STEP(__T, __operator, __stepped)                                       \
    __OFFRAMP_HOST_DEVICE __T& operator __operator(__T& __a) { return __a = __stepped; } \
    __OFFRAMP_HOST_DEVICE __T operator __operator(__T& __a, int) {                       \
        __T __old = __a;                                                                 \
        __a = __stepped;                                                                 \
        return __old;                                                                    \
    }
#define __OFFRAMP_OPERATORS(__T, __compare, __suffix, __divide, __one)                    \
    __OFFRAMP_HOST_DEVICE __T operator+(const __T& __a) { return __a; }                   \
    __OFFRAMP_HOST_DEVICE __T operator-(const __T& __a) { return __hneg##__suffix(__a); } \
    __OFFRAMP_ASSIGNING(__T, +, __hadd##__suffix)                                         \
    __OFFRAMP_ASSIGNING(__T, -, __hsub##__suffix)                                         \
    __OFFRAMP_ASSIGNING(__T, *, __hmul##__suffix)                                         \
    __OFFRAMP_ASSIGNING(__T, /, __divide)                                                 \
    __OFFRAMP_STEP(__T, ++, __hadd##__suffix(__a, __one))                                 \
    __OFFRAMP_STEP(__T, --, __hsub##__suffix(__a, __one))                                 \
    __OFFRAMP_OPERATOR(bool, __T, ==, __compare##eq##__suffix)                            \
    __OFFRAMP_OPERATOR(bool, __T, !=, __compare##neu##__suffix)                           \
    __OFFRAMP_OPERATOR(bool, __T, <, __compare##lt##__suffix)                             \
    __OFFRAMP_OPERATOR(bool, __T, <=, __compare##le##__suffix)                            \
    __OFFRAMP_OPERATOR(bool, __T, >, __compare##gt##__suffix)                             \
    __OFFRAMP_OPERATOR(bool, __T, >=, __compare##ge##__suffix)

#ifndef __OFFRAMP_NO_OPERATORS
__OFFRAMP_OPERATORS(__OFFRAMP_T, __h, , __hdiv, __OFFRAMP_RAW{__OFFRAMP_FORMAT::__one})
#endif
#ifndef __OFFRAMP_NO_PAIR_OPERATORS
__OFFRAMP_OPERATORS(__OFFRAMP_T2, __hb, 2, __h2div,
                    (__OFFRAMP_RAW2{__OFFRAMP_FORMAT::__one, __OFFRAMP_FORMAT::__one}))
#endif

#undef __OFFRAMP_OPERATORS
#undef __OFFRAMP_STEP
#undef __OFFRAMP_ASSIGNING
#undef __OFFRAMP_OPERATOR
#undef __OFFRAMP_COMPARISON
#undef __OFFRAMP_EXTREME
#undef __OFFRAMP_ARITHMETIC
#undef __OFFRAMP_TERNARY
#undef __OFFRAMP_BINARY
#undef __OFFRAMP_UNARY
#undef __OFFRAMP_ON_BITS
#undef __OFFRAMP_HERE
