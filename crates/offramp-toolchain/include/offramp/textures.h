// Sampling textures, and reading and writing surfaces.
#pragma once

#include "../channel_descriptor.h"

#define __OFFRAMP_LIST(...) __VA_ARGS__

// Gives a _Tp from the texture with this handle. A texel's bits do not depend on the type that PTX names.
#define __OFFRAMP_FETCH(_Tp, __handle, __opcode, __coordinate, __rest, ...)                         \
    unsigned __words[4];                                                                            \
    asm(__opcode ".v4.u32." __coordinate " {%0, %1, %2, %3}, [%4, " __rest ";"                      \
        : "=r"(__words[0]), "=r"(__words[1]), "=r"(__words[2]), "=r"(__words[3])                    \
        : "l"(__handle), __VA_ARGS__);                                                              \
    return __offramp::__texel_of<_Tp>(__words);

namespace __offramp {

template <class _Tp> __OFFRAMP_DEVICE _Tp __texel_of(const unsigned (&__words)[4]) {
    typedef __texel<_Tp> _Texel;
    static_assert(_Texel::__count > 0, "a texel has one, two or four channels of up to 32 bits");
    struct { typename _Texel::__scalar __at[_Texel::__count]; } __channels;
#pragma unroll
    for (int __i = 0; __i < _Texel::__count; __i++)
        __channels.__at[__i] = __builtin_bit_cast(typename _Texel::__word, __words[__i]);
    return __builtin_bit_cast(_Tp, __channels);
}

template <class _Tp>
__OFFRAMP_DEVICE _Tp __gather(cudaTextureObject_t __texture, float __x, float __y, int __channel) {
#define __OFFRAMP_CHANNEL(__name) \
    { __OFFRAMP_FETCH(_Tp, __texture, "tld4." __name ".2d", "f32", "{%5, %6}]", "f"(__x), "f"(__y)) }
    if (__channel == 1) __OFFRAMP_CHANNEL("g")
    if (__channel == 2) __OFFRAMP_CHANNEL("b")
    if (__channel == 3) __OFFRAMP_CHANNEL("a")
    __OFFRAMP_CHANNEL("r")
#undef __OFFRAMP_CHANNEL
}

}  // namespace __offramp

#define __OFFRAMP_SAMPLE(__name, __opcode, __coordinate, __rest, __parameters, ...)                   \
    template <class _Tp>                                                                              \
    __OFFRAMP_DEVICE _Tp __name(cudaTextureObject_t __texture, __OFFRAMP_LIST __parameters) {         \
        __OFFRAMP_FETCH(_Tp, __texture, __opcode, __coordinate, __rest, __VA_ARGS__)                  \
    }                                                                                                 \
    template <class _Tp>                                                                              \
    __OFFRAMP_DEVICE void __name(_Tp* __to, cudaTextureObject_t __texture, __OFFRAMP_LIST __parameters) { \
        *__to = [&] { __OFFRAMP_FETCH(_Tp, __texture, __opcode, __coordinate, __rest, __VA_ARGS__) }(); \
    }
#include "texture_functions.h"

template <class _Tp>
__OFFRAMP_DEVICE _Tp tex2Dgather(cudaTextureObject_t __texture, float __x, float __y, int __channel = 0) {
    return __offramp::__gather<_Tp>(__texture, __x, __y, __channel);
}
template <class _Tp>
__OFFRAMP_DEVICE void tex2Dgather(_Tp* __to, cudaTextureObject_t __texture, float __x, float __y, int __channel = 0) {
    *__to = __offramp::__gather<_Tp>(__texture, __x, __y, __channel);
}

namespace __offramp {

// The registers that move so many bytes of a surface.
template <int _Bytes> struct __surface_bytes {
    static_assert(_Bytes == 1 || _Bytes == 2 || _Bytes == 4 || _Bytes == 8 || _Bytes == 16,
                  "a surface is accessed in 1, 2, 4, 8 or 16 bytes");
    unsigned short __half;
    unsigned __words[4];
    __OFFRAMP_DEVICE void* __start() { return _Bytes <= 2 ? (void*)&__half : __words; }
};

__OFFRAMP_DEVICE cudaSurfaceObject_t __handle_of(cudaSurfaceObject_t __surface) { return __surface; }

}  // namespace __offramp

// In the PTX, %0 to %4 are the data, %5 is the handle, and the coordinates follow.
#define __OFFRAMP_SURFACE_SIZES(_Access, __geometry, __boundary, ...)                               \
    if (sizeof(_Tp) == 1) _Access(__geometry ".b8" __boundary, "{%0}", __VA_ARGS__);                \
    if (sizeof(_Tp) == 2) _Access(__geometry ".b16" __boundary, "{%0}", __VA_ARGS__);               \
    if (sizeof(_Tp) == 4) _Access(__geometry ".b32" __boundary, "{%1}", __VA_ARGS__);               \
    if (sizeof(_Tp) == 8) _Access(__geometry ".v2.b32" __boundary, "{%1, %2}", __VA_ARGS__);        \
    if (sizeof(_Tp) == 16) _Access(__geometry ".v4.b32" __boundary, "{%1, %2, %3, %4}", __VA_ARGS__);
