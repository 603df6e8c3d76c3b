// Warp matrix functions: nvcuda::wmma, for the tensor cores of compute capability 7.0 to 8.9.
#pragma once

// Programs test this name to learn whether the functions are declared.
#define __CUDA_MMA_H__

#ifdef __CUDA__

#include "cuda_bf16.h"
#include "cuda_runtime.h"

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;

enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

__OFFRAMP_DEVICE float __float_to_tf32(float __x) {
    unsigned __bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(__bits) : "f"(__x));
    return __builtin_bit_cast(float, __bits);
}

}  // namespace wmma
}  // namespace nvcuda

namespace __offramp {
namespace __wmma {

using namespace nvcuda::wmma;
using __tf32 = precision::tf32;
using __u4 = experimental::precision::u4;
using __s4 = experimental::precision::s4;
using __b1 = experimental::precision::b1;

// What a fragment's array holds, how many elements each of its items packs, and what memory holds.
template <class _Item, int _Packed = 1, class _Memory = _Item>
struct __stored_as {
    using __item = _Item;
    using __memory = _Memory;
    static constexpr int __packed = _Packed;
};
template <class _Tp>
struct __storage : __stored_as<_Tp> {};
template <>
struct __storage<__tf32> : __stored_as<float> {};
template <>
struct __storage<__u4> : __stored_as<unsigned, 8, void> {};
template <>
struct __storage<__s4> : __stored_as<int, 8, void> {};
template <>
struct __storage<__b1> : __stored_as<unsigned, 32, void> {};

// clang's functions want pointers to int, float or double, whatever the elements are.
struct __any {
    const void* __address;
    template <class _Tp>
    __OFFRAMP_DEVICE operator _Tp*() const {
        return (_Tp*)__address;
    }
};

// Each of these exists only for the shapes and types that a card has.
template <class _Use, int _Mm, int _Nn, int _Kk, class _Tp>
struct __matrix;
template <int _Mm, int _Nn, int _Kk, class _Factor, class _Dd, class _Cc>
struct __product;

#define __OFFRAMP_MOVE(__name, __builtin)                                                  \
    template <bool _ByColumns>                                                             \
    static __OFFRAMP_DEVICE void __name(__any __to, __any __from, unsigned __stride) { \
        __builtin(__to, __from, __stride, _ByColumns);                                     \
    }
#define __OFFRAMP_FACTORS(_Mm, _Nn, _Kk, _Tp, __prefix, __suffix) \
    template <>                                                   \
    struct __matrix<matrix_a, _Mm, _Nn, _Kk, _Tp> {               \
        static constexpr int __size = _Mm * _Kk;                  \
        __OFFRAMP_MOVE(__load, __prefix##_ld_a##__suffix)         \
    };                                                            \
    template <>                                                   \
    struct __matrix<matrix_b, _Mm, _Nn, _Kk, _Tp> {               \
        static constexpr int __size = _Kk * _Nn;                  \
        __OFFRAMP_MOVE(__load, __prefix##_ld_b##__suffix)         \
    };
#define __OFFRAMP_ACCUMULATOR(_Mm, _Nn, _Kk, _Tp, __loader, __storer) \
    template <>                                                       \
    struct __matrix<accumulator, _Mm, _Nn, _Kk, _Tp> {                \
        static constexpr int __size = _Mm * _Nn;                      \
        __OFFRAMP_MOVE(__load, __loader)                              \
        __OFFRAMP_MOVE(__store, __storer)                             \
    };
// Only a product of integers saturates by itself.
#define __OFFRAMP_PRODUCT(_Mm, _Nn, _Kk, _Factor, _Dd, _Cc, __builtin)                        \
    template <>                                                                               \
    struct __product<_Mm, _Nn, _Kk, _Factor, _Dd, _Cc> {                                      \
        template <int _Layouts, bool _Saturates>                                              \
        static __OFFRAMP_DEVICE void __run(__any __d, __any __a, __any __b, __any __c) { \
            __builtin(__d, __a, __b, __c, _Layouts, _Saturates && __is_same(_Dd, int));       \
        }                                                                                     \
    };

#define __OFFRAMP_INTEGERS(_Mm, _Nn, _Kk, _Signed, _Unsigned, __bits, __imma)       \
    __OFFRAMP_FACTORS(_Mm, _Nn, _Kk, _Signed, __imma, _s##__bits)                   \
    __OFFRAMP_FACTORS(_Mm, _Nn, _Kk, _Unsigned, __imma, _u##__bits)                 \
    __OFFRAMP_ACCUMULATOR(_Mm, _Nn, _Kk, int, __imma##_ld_c, __imma##_st_c_i32)     \
    __OFFRAMP_PRODUCT(_Mm, _Nn, _Kk, _Signed, int, int, __imma##_mma_s##__bits)     \
    __OFFRAMP_PRODUCT(_Mm, _Nn, _Kk, _Unsigned, int, int, __imma##_mma_u##__bits)
#define __OFFRAMP_SIXTEEN_DEEP(_Mm, _Nn, __hmma, __bfloat, __imma)                        \
    __OFFRAMP_FACTORS(_Mm, _Nn, 16, __half, __hmma, )                                   \
    __OFFRAMP_FACTORS(_Mm, _Nn, 16, __nv_bfloat16, __bfloat, )                            \
    __OFFRAMP_ACCUMULATOR(_Mm, _Nn, 16, __half, __hmma##_ld_c_f16, __hmma##_st_c_f16)   \
    __OFFRAMP_ACCUMULATOR(_Mm, _Nn, 16, float, __hmma##_ld_c_f32, __hmma##_st_c_f32)    \
    __OFFRAMP_PRODUCT(_Mm, _Nn, 16, __half, __half, __half, __hmma##_mma_f16f16)        \
    __OFFRAMP_PRODUCT(_Mm, _Nn, 16, __half, __half, float, __hmma##_mma_f16f32)         \
    __OFFRAMP_PRODUCT(_Mm, _Nn, 16, __half, float, __half, __hmma##_mma_f32f16)         \
    __OFFRAMP_PRODUCT(_Mm, _Nn, 16, __half, float, float, __hmma##_mma_f32f32)          \
    __OFFRAMP_PRODUCT(_Mm, _Nn, 16, __nv_bfloat16, float, float, __bfloat##_mma_f32)      \
    __OFFRAMP_INTEGERS(_Mm, _Nn, 16, signed char, unsigned char, 8, __imma)

__OFFRAMP_SIXTEEN_DEEP(16, 16, __hmma_m16n16k16, __mma_bf16_m16n16k16, __imma_m16n16k16)
__OFFRAMP_SIXTEEN_DEEP(32, 8, __hmma_m32n8k16, __mma_bf16_m32n8k16, __imma_m32n8k16)
__OFFRAMP_SIXTEEN_DEEP(8, 32, __hmma_m8n32k16, __mma_bf16_m8n32k16, __imma_m8n32k16)
__OFFRAMP_INTEGERS(8, 8, 32, __s4, __u4, 4, __imma_m8n8k32)

__OFFRAMP_FACTORS(16, 16, 8, __tf32, __mma_tf32_m16n16k8, )
__OFFRAMP_ACCUMULATOR(16, 16, 8, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__OFFRAMP_PRODUCT(16, 16, 8, __tf32, float, float, __mma_tf32_m16n16k8_mma_f32)

__OFFRAMP_FACTORS(8, 8, 4, double, __dmma_m8n8k4, )
__OFFRAMP_ACCUMULATOR(8, 8, 4, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__OFFRAMP_PRODUCT(8, 8, 4, double, double, double, __dmma_m8n8k4_mma_f64)

__OFFRAMP_FACTORS(8, 8, 128, __b1, __bmma_m8n8k128, _b1)
__OFFRAMP_ACCUMULATOR(8, 8, 128, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

#undef __OFFRAMP_SIXTEEN_DEEP
#undef __OFFRAMP_INTEGERS
#undef __OFFRAMP_PRODUCT
#undef __OFFRAMP_ACCUMULATOR
#undef __OFFRAMP_FACTORS
#undef __OFFRAMP_MOVE

// An infinity becomes the largest number of its sign, and a NaN zero.
template <class _Tp>
__OFFRAMP_DEVICE _Tp __clamped(_Tp __x, _Tp __most) {
    return __x != __x ? 0 : __x > __most ? __most : __x < -__most ? -__most : __x;
}
__OFFRAMP_DEVICE int __finite(int __x) { return __x; }
__OFFRAMP_DEVICE float __finite(float __x) { return __clamped(__x, __FLT_MAX__); }
__OFFRAMP_DEVICE double __finite(double __x) { return __clamped(__x, __DBL_MAX__); }
__OFFRAMP_DEVICE __half __finite(__half __x) {
    return __float2half(__clamped(__half2float(__x), 65504.0f));
}

// An item in which every element is `__x`.
template <class _Tp>
__OFFRAMP_DEVICE _Tp __repeated(_Tp __x, __stored_as<_Tp>) {
    return __x;
}
template <class _Tp, int _Packed>
__OFFRAMP_DEVICE _Tp __repeated(_Tp __x, __stored_as<_Tp, _Packed, void>) {
    constexpr unsigned __mask = (1u << 32 / _Packed) - 1;
    return (__x & __mask) * (~0u / __mask);
}

}  // namespace __wmma
}  // namespace __offramp

namespace nvcuda {
namespace wmma {

template <class _Use, int _Mm, int _Nn, int _Kk, class _Tp, class _Layout = void>
class fragment {
   public:
    using __matrix = __offramp::__wmma::__matrix<_Use, _Mm, _Nn, _Kk, _Tp>;
    using __storage = __offramp::__wmma::__storage<_Tp>;
    static_assert(__is_same(_Use, accumulator) == __is_same(_Layout, void),
                  "matrix_a and matrix_b have a layout, and an accumulator has none");

    using element_type = _Tp;
    using storage_element_type = typename __storage::__item;
    // A warp holds a factor of halves more than once.
    enum {
        num_elements =
            __is_same(_Tp, __half) && !__is_same(_Use, accumulator) ? 16 : __matrix::__size / 32
    };
    enum { num_storage_elements = num_elements / __storage::__packed };

    alignas(4) alignas(storage_element_type) storage_element_type x[num_storage_elements];
};

template <class _Use, int _Mm, int _Nn, int _Kk, class _Tp, class _Layout>
__OFFRAMP_DEVICE void fill_fragment(
    fragment<_Use, _Mm, _Nn, _Kk, _Tp, _Layout>& __fragment,
    const typename __offramp::__wmma::__storage<_Tp>::__item& __value) {
    const auto __item = __offramp::__wmma::__repeated(__value, __offramp::__wmma::__storage<_Tp>());
    for (auto& __place : __fragment.x) __place = __item;
}

template <class _Use, int _Mm, int _Nn, int _Kk, class _Tp, class _Layout>
__OFFRAMP_DEVICE void load_matrix_sync(
    fragment<_Use, _Mm, _Nn, _Kk, _Tp, _Layout>& __fragment,
    const typename __offramp::__wmma::__storage<_Tp>::__memory* __from, unsigned __stride) {
    static_assert(!__is_same(_Use, accumulator), "an accumulator is loaded with a layout_t");
    using _Matrix = __offramp::__wmma::__matrix<_Use, _Mm, _Nn, _Kk, _Tp>;
    _Matrix::template __load<__is_same(_Layout, col_major)>({__fragment.x}, {__from}, __stride);
}

template <int _Mm, int _Nn, int _Kk, class _Tp>
__OFFRAMP_DEVICE void load_matrix_sync(fragment<accumulator, _Mm, _Nn, _Kk, _Tp>& __fragment,
                                       const _Tp* __from, unsigned __stride, layout_t __layout) {
    using _Matrix = __offramp::__wmma::__matrix<accumulator, _Mm, _Nn, _Kk, _Tp>;
    if (__layout == mem_row_major) {
        _Matrix::template __load<false>({__fragment.x}, {__from}, __stride);
    } else {
        _Matrix::template __load<true>({__fragment.x}, {__from}, __stride);
    }
}

template <int _Mm, int _Nn, int _Kk, class _Tp>
__OFFRAMP_DEVICE void store_matrix_sync(_Tp* __to,
                                        const fragment<accumulator, _Mm, _Nn, _Kk, _Tp>& __fragment,
                                        unsigned __stride, layout_t __layout) {
    using _Matrix = __offramp::__wmma::__matrix<accumulator, _Mm, _Nn, _Kk, _Tp>;
    if (__layout == mem_row_major) {
        _Matrix::template __store<false>({__to}, {__fragment.x}, __stride);
    } else {
        _Matrix::template __store<true>({__to}, {__fragment.x}, __stride);
    }
}

template <int _Mm, int _Nn, int _Kk, class _Dd, class _Factor, class _LayoutA, class _LayoutB,
          class _Cc>
__OFFRAMP_DEVICE void mma_sync(fragment<accumulator, _Mm, _Nn, _Kk, _Dd>& __d,
                               const fragment<matrix_a, _Mm, _Nn, _Kk, _Factor, _LayoutA>& __a,
                               const fragment<matrix_b, _Mm, _Nn, _Kk, _Factor, _LayoutB>& __b,
                               const fragment<accumulator, _Mm, _Nn, _Kk, _Cc>& __c,
                               bool __saturates = false) {
    using _Product = __offramp::__wmma::__product<_Mm, _Nn, _Kk, _Factor, _Dd, _Cc>;
    constexpr int __layouts = 2 * __is_same(_LayoutA, col_major) + __is_same(_LayoutB, col_major);
    if (!__saturates) {
        return _Product::template __run<__layouts, false>({__d.x}, {__a.x}, {__b.x}, {__c.x});
    }
    _Product::template __run<__layouts, true>({__d.x}, {__a.x}, {__b.x}, {__c.x});
    for (auto& __sum : __d.x) __sum = __offramp::__wmma::__finite(__sum);
}

__OFFRAMP_DEVICE void bmma_sync(
    fragment<accumulator, 8, 8, 128, int>& __d,
    const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& __a,
    const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& __b,
    const fragment<accumulator, 8, 8, 128, int>& __c,
    experimental::bmmaBitOp __operation = experimental::bmmaBitOpXOR,
    experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
    const int *__left = (const int*)__a.x, *__right = (const int*)__b.x;
    if (__operation == experimental::bmmaBitOpXOR) {
        return __bmma_m8n8k128_mma_xor_popc_b1(__d.x, __left, __right, __c.x, 1);
    }
#if __CUDA_ARCH__ >= 800
    __bmma_m8n8k128_mma_and_popc_b1(__d.x, __left, __right, __c.x, 1);
#else
    __trap();
#endif
}

}  // namespace wmma
}  // namespace nvcuda

#endif
