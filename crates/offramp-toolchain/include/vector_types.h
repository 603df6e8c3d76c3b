/* The vector types (char1 to double4), their make_ functions, and dim3. Valid C and C++. */
#pragma once

/* Programs test these names to learn whether the types and the functions are declared. */
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

#include "offramp/host_defines.h"

#define __OFFRAMP_VECTOR(__name, __alignment, __members, __parameters, ...) \
    typedef struct __align__(__alignment) __name {                          \
        __members;                                                          \
    } __name;                                                               \
    __OFFRAMP_HOST_DEVICE __name make_##__name __parameters {               \
        __name __vector = {__VA_ARGS__};                                    \
        return __vector;                                                    \
    }

/* Two and four elements are aligned to their whole size, up to 16 bytes. */
#define __OFFRAMP_VECTORS(__name, __T)                                                         \
    __OFFRAMP_VECTOR(__name##1, sizeof(__T), __T x, (__T __x), __x)                            \
    __OFFRAMP_VECTOR(__name##2, 2 * sizeof(__T), __T x; __T y, (__T __x, __T __y), __x, __y)   \
    __OFFRAMP_VECTOR(__name##3, sizeof(__T), __T x; __T y; __T z, (__T __x, __T __y, __T __z), \
                     __x, __y, __z)                                                            \
    __OFFRAMP_VECTOR(__name##4, sizeof(__T) < 4 ? 4 * sizeof(__T) : 16, __T x; __T y; __T z;   \
                     __T w, (__T __x, __T __y, __T __z, __T __w), __x, __y, __z, __w)

__OFFRAMP_VECTORS(char, signed char)
__OFFRAMP_VECTORS(uchar, unsigned char)
__OFFRAMP_VECTORS(short, short)
__OFFRAMP_VECTORS(ushort, unsigned short)
__OFFRAMP_VECTORS(int, int)
__OFFRAMP_VECTORS(uint, unsigned int)
__OFFRAMP_VECTORS(long, long)
__OFFRAMP_VECTORS(ulong, unsigned long)
__OFFRAMP_VECTORS(longlong, long long)
__OFFRAMP_VECTORS(ulonglong, unsigned long long)
__OFFRAMP_VECTORS(float, float)
__OFFRAMP_VECTORS(double, double)

#undef __OFFRAMP_VECTORS
#undef __OFFRAMP_VECTOR

#ifdef __cplusplus
#if __cplusplus >= 201103L
#define __OFFRAMP_CONSTEXPR __OFFRAMP_HOST_DEVICE constexpr
#else
#define __OFFRAMP_CONSTEXPR __OFFRAMP_HOST_DEVICE
#endif
extern "C++" {
struct dim3 {
    unsigned int x, y, z;

    __OFFRAMP_CONSTEXPR dim3(unsigned int __x = 1, unsigned int __y = 1, unsigned int __z = 1)
        : x(__x), y(__y), z(__z) {}
#if defined(__CUDA__) && !defined(__OFFRAMP_CC)
    /* So that the copy constructor wins for a blockDim that converts to both types. */
    template <class = void>
#endif
    __OFFRAMP_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
#if __cplusplus >= 201103L
    __OFFRAMP_CONSTEXPR operator uint3() const { return uint3{x, y, z}; }
#else
    __OFFRAMP_CONSTEXPR operator uint3() const { return make_uint3(x, y, z); }
#endif
};
}
#undef __OFFRAMP_CONSTEXPR
#else
typedef struct dim3 {
    unsigned int x, y, z;
} dim3;
#endif
