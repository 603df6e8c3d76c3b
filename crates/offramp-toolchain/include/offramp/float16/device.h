// What only device code has: math functions, shuffles, loads and atomics. Part of interface.h.

#define __OFFRAMP_THROUGH_FLOAT(__name, __result)                \
    __OFFRAMP_DEVICE __OFFRAMP_T h##__name(__OFFRAMP_T __a) {    \
        float __x = __OFFRAMP_WIDEN(__a);                        \
        return __OFFRAMP_ROUND(__result);                        \
    }                                                            \
    __OFFRAMP_DEVICE __OFFRAMP_T2 h2##__name(__OFFRAMP_T2 __a) { \
        return {h##__name(__a.x), h##__name(__a.y)};             \
    }

__OFFRAMP_THROUGH_FLOAT(ceil, ceilf(__x))
__OFFRAMP_THROUGH_FLOAT(floor, floorf(__x))
__OFFRAMP_THROUGH_FLOAT(rint, rintf(__x))
__OFFRAMP_THROUGH_FLOAT(trunc, truncf(__x))
__OFFRAMP_THROUGH_FLOAT(rcp, 1 / __x)
__OFFRAMP_THROUGH_FLOAT(sqrt, sqrtf(__x))
__OFFRAMP_THROUGH_FLOAT(rsqrt, rsqrtf(__x))
__OFFRAMP_THROUGH_FLOAT(sin, sinf(__x))
__OFFRAMP_THROUGH_FLOAT(cos, cosf(__x))
__OFFRAMP_THROUGH_FLOAT(tanh, tanhf(__x))
__OFFRAMP_THROUGH_FLOAT(exp, expf(__x))
__OFFRAMP_THROUGH_FLOAT(exp2, exp2f(__x))
__OFFRAMP_THROUGH_FLOAT(exp10, exp10f(__x))
__OFFRAMP_THROUGH_FLOAT(log, logf(__x))
__OFFRAMP_THROUGH_FLOAT(log2, log2f(__x))
__OFFRAMP_THROUGH_FLOAT(log10, log10f(__x))

#undef __OFFRAMP_THROUGH_FLOAT

__OFFRAMP_DEVICE __OFFRAMP_T htanh_approx(__OFFRAMP_T __a) {
    __OFFRAMP_TRY_SCALAR(__fast_tanh, "tanh.approx", "%0, %1", "h"(__a.__x))
    return htanh(__a);
}
__OFFRAMP_DEVICE __OFFRAMP_T2 h2tanh_approx(__OFFRAMP_T2 __a) {
    __OFFRAMP_TRY_PAIR(__fast_tanh, "tanh.approx", "%0, %1", "r"(__OFFRAMP_PACKED(__a)))
    return h2tanh(__a);
}

__OFFRAMP_SHUFFLES(__OFFRAMP_T)
__OFFRAMP_SHUFFLES(__OFFRAMP_T2)

__OFFRAMP_DEVICE __OFFRAMP_T __ldg(const __OFFRAMP_T* __pointer) {
    return __OFFRAMP_BITS(__ldg(&__pointer->__x));
}
__OFFRAMP_DEVICE __OFFRAMP_T2 __ldg(const __OFFRAMP_T2* __pointer) {
    return __builtin_bit_cast(__OFFRAMP_T2, __ldg(reinterpret_cast<const ushort2*>(__pointer)));
}

// Templates, as the other atomics are. A pair is atomic only half by half.
template <class = void>
__OFFRAMP_DEVICE __OFFRAMP_T atomicAdd(__OFFRAMP_T* __address, __OFFRAMP_T __value) {
    return __OFFRAMP_BITS(__OFFRAMP_FORMAT::__atomic_add(__address, __value.__x));
}
template <class = void>
__OFFRAMP_DEVICE __OFFRAMP_T2 atomicAdd(__OFFRAMP_T2* __address, __OFFRAMP_T2 __value) {
    unsigned __bits = __builtin_bit_cast(unsigned, __value);
    return __builtin_bit_cast(__OFFRAMP_T2, __OFFRAMP_FORMAT::__atomic_add_pair(__address, __bits));
}