#define __OFFRAMP_SURFACE_MODES(_Access, __geometry, ...)                                           \
    using __offramp::__handle_of;                                                                   \
    const cudaSurfaceObject_t __handle = __handle_of(__surface);                                    \
    if (__mode == cudaBoundaryModeZero) {                                                           \
        __OFFRAMP_SURFACE_SIZES(_Access, __geometry, ".zero", __VA_ARGS__)                          \
    } else if (__mode == cudaBoundaryModeClamp) {                                                   \
        __OFFRAMP_SURFACE_SIZES(_Access, __geometry, ".clamp", __VA_ARGS__)                         \
    } else {                                                                                        \
        __OFFRAMP_SURFACE_SIZES(_Access, __geometry, ".trap", __VA_ARGS__)                          \
    }
#define __OFFRAMP_SURFACE_DATA(__half_is, __word_is)                                                \
    __half_is(__data.__half), __word_is(__data.__words[0]), __word_is(__data.__words[1]),           \
        __word_is(__data.__words[2]), __word_is(__data.__words[3])
#define __OFFRAMP_SURFACE_LOAD(__modifiers, __registers, __place, ...)                              \
    asm volatile("suld.b." __modifiers " " __registers ", [%5, " __place "];"                       \
                 : __OFFRAMP_SURFACE_DATA("=h", "=r") : "l"(__handle), __VA_ARGS__ : "memory")
#define __OFFRAMP_SURFACE_STORE(__modifiers, __registers, __place, ...)                             \
    asm volatile("sust.b." __modifiers " [%5, " __place "], " __registers ";"                       \
                 :: __OFFRAMP_SURFACE_DATA("h", "r"), "l"(__handle), __VA_ARGS__ : "memory")

// A _Surface is an object or a reference.
#define __OFFRAMP_SURFACE(__name, __parameters, __arguments, ...)                                   \
    template <class _Tp, class _Surface>                                                            \
    __OFFRAMP_DEVICE void __name##read(_Tp* __to, _Surface __surface, __OFFRAMP_LIST __parameters,  \
                                       cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) {     \
        __offramp::__surface_bytes<sizeof(_Tp)> __data;                                             \
        __OFFRAMP_SURFACE_MODES(__OFFRAMP_SURFACE_LOAD, __VA_ARGS__)                                \
        __builtin_memcpy((void*)__to, __data.__start(), sizeof(_Tp));                               \
    }                                                                                               \
    template <class _Tp, class _Surface>                                                            \
    __OFFRAMP_DEVICE _Tp __name##read(_Surface __surface, __OFFRAMP_LIST __parameters,              \
                                      cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) {      \
        _Tp __value;                                                                                \
        __name##read(&__value, __surface, __OFFRAMP_LIST __arguments, __mode);                      \
        return __value;                                                                             \
    }                                                                                               \
    template <class _Tp, class _Surface>                                                            \
    __OFFRAMP_DEVICE void __name##write(_Tp __value, _Surface __surface, __OFFRAMP_LIST __parameters, \
                                        cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) {    \
        __offramp::__surface_bytes<sizeof(_Tp)> __data = {};                                        \
        __builtin_memcpy(__data.__start(), &__value, sizeof(_Tp));                                  \
        __OFFRAMP_SURFACE_MODES(__OFFRAMP_SURFACE_STORE, __VA_ARGS__)                               \
    }
#define __OFFRAMP_LAYERS(__name)                                                                    \
    __OFFRAMP_SURFACE(__name, (int __x, int __y, int __layer), (__x, __y, __layer), "a2d",          \
                      "{%6, %7, %8, %8}", "r"(__layer), "r"(__x), "r"(__y))

__OFFRAMP_SURFACE(surf1D, (int __x), (__x), "1d", "{%6}", "r"(__x))
__OFFRAMP_SURFACE(surf2D, (int __x, int __y), (__x, __y), "2d", "{%6, %7}", "r"(__x), "r"(__y))
__OFFRAMP_SURFACE(surf3D, (int __x, int __y, int __z), (__x, __y, __z), "3d", "{%6, %7, %8, %8}", "r"(__x),
                  "r"(__y), "r"(__z))
__OFFRAMP_SURFACE(surf1DLayered, (int __x, int __layer), (__x, __layer), "a1d", "{%6, %7}", "r"(__layer), "r"(__x))
__OFFRAMP_LAYERS(surf2DLayered)
__OFFRAMP_LAYERS(surfCubemap)
__OFFRAMP_LAYERS(surfCubemapLayered)

#undef __OFFRAMP_LAYERS
#undef __OFFRAMP_SURFACE
#undef __OFFRAMP_SURFACE_STORE
#undef __OFFRAMP_SURFACE_LOAD
#undef __OFFRAMP_SURFACE_DATA
#undef __OFFRAMP_SURFACE_MODES
#undef __OFFRAMP_SURFACE_SIZES
