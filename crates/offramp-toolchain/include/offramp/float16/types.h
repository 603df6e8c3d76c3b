// The scalar and pair types of one format. Part of interface.h.

struct __OFFRAMP_T {
    using __format = __OFFRAMP_FORMAT;

    __OFFRAMP_T() = default;
    __OFFRAMP_HOST_DEVICE constexpr __OFFRAMP_T(const __OFFRAMP_RAW& __raw) : __x(__raw.x) {}
    __OFFRAMP_HOST_DEVICE constexpr operator __OFFRAMP_RAW() const { return {__x}; }
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T& operator=(const __OFFRAMP_RAW& __raw) {
        return *this = __OFFRAMP_T(__raw);
    }

    // A volatile value is copied by way of the raw type, since the implicit copies refuse it.
    __OFFRAMP_HOST_DEVICE operator __OFFRAMP_RAW() const volatile { return {__x}; }
    __OFFRAMP_HOST_DEVICE volatile __OFFRAMP_T& operator=(const __OFFRAMP_RAW& __raw) volatile {
        __x = __raw.x;
        return *this;
    }

    // From the other 16-bit format.
    template <class _Other, class _Format = typename _Other::__format>
    __OFFRAMP_HOST_DEVICE explicit __OFFRAMP_T(const _Other& __other)
        : __x(__format::__nearest(_Format::__widen(__other.__x))) {}

#ifndef __OFFRAMP_NO_CONVERSIONS
#define __OFFRAMP_FROM(__From)                                                 \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T(__From __from)                           \
        : __x(__offramp::__narrow<__format>(__from, __offramp::__round_rn)) {} \
    __OFFRAMP_HOST_DEVICE __OFFRAMP_T& operator=(__From __from) {              \
        return *this = __OFFRAMP_T(__from);                                    \
    }
#define __OFFRAMP_TO(__Int)                                                                   \
    __OFFRAMP_HOST_DEVICE operator __Int() const {                                            \
        return __offramp::__to_integer<__Int>(__format::__widen(__x), __offramp::__round_rz); \
    }
#define __OFFRAMP_BOTH_WAYS(__Int) \
    __OFFRAMP_FROM(__Int)          \
    __OFFRAMP_FROM(unsigned __Int) \
    __OFFRAMP_TO(__Int)            \
    __OFFRAMP_TO(unsigned __Int)

    __OFFRAMP_FROM(float)
    __OFFRAMP_FROM(double)
    __OFFRAMP_BOTH_WAYS(short)
    __OFFRAMP_BOTH_WAYS(int)
    __OFFRAMP_BOTH_WAYS(long)
    __OFFRAMP_BOTH_WAYS(long long)
    __OFFRAMP_TO(char)
    __OFFRAMP_TO(signed char)
    __OFFRAMP_TO(unsigned char)
    __OFFRAMP_HOST_DEVICE operator float() const { return __format::__widen(__x); }
    __OFFRAMP_HOST_DEVICE constexpr operator bool() const {
        return (__x & __offramp::__magnitude_bits) != 0;
    }

#undef __OFFRAMP_BOTH_WAYS
#undef __OFFRAMP_TO
#undef __OFFRAMP_FROM
#endif

    unsigned short __x;
};

struct __align__(4) __OFFRAMP_T2 {
    __OFFRAMP_T x, y;

    __OFFRAMP_T2() = default;
    __OFFRAMP_HOST_DEVICE constexpr __OFFRAMP_T2(const __OFFRAMP_T& __low,
                                                 const __OFFRAMP_T& __high)
        : x(__low), y(__high) {}
    __OFFRAMP_HOST_DEVICE constexpr __OFFRAMP_T2(const __OFFRAMP_RAW2& __raw)
        : x(__OFFRAMP_RAW{__raw.x}), y(__OFFRAMP_RAW{__raw.y}) {}
    __OFFRAMP_HOST_DEVICE constexpr operator __OFFRAMP_RAW2() const { return {x.__x, y.__x}; }
};
