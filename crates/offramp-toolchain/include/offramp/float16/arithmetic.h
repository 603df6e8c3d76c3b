// Arithmetic, comparisons and their operators. Part of interface.h.

namespace __offramp {

// Both turn -0 into +0.
__OFFRAMP_HOST_DEVICE __OFFRAMP_T __clamp_to_unit(__OFFRAMP_T __a) {
    unsigned __one = __OFFRAMP_FORMAT::__one;
    bool __negative_or_nan = __a.__x > __OFFRAMP_FORMAT::__infinity;
    return __OFFRAMP_BITS(__negative_or_nan ? 0 : __a.__x < __one ? __a.__x : __one);
}
__OFFRAMP_HOST_DEVICE __OFFRAMP_T __clamp_to_positive(__OFFRAMP_T __a) {
    return __OFFRAMP_BITS(__OFFRAMP_WIDEN(__a) <= 0 ? 0 : __a.__x);
}

// Orders numbers, with -0 below +0.
__OFFRAMP_HOST_DEVICE int __order(__OFFRAMP_T __a) {
    return __a.__x & __sign_bit ? ~(__a.__x & __magnitude_bits) : __a.__x;
}

}  // namespace __offramp

// Each defines a function of scalars, and the one that applies it to both halves of pairs.
#define __OFFRAMP_UNARY(__name, __pair_name, __result)                             \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a) { return __result; } \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a) {             \
        return {__name(__a.x), __name(__a.y)};                                     \
    }
#define __OFFRAMP_BINARY(__name, __pair_name, __result)                                  \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a, __OFFRAMP_T __b) {         \
        return __result;                                                                 \
    }                                                                                    \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) { \
        return {__name(__a.x, __b.x), __name(__a.y, __b.y)};                             \
    }
#define __OFFRAMP_TERNARY(__name, __pair_name, __result)                                          \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T __name(__OFFRAMP_T __a, __OFFRAMP_T __b, __OFFRAMP_T __c) { \
        return __result;                                                                          \
    }                                                                                             \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __pair_name(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b,            \
                                                   __OFFRAMP_T2 __c) {                            \
        return {__name(__a.x, __b.x, __c.x), __name(__a.y, __b.y, __c.y)};                        \
    }

