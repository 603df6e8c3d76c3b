// cuRAND's device interface: the distributions, for each generator of offramp/random/engines.h.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"
#include "offramp/random/engines.h"

namespace __offramp {

// Uniform numbers are above zero, and may be one.
__OFFRAMP_HOST_DEVICE float __fraction(unsigned __bits) { return __bits * 0x1p-32f + 0x1p-33f; }
__OFFRAMP_HOST_DEVICE float __fraction(__count64 __bits) { return __fraction(unsigned(__bits >> 32)); }
__OFFRAMP_HOST_DEVICE double __fine_fraction(unsigned __bits) { return __bits * 0x1p-32 + 0x1p-33; }
__OFFRAMP_HOST_DEVICE double __fine_fraction(__count64 __bits) { return (__bits >> 11) * 0x1p-53 + 0x1p-54; }
__OFFRAMP_HOST_DEVICE double __fine_fraction(unsigned __first, unsigned __second) {
    return (__first ^ __count64(__second) << 21) * 0x1p-53 + 0x1p-54;
}

// Box and Muller's pairs.
__OFFRAMP_HOST_DEVICE float2 __normal_pair(float __first, float __second) {
    const float __radius = sqrtf(-2 * logf(__first)), __angle = 6.2831855f * __second;
    return {__radius * sinf(__angle), __radius * cosf(__angle)};
}
__OFFRAMP_HOST_DEVICE double2 __normal_pair(double __first, double __second) {
    const double __radius = sqrt(-2 * log(__first)), __angle = 6.283185307179586 * __second;
    return {__radius * sin(__angle), __radius * cos(__angle)};
}

// The point below which a standard normal variable lies with this probability, by Halley's method.
__OFFRAMP_RANDOM double __normal_quantile(double __probability) {
    const double __tail = fmax(fmin(__probability, 1 - __probability), 0x1p-54), __t = sqrt(-2 * log(__tail));
    double __x = (2.30753 + 0.27061 * __t) / (1 + 0.99229 * __t + 0.04481 * __t * __t) - __t;
    for (int __round = 0; __round < 3; __round++) {
        const double __step = (erfc(-__x * 0.7071067811865476) / 2 - __tail) * 2.5066282746310002 * exp(__x * __x / 2);
        __x -= __step / (1 + __x * __step / 2);
    }
    return copysign(__x, __probability - 0.5);
}

// The Poisson quantile. The search starts where the counts below have no chance to speak of.
__OFFRAMP_RANDOM unsigned __poisson_quantile(double __probability, double __mean) {
    if (__mean > 4000) {
        const double __x = __normal_quantile(__probability);
        return unsigned(__mean + sqrt(__mean) * __x + (__x * __x - 1) / 6 + 0.5);
    }
    const double __reach = 8 * sqrt(__mean) + 20;
    double __count = floor(fmax(__mean - __reach, 0.0));
    double __chance = exp(__count ? __count * log(__mean) - __mean - lgamma(__count + 1) : -__mean);
    while ((__probability -= __chance) > 0 && __count < __mean + __reach) __chance *= __mean / ++__count;
    return unsigned(__count);
}

}  // namespace __offramp

#define __OFFRAMP_DRAWS(_Result, __name) template <class _State> __OFFRAMP_HOST_DEVICE _Result __name
#define __OFFRAMP_DRAWS_QUASI(_Result, __name)   \
    template <class _Word, bool __is_scrambled> \
    __OFFRAMP_HOST_DEVICE _Result __name(__offramp::__sobol<_Word, __is_scrambled>* __state)

__OFFRAMP_DRAWS(float, curand_uniform)(_State* __state) { return __offramp::__fraction(curand(__state)); }
__OFFRAMP_DRAWS(double, curand_uniform_double)(_State* __state) { return __offramp::__fine_fraction(curand(__state)); }
__OFFRAMP_HOST_DEVICE double curand_uniform_double(curandStateXORWOW* __state) {
    const unsigned __first = curand(__state);
    return __offramp::__fine_fraction(__first, curand(__state));
}
__OFFRAMP_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10* __state) {
    using __offramp::__fraction;
    const uint4 __bits = curand4(__state);
    return {__fraction(__bits.x), __fraction(__bits.y), __fraction(__bits.z), __fraction(__bits.w)};
}
__OFFRAMP_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10* __state) {
    const uint4 __bits = curand4(__state);
    return {__offramp::__fine_fraction(__bits.x, __bits.y), __offramp::__fine_fraction(__bits.z, __bits.w)};
}
__OFFRAMP_HOST_DEVICE double4 curand_uniform4_double(curandStatePhilox4_32_10* __state) {
    const double2 __first = curand_uniform2_double(__state), __second = curand_uniform2_double(__state);
    return {__first.x, __first.y, __second.x, __second.y};
}

