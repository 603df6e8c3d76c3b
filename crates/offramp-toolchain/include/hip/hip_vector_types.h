/* The vector types. Unlike CUDA's, HIP's have arithmetic, which works on each element. */
#pragma once

#include "../vector_types.h"

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {

namespace __offramp {
/* Only vectors have a `__type`, and so the operators. Being templates, they give way to those
 * that a program defines. */
template <class> struct __traits {};

#define __OFFRAMP_DESCRIBE(__V, ...)                                           \
    template <> struct __traits<__V> {                                         \
        typedef __V __type;                                                    \
        typedef decltype(__V::x) __part_of;                                    \
        template <class _Fn>                                                   \
        static __OFFRAMP_HOST_DEVICE __V __zip(__V __a, __V __b, _Fn __f) {    \
            return make_##__V(__VA_ARGS__);                                    \
        }                                                                      \
    };
#define __OFFRAMP_AT(__m) __f(__a.__m, __b.__m)
#define __OFFRAMP_VECTORS(__V)                                                           \
    __OFFRAMP_DESCRIBE(__V##1, __OFFRAMP_AT(x))                                          \
    __OFFRAMP_DESCRIBE(__V##2, __OFFRAMP_AT(x), __OFFRAMP_AT(y))                         \
    __OFFRAMP_DESCRIBE(__V##3, __OFFRAMP_AT(x), __OFFRAMP_AT(y), __OFFRAMP_AT(z))        \
    __OFFRAMP_DESCRIBE(__V##4, __OFFRAMP_AT(x), __OFFRAMP_AT(y), __OFFRAMP_AT(z), __OFFRAMP_AT(w))

__OFFRAMP_VECTORS(char)
__OFFRAMP_VECTORS(uchar)
__OFFRAMP_VECTORS(short)
__OFFRAMP_VECTORS(ushort)
__OFFRAMP_VECTORS(int)
__OFFRAMP_VECTORS(uint)
__OFFRAMP_VECTORS(long)
__OFFRAMP_VECTORS(ulong)
__OFFRAMP_VECTORS(longlong)
__OFFRAMP_VECTORS(ulonglong)
__OFFRAMP_VECTORS(float)
__OFFRAMP_VECTORS(double)

#undef __OFFRAMP_VECTORS
#undef __OFFRAMP_AT
#undef __OFFRAMP_DESCRIBE

template <class _Vp> using __same = typename __traits<_Vp>::__type;
template <class _Vp> using __part_of = typename __traits<_Vp>::__part_of;
}  // namespace __offramp

/* The vector whose elements are this expression of those of `__a` and `__b`, `__x` and `__y`. */
#define __OFFRAMP_ZIP(__a, __b, ...)                                                             \
    __offramp::__traits<_Vp>::__zip(                                                             \
        __a, __b, [&](__offramp::__part_of<_Vp> __x, __offramp::__part_of<_Vp> __y) {            \
            return (void)__y, __VA_ARGS__;                                                       \
        })
#define __OFFRAMP_RETURNS_VECTOR template <class _Vp> __OFFRAMP_HOST_DEVICE __offramp::__same<_Vp>
#define __OFFRAMP_OPERATOR(__op)                                                                 \
    __OFFRAMP_RETURNS_VECTOR operator __op(_Vp __a, _Vp __b) {                                   \
        return __OFFRAMP_ZIP(__a, __b, __x __op __y);                                            \
    }                                                                                            \
    __OFFRAMP_RETURNS_VECTOR operator __op(_Vp __a, __offramp::__part_of<_Vp> __b) {             \
        return __OFFRAMP_ZIP(__a, __a, __x __op __b);                                            \
    }                                                                                            \
    __OFFRAMP_RETURNS_VECTOR operator __op(__offramp::__part_of<_Vp> __a, _Vp __b) {             \
        return __OFFRAMP_ZIP(__b, __b, __a __op __x);                                            \
    }                                                                                            \
    template <class _Vp, class _Tp>                                                              \
    __OFFRAMP_HOST_DEVICE __offramp::__same<_Vp> &operator __op##=(_Vp &__a, _Tp __b) {          \
        return __a = __a __op __b;                                                               \
    }

__OFFRAMP_OPERATOR(+)
__OFFRAMP_OPERATOR(-)
__OFFRAMP_OPERATOR(*)
__OFFRAMP_OPERATOR(/)
__OFFRAMP_OPERATOR(%)
__OFFRAMP_OPERATOR(&)
__OFFRAMP_OPERATOR(|)
__OFFRAMP_OPERATOR(^)
__OFFRAMP_OPERATOR(<<)
__OFFRAMP_OPERATOR(>>)

__OFFRAMP_RETURNS_VECTOR operator-(_Vp __a) { return __OFFRAMP_ZIP(__a, __a, -__x); }
__OFFRAMP_RETURNS_VECTOR operator~(_Vp __a) { return __OFFRAMP_ZIP(__a, __a, ~__x); }

template <class _Vp, class = __offramp::__same<_Vp>>
__OFFRAMP_HOST_DEVICE bool operator==(_Vp __a, _Vp __b) {
    bool __equal = true;
    __OFFRAMP_ZIP(__a, __b, __equal &= __x == __y);
    return __equal;
}

template <class _Vp, class = __offramp::__same<_Vp>>
__OFFRAMP_HOST_DEVICE bool operator!=(_Vp __a, _Vp __b) {
    return !(__a == __b);
}

#undef __OFFRAMP_OPERATOR
#undef __OFFRAMP_RETURNS_VECTOR
#undef __OFFRAMP_ZIP

}  // extern "C++"
#endif
