/* The channel formats of C++'s types. */
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {
namespace __offramp {

/* What a texel of a type holds: __count channels of __scalar, which kernels get as __word. */
template <class _Tp> struct __texel {
  typedef char __scalar;
  enum { __count = 0, __kind = cudaChannelFormatKindNone };
};

#define __OFFRAMP_TEXEL(_Tp, _Scalar, _Word, __channels, __name)            \
  template <> struct __texel<_Tp> {                                         \
    typedef _Scalar __scalar;                                               \
    typedef _Word __word;                                                   \
    enum { __count = __channels, __kind = cudaChannelFormatKind##__name };  \
  };
#define __OFFRAMP_TEXELS(_Scalar, __vector, _Word, __name) \
  __OFFRAMP_TEXEL(_Scalar, _Scalar, _Word, 1, __name)      \
  __OFFRAMP_TEXEL(__vector##1, _Scalar, _Word, 1, __name)  \
  __OFFRAMP_TEXEL(__vector##2, _Scalar, _Word, 2, __name)  \
  __OFFRAMP_TEXEL(__vector##4, _Scalar, _Word, 4, __name)
#ifdef __CHAR_UNSIGNED__
__OFFRAMP_TEXEL(char, char, unsigned, 1, Unsigned)
#else
__OFFRAMP_TEXEL(char, char, int, 1, Signed)
#endif
__OFFRAMP_TEXELS(signed char, char, int, Signed)
__OFFRAMP_TEXELS(unsigned char, uchar, unsigned, Unsigned)
__OFFRAMP_TEXELS(short, short, int, Signed)
__OFFRAMP_TEXELS(unsigned short, ushort, unsigned, Unsigned)
__OFFRAMP_TEXELS(int, int, int, Signed)
__OFFRAMP_TEXELS(unsigned, uint, unsigned, Unsigned)
__OFFRAMP_TEXELS(float, float, float, Float)
#undef __OFFRAMP_TEXELS
#undef __OFFRAMP_TEXEL

inline cudaChannelFormatDesc __channels(int __count, int __bits, int __kind) {
  cudaChannelFormatDesc __format = {__count > 0 ? __bits : 0, __count > 1 ? __bits : 0,
                                    __count > 2 ? __bits : 0, __count > 3 ? __bits : 0,
                                    cudaChannelFormatKind(__kind)};
  return __format;
}

}  // namespace __offramp

template <class _Tp> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef __offramp::__texel<_Tp> _Texel;
  return __offramp::__channels(_Texel::__count, 8 * sizeof(typename _Texel::__scalar), _Texel::__kind);
}

#define __OFFRAMP_HALVES(__name, __count)                                  \
  static inline cudaChannelFormatDesc __name() {                           \
    return __offramp::__channels(__count, 16, cudaChannelFormatKindFloat); \
  }
__OFFRAMP_HALVES(cudaCreateChannelDescHalf, 1)
__OFFRAMP_HALVES(cudaCreateChannelDescHalf1, 1)
__OFFRAMP_HALVES(cudaCreateChannelDescHalf2, 2)
__OFFRAMP_HALVES(cudaCreateChannelDescHalf4, 4)
#undef __OFFRAMP_HALVES
}
#endif