__OFFRAMP_HOST_DEVICE double2 curand_normal2_double(curandStatePhilox4_32_10* __state) {
    const double2 __uniform = curand_uniform2_double(__state);
    return __offramp::__normal_pair(__uniform.x, __uniform.y);
}

// For floats with no suffix, and for doubles with `_double`.
#define __OFFRAMP_NORMALS(_Real, __suffix)                                                                       \
    __OFFRAMP_DRAWS(_Real##2, curand_normal2##__suffix)(_State* __state) {                                       \
        const _Real __first = curand_uniform##__suffix(__state);                                                 \
        return __offramp::__normal_pair(__first, curand_uniform##__suffix(__state));                             \
    }                                                                                                            \
    __OFFRAMP_DRAWS(_Real, curand_normal##__suffix)(_State* __state) {                                           \
        if (!(__state->boxmuller_flag##__suffix ^= 1)) return __state->boxmuller_extra##__suffix;                \
        const _Real##2 __pair = curand_normal2##__suffix(__state);                                               \
        __state->boxmuller_extra##__suffix = __pair.y;                                                           \
        return __pair.x;                                                                                         \
    }                                                                                                            \
    __OFFRAMP_DRAWS_QUASI(_Real, curand_normal##__suffix) {                                                      \
        return _Real(__offramp::__normal_quantile(curand_uniform_double(__state)));                              \
    }                                                                                                            \
    __OFFRAMP_HOST_DEVICE _Real##4 curand_normal4##__suffix(curandStatePhilox4_32_10* __state) {                 \
        const _Real##4 __uniform = curand_uniform4##__suffix(__state);                                           \
        const _Real##2 __first = __offramp::__normal_pair(__uniform.x, __uniform.y);                             \
        const _Real##2 __second = __offramp::__normal_pair(__uniform.z, __uniform.w);                            \
        return {__first.x, __first.y, __second.x, __second.y};                                                   \
    }                                                                                                            \
    __OFFRAMP_DRAWS(_Real, curand_log_normal##__suffix)(_State* __state, _Real __mean, _Real __spread) {         \
        return exp(__mean + __spread * curand_normal##__suffix(__state));                                        \
    }                                                                                                            \
    __OFFRAMP_DRAWS(_Real##2, curand_log_normal2##__suffix)(_State* __state, _Real __mean, _Real __spread) {     \
        const _Real##2 __it = curand_normal2##__suffix(__state);                                                 \
        return {exp(__mean + __spread * __it.x), exp(__mean + __spread * __it.y)};                               \
    }                                                                                                            \
    __OFFRAMP_DRAWS(_Real##4, curand_log_normal4##__suffix)(_State* __state, _Real __mean, _Real __spread) {     \
        const _Real##4 __it = curand_normal4##__suffix(__state);                                                 \
        return {exp(__mean + __spread * __it.x), exp(__mean + __spread * __it.y),                                \
                exp(__mean + __spread * __it.z), exp(__mean + __spread * __it.w)};                               \
    }
__OFFRAMP_NORMALS(float, )
__OFFRAMP_NORMALS(double, _double)

__OFFRAMP_DRAWS(unsigned, curand_poisson)(_State* __state, double __mean) {
    return __offramp::__poisson_quantile(curand_uniform_double(__state), __mean);
}
__OFFRAMP_HOST_DEVICE uint4 curand_poisson4(curandStatePhilox4_32_10* __state, double __mean) {
    return {curand_poisson(__state, __mean), curand_poisson(__state, __mean), curand_poisson(__state, __mean),
            curand_poisson(__state, __mean)};
}

// What curandCreatePoissonDistribution gives is the bits of the mean.
__OFFRAMP_DRAWS(unsigned, curand_discrete)(_State* __state, curandDiscreteDistribution_t __distribution) {
    return curand_poisson(__state, __builtin_bit_cast(double, __distribution));
}
__OFFRAMP_HOST_DEVICE uint4 curand_discrete4(curandStatePhilox4_32_10* __state, curandDiscreteDistribution_t __distribution) {
    return curand_poisson4(__state, __builtin_bit_cast(double, __distribution));
}

#undef __OFFRAMP_NORMALS
#undef __OFFRAMP_DRAWS_QUASI
#undef __OFFRAMP_DRAWS

#endif
