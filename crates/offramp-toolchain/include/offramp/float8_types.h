// Defines the types of `__OFFRAMP_FORMATS`, for cuda_fp8.h and hip_fp8.h. They differ in whether
// conversions are explicit (`__OFFRAMP_CONVERTS`), and in their constants (`__OFFRAMP_DEFAULTS`).

#define __OFFRAMP_FROM(_Self, __format, _From, __as_float)                                         \
    __OFFRAMP_CONVERTS _Self(_From __from)                                                         \
        : __x(__nv_cvt_float_to_fp8(__as_float, __NV_SATFINITE, __format)) {}
#define __OFFRAMP_TO(_Int)                                                                         \
    __OFFRAMP_CONVERTS operator _Int() const {                                                     \
        return __offramp::__to_integer<_Int>(float(*this), __offramp::__round_rz);                 \
    }
#define __OFFRAMP_BOTH_WAYS(_Self, __format, _Int)                                                 \
    __OFFRAMP_FROM(_Self, __format, _Int, __offramp::__to_odd_float(__from))                       \
    __OFFRAMP_FROM(_Self, __format, unsigned _Int, __offramp::__to_odd_float(__from))              \
    __OFFRAMP_TO(_Int)                                                                             \
    __OFFRAMP_TO(unsigned _Int)
#define __OFFRAMP_TYPES(_One, _Two, _Four, __format)                                               \
    struct _One {                                                                                  \
        __nv_fp8_storage_t __x;                                                                    \
        __OFFRAMP_DEFAULTS(__format)                                                               \
        _One() = default;                                                                          \
        __OFFRAMP_FROM(_One, __format, float, __from)                                              \
        __OFFRAMP_FROM(_One, __format, double, __offramp::__to_odd_float(__from))                  \
        __OFFRAMP_FROM(_One, __format, __half, __half2float(__from))                               \
        __OFFRAMP_FROM(_One, __format, __nv_bfloat16, __bfloat162float(__from))                    \
        __OFFRAMP_CONVERTS operator __half() const {                                               \
            return __nv_cvt_fp8_to_halfraw(__x, __format);                                         \
        }                                                                                          \
        __OFFRAMP_CONVERTS operator float() const {                                                \
            return __half2float(__nv_cvt_fp8_to_halfraw(__x, __format));                           \
        }                                                                                          \
        __OFFRAMP_CONVERTS operator double() const { return float(*this); }                        \
        __OFFRAMP_CONVERTS operator __nv_bfloat16() const {                                        \
            return __float2bfloat16(float(*this));                                                 \
        }                                                                                          \
        __OFFRAMP_CONVERTS operator bool() const { return float(*this) != 0; }                     \
        __OFFRAMP_BOTH_WAYS(_One, __format, short)                                                 \
        __OFFRAMP_BOTH_WAYS(_One, __format, int)                                                   \
        __OFFRAMP_BOTH_WAYS(_One, __format, long)                                                  \
        __OFFRAMP_BOTH_WAYS(_One, __format, long long)                                             \
        __OFFRAMP_TO(char)                                                                         \
        __OFFRAMP_TO(signed char)                                                                  \
        __OFFRAMP_TO(unsigned char)                                                                \
    };                                                                                             \
    struct _Two {                                                                                  \
        __nv_fp8x2_storage_t __x;                                                                  \
        __OFFRAMP_DEFAULTS(__format)                                                               \
        _Two() = default;                                                                          \
        __OFFRAMP_CONVERTS _Two(float2 __from)                                                     \
            : __x(__nv_cvt_float2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                   \
        __OFFRAMP_CONVERTS _Two(double2 __from)                                                    \
            : __x(__nv_cvt_double2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                  \
        __OFFRAMP_CONVERTS _Two(__half2 __from)                                                    \
            : __x(__nv_cvt_halfraw2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                 \
        __OFFRAMP_CONVERTS _Two(__nv_bfloat162 __from)                                             \
            : __x(__nv_cvt_bfloat16raw2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}             \
        __OFFRAMP_CONVERTS operator __half2() const {                                              \
            return __nv_cvt_fp8x2_to_halfraw2(__x, __format);                                      \
        }                                                                                          \
        __OFFRAMP_CONVERTS operator float2() const {                                               \
            return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, __format));                      \
        }                                                                                          \
    };                                                                                             \
    struct _Four {                                                                                 \
        __nv_fp8x4_storage_t __x;                                                                  \
        __OFFRAMP_DEFAULTS(__format)                                                               \
        _Four() = default;                                                                         \
        __OFFRAMP_CONVERTS _Four(__half2 __low, __half2 __high)                                    \
            : __x(_Two(__low).__x | unsigned(_Two(__high).__x) << 16) {}                           \
        __OFFRAMP_CONVERTS _Four(__nv_bfloat162 __low, __nv_bfloat162 __high)                      \
            : __x(_Two(__low).__x | unsigned(_Two(__high).__x) << 16) {}                           \
        __OFFRAMP_CONVERTS _Four(float4 __from)                                                    \
            : __x(_Two(float2{__from.x, __from.y}).__x |                                           \
                  unsigned(_Two(float2{__from.z, __from.w}).__x) << 16) {}                         \
        __OFFRAMP_CONVERTS _Four(double4 __from)                                                   \
            : __x(_Two(double2{__from.x, __from.y}).__x |                                          \
                  unsigned(_Two(double2{__from.z, __from.w}).__x) << 16) {}                        \
        __OFFRAMP_CONVERTS operator float4() const {                                               \
            const auto __low = __nv_fp8x2_storage_t(__x), __high = __nv_fp8x2_storage_t(__x >> 16);\
            const float2 __first = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__low, __format));    \
            const float2 __second = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__high, __format));  \
            return {__first.x, __first.y, __second.x, __second.y};                                 \
        }                                                                                          \
    };

__OFFRAMP_FORMATS

#undef __OFFRAMP_FORMATS
#undef __OFFRAMP_DEFAULTS
#undef __OFFRAMP_CONVERTS
#undef __OFFRAMP_TYPES
#undef __OFFRAMP_BOTH_WAYS
#undef __OFFRAMP_TO
#undef __OFFRAMP_FROM
