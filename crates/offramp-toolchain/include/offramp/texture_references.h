// Texture and surface references, which CUDA 12 dropped. A file gets them only if it fails to compile
// for want of them, since programs now have their own uses for the names.
#pragma once

#include "../cuda_runtime.h"

struct textureReference {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned int maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization;
    cudaTextureReadMode __read_mode;
};

struct surfaceReference {
    cudaChannelFormatDesc channelDesc;
};

template <class _Tp, int _Shape = cudaTextureType1D, cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    __host__ texture(int __normalised = 0, cudaTextureFilterMode __filter = cudaFilterModePoint,
                     cudaTextureAddressMode __address = cudaAddressModeClamp,
                     cudaChannelFormatDesc __format = cudaCreateChannelDesc<_Tp>())
        : textureReference{__normalised, __filter, {__address, __address, __address}, __format, 0, 0,
                           cudaFilterModePoint, 0, 0, 0, 0, _Mode} {}
};

template <class _Tp, int _Shape = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

extern "C" {
cudaError_t cudaBindTexture(size_t* __offset, const textureReference* __texture, const void* __pointer,
                            const cudaChannelFormatDesc* __format, size_t __bytes = UINT_MAX);
cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference* __texture, const void* __pointer,
                              const cudaChannelFormatDesc* __format, size_t __width, size_t __height,
                              size_t __pitch);
cudaError_t cudaBindTextureToArray(const textureReference* __texture, cudaArray_const_t __array,
                                   const cudaChannelFormatDesc* __format);
cudaError_t cudaBindTextureToMipmappedArray(const textureReference* __texture, cudaMipmappedArray_const_t __array,
                                            const cudaChannelFormatDesc* __format);
cudaError_t cudaUnbindTexture(const textureReference* __texture);
cudaError_t cudaBindSurfaceToArray(const surfaceReference* __surface, cudaArray_const_t __array,
                                   const cudaChannelFormatDesc* __format);
}

inline cudaError_t cudaGetTextureReference(const textureReference** __texture, const void* __symbol) {
    *__texture = static_cast<const textureReference*>(__symbol);
    return cudaSuccess;
}
inline cudaError_t cudaBindTexture(size_t* __offset, const textureReference& __texture, const void* __pointer,
                                   const cudaChannelFormatDesc& __format, size_t __bytes = UINT_MAX) {
    return cudaBindTexture(__offset, &__texture, __pointer, &__format, __bytes);
}
inline cudaError_t cudaBindTexture(size_t* __offset, const textureReference& __texture, const void* __pointer,
                                   size_t __bytes = UINT_MAX) {
    return cudaBindTexture(__offset, __texture, __pointer, __texture.channelDesc, __bytes);
}
inline cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference& __texture, const void* __pointer,
                                     const cudaChannelFormatDesc& __format, size_t __width, size_t __height,
                                     size_t __pitch) {
    return cudaBindTexture2D(__offset, &__texture, __pointer, &__format, __width, __height, __pitch);
}
inline cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference& __texture, const void* __pointer,
                                     size_t __width, size_t __height, size_t __pitch) {
    return cudaBindTexture2D(__offset, __texture, __pointer, __texture.channelDesc, __width, __height, __pitch);
}
// An array has its own format.
inline cudaError_t cudaBindTextureToArray(const textureReference& __texture, cudaArray_const_t __array,
                                          const cudaChannelFormatDesc& __format = {}) {
    return cudaBindTextureToArray(&__texture, __array, &__format);
}
inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference& __texture,
                                                   cudaMipmappedArray_const_t __array,
                                                   const cudaChannelFormatDesc& __format = {}) {
    return cudaBindTextureToMipmappedArray(&__texture, __array, &__format);
}
inline cudaError_t cudaUnbindTexture(const textureReference& __texture) { return cudaUnbindTexture(&__texture); }
inline cudaError_t cudaBindSurfaceToArray(const surfaceReference& __surface, cudaArray_const_t __array,
                                          const cudaChannelFormatDesc& __format = {}) {
    return cudaBindSurfaceToArray(&__surface, __array, &__format);
}

namespace __offramp {

// To a kernel, a reference is the handle of an object.
template <class _Reference> __OFFRAMP_DEVICE unsigned long long __object_of(_Reference __reference) {
    unsigned long long __handle = 0;
#ifdef __OFFRAMP_ARCH
    asm("mov.b64 %0, %1;" : "=l"(__handle) : "l"(__reference));
#endif
    return __handle;
}

template <class _Tp, cudaTextureReadMode _Mode, int _Count = __texel<_Tp>::__count> struct __read {
    typedef _Tp __type;
};
template <class _Tp> struct __read<_Tp, cudaReadModeNormalizedFloat, 1> {
    template <class _Up> static auto __of(_Up* __vector) -> decltype(__vector->x, float1());
    static float __of(...);
    typedef decltype(__of((_Tp*)0)) __type;
};
template <class _Tp> struct __read<_Tp, cudaReadModeNormalizedFloat, 2> { typedef float2 __type; };
template <class _Tp> struct __read<_Tp, cudaReadModeNormalizedFloat, 4> { typedef float4 __type; };

char4 __four(signed char);
char4 __four(char);
uchar4 __four(unsigned char);
short4 __four(short);
ushort4 __four(unsigned short);
int4 __four(int);
uint4 __four(unsigned);
float4 __four(float);
template <class _Tp, cudaTextureReadMode _Mode> struct __gathered {
    typedef decltype(__four(typename __texel<typename __read<_Tp, _Mode>::__type>::__scalar())) __type;
};

}  // namespace __offramp

template <class _Tp, int _Shape> __OFFRAMP_DEVICE cudaSurfaceObject_t __handle_of(surface<_Tp, _Shape> __surface) {
    return __offramp::__object_of(__surface);
}

#define __OFFRAMP_SAMPLE(__name, __opcode, __coordinate, __rest, __parameters, ...)                         \
    template <class _Tp, int _Shape, cudaTextureReadMode _Mode>                                             \
    __OFFRAMP_DEVICE typename __offramp::__read<_Tp, _Mode>::__type __name(                                 \
        texture<_Tp, _Shape, _Mode> __texture, __OFFRAMP_LIST __parameters) {                               \
        typedef typename __offramp::__read<_Tp, _Mode>::__type _Read;                                       \
        __OFFRAMP_FETCH(_Read, __offramp::__object_of(__texture), __opcode, __coordinate, __rest, __VA_ARGS__) \
    }
#include "texture_functions.h"

template <class _Tp, int _Shape, cudaTextureReadMode _Mode>
__OFFRAMP_DEVICE typename __offramp::__gathered<_Tp, _Mode>::__type tex2Dgather(
    texture<_Tp, _Shape, _Mode> __texture, float __x, float __y, int __channel = 0) {
    typedef typename __offramp::__gathered<_Tp, _Mode>::__type _Gathered;
    return __offramp::__gather<_Gathered>(__offramp::__object_of(__texture), __x, __y, __channel);
}
