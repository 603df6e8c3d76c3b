// The C interface to arrive-wait barriers in shared memory. From sm_80 on, each is an mbarrier.
#pragma once

#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#ifdef __CUDA__

#include "offramp/phases.h"

__OFFRAMP_HOST_DEVICE uint32_t __mbarrier_maximum_count() { return __offramp::__phases::__most; }

#if __OFFRAMP_ARCH >= 800

__OFFRAMP_DEVICE void __mbarrier_init(__mbarrier_t* __barrier, uint32_t __count) {
    asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(__barrier), "r"(__count) : "memory");
}
__OFFRAMP_DEVICE void __mbarrier_inval(__mbarrier_t* __barrier) {
    asm volatile("mbarrier.inval.b64 [%0];" ::"l"(__barrier) : "memory");
}
__OFFRAMP_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* __barrier) {
    __mbarrier_token_t __token;
    asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(__token) : "l"(__barrier) : "memory");
    return __token;
}
__OFFRAMP_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* __barrier) {
    __mbarrier_token_t __token;
    asm volatile("mbarrier.arrive_drop.b64 %0, [%1];" : "=l"(__token) : "l"(__barrier) : "memory");
    return __token;
}
__OFFRAMP_DEVICE bool __mbarrier_test_wait(__mbarrier_t* __barrier, __mbarrier_token_t __token) {
    unsigned __has_ended;
    asm volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(__has_ended)
                 : "l"(__barrier), "l"(__token)
                 : "memory");
    return __has_ended;
}
__OFFRAMP_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* __barrier, bool __parity) {
    unsigned __has_ended;
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(__has_ended)
                 : "l"(__barrier), "r"(unsigned(__parity))
                 : "memory");
    return __has_ended;
}
__OFFRAMP_DEVICE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t __token) {
    uint32_t __count;
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(__count) : "l"(__token));
    return __count;
}

#else

__OFFRAMP_DEVICE void __mbarrier_init(__mbarrier_t* __barrier, uint32_t __count) {
    ((__offramp::__phases*)__barrier)->__reset();
    ((__offramp::__phases*)__barrier)->__expect(__count);
}
__OFFRAMP_DEVICE void __mbarrier_inval(__mbarrier_t*) {}
__OFFRAMP_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* __barrier) {
    return ((__offramp::__phases*)__barrier)->__arrive();
}
__OFFRAMP_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* __barrier) {
    auto* __phases = (__offramp::__phases*)__barrier;
    return __phases->__leave(__phases->__phase(__phases->__state()));
}
__OFFRAMP_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* __barrier, bool __parity) {
    auto* __phases = (__offramp::__phases*)__barrier;
    const unsigned short __current = __phases->__phase(__phases->__state());
    return __phases->__has_ended(__current - (__current % 2 != __parity));
}
__OFFRAMP_DEVICE bool __mbarrier_test_wait(__mbarrier_t* __barrier, __mbarrier_token_t __token) {
    return ((__offramp::__phases*)__barrier)->__has_ended(__offramp::__phases::__phase(__token));
}
__OFFRAMP_DEVICE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t __token) {
    return __offramp::__phases::__pending(__token);
}

#endif
#endif