// The _rn forms forbid fusing with a neighbour, which none of these is.
#define __OFFRAMP_ARITHMETIC(__name, __operator)                                            \
    __OFFRAMP_BINARY(__name, __name##2,                                                     \
                     __OFFRAMP_ROUND(__OFFRAMP_WIDEN(__a) __operator __OFFRAMP_WIDEN(__b))) \
    __OFFRAMP_BINARY(__name##_rn, __name##2_rn, __name(__a, __b))                           \
    __OFFRAMP_BINARY(__name##_sat, __name##2_sat, __offramp::__clamp_to_unit(__name(__a, __b)))

__OFFRAMP_UNARY(__habs, __habs2, __OFFRAMP_BITS(__a.__x & __offramp::__magnitude_bits))
__OFFRAMP_UNARY(__hneg, __hneg2, __OFFRAMP_BITS(__a.__x ^ __offramp::__sign_bit))
__OFFRAMP_ARITHMETIC(__hadd, +)
__OFFRAMP_ARITHMETIC(__hsub, -)
__OFFRAMP_ARITHMETIC(__hmul, *)
__OFFRAMP_BINARY(__hdiv, __h2div, __OFFRAMP_ROUND(__OFFRAMP_WIDEN(__a) / __OFFRAMP_WIDEN(__b)))
__OFFRAMP_TERNARY(__hfma, __hfma2,
                  __OFFRAMP_BITS(__OFFRAMP_FORMAT::__fma(__a.__x, __b.__x, __c.__x)))
__OFFRAMP_TERNARY(__hfma_sat, __hfma2_sat, __offramp::__clamp_to_unit(__hfma(__a, __b, __c)))
__OFFRAMP_TERNARY(__hfma_relu, __hfma2_relu, __offramp::__clamp_to_positive(__hfma(__a, __b, __c)))

// a * b + c, with each pair read as a complex number.
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __hcmadd(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b, __OFFRAMP_T2 __c) {
    return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
            __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

__OFFRAMP_HOST_DEVICE bool __hisnan(__OFFRAMP_T __a) {
    return __habs(__a).__x > __OFFRAMP_FORMAT::__infinity;
}
__OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __hisnan2(__OFFRAMP_T2 __a) {
    return {__OFFRAMP_TRUTH(__hisnan(__a.x)), __OFFRAMP_TRUTH(__hisnan(__a.y))};
}
__OFFRAMP_HOST_DEVICE int __hisinf(__OFFRAMP_T __a) {
    int __sign = __a.__x & __offramp::__sign_bit ? -1 : 1;
    return __habs(__a).__x == __OFFRAMP_FORMAT::__infinity ? __sign : 0;
}

// A NaN wins in the _nan forms. In the others it loses to a number.
#define __OFFRAMP_EXTREME(__name, __operator)                                                    \
    __OFFRAMP_BINARY(__name##_nan, __name##2_nan,                                                \
                     __hisnan(__a) || __hisnan(__b) ? __OFFRAMP_BITS(__offramp::__canonical_nan) \
                     : __offramp::__order(__a) __operator __offramp::__order(__b) ? __a          \
                                                                                  : __b)         \
    __OFFRAMP_BINARY(__name, __name##2,                                                          \
                     __name##_nan(__hisnan(__a) ? __b : __a, __hisnan(__b) ? __a : __b))

__OFFRAMP_EXTREME(__hmin, <)
__OFFRAMP_EXTREME(__hmax, >)

// Pairs compare to 1.0 or 0.0 in each half, to a mask of each half, or to whether both hold.
#define __OFFRAMP_COMPARISON(__name, __result)                                                \
    __OFFRAMP_HOST_DEVICE bool __h##__name(__OFFRAMP_T __left, __OFFRAMP_T __right) {         \
        float __a = __OFFRAMP_WIDEN(__left), __b = __OFFRAMP_WIDEN(__right);                  \
        return __result;                                                                      \
    }                                                                                         \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T2 __h##__name##2(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {   \
        return {__OFFRAMP_TRUTH(__h##__name(__a.x, __b.x)),                                   \
                __OFFRAMP_TRUTH(__h##__name(__a.y, __b.y))};                                  \
    }                                                                                         \
    __OFFRAMP_HOST_DEVICE unsigned __h##__name##2_mask(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {  \
        return __h##__name(__a.x, __b.x) * 0xffffu | __h##__name(__a.y, __b.y) * 0xffff0000u; \
    }                                                                                         \
    __OFFRAMP_HOST_DEVICE bool __hb##__name##2(__OFFRAMP_T2 __a, __OFFRAMP_T2 __b) {          \
        return __h##__name(__a.x, __b.x) && __h##__name(__a.y, __b.y);                        \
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
    __OFFRAMP_STEP(__T, ++, __a + __one)                                                  \
    __OFFRAMP_STEP(__T, --, __a - __one)                                                  \
    __OFFRAMP_OPERATOR(bool, __T, ==, __compare##eq##__suffix)                            \
    __OFFRAMP_OPERATOR(bool, __T, !=, __compare##neu##__suffix)                           \
    __OFFRAMP_OPERATOR(bool, __T, <, __compare##lt##__suffix)                             \
    __OFFRAMP_OPERATOR(bool, __T, <=, __compare##le##__suffix)                            \
    __OFFRAMP_OPERATOR(bool, __T, >, __compare##gt##__suffix)                             \
    __OFFRAMP_OPERATOR(bool, __T, >=, __compare##ge##__suffix)

#ifndef __OFFRAMP_NO_OPERATORS
__OFFRAMP_OPERATORS(__OFFRAMP_T, __h, , __hdiv, __OFFRAMP_TRUTH(true))
#endif
#ifndef __OFFRAMP_NO_PAIR_OPERATORS
__OFFRAMP_OPERATORS(__OFFRAMP_T2, __hb, 2, __h2div, __OFFRAMP_BROADCAST(__OFFRAMP_TRUTH(true)))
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
