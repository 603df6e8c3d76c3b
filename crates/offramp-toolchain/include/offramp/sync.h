// Barriers, fences, and the other ways in which a thread waits or stops.
#pragma once

#include "host_defines.h"

// __syncthreads() itself is one of clang's builtins.
__OFFRAMP_DEVICE int __syncthreads_count(int __predicate) { return __nvvm_bar0_popc(__predicate); }
__OFFRAMP_DEVICE int __syncthreads_and(int __predicate) { return __nvvm_bar0_and(__predicate); }
__OFFRAMP_DEVICE int __syncthreads_or(int __predicate) { return __nvvm_bar0_or(__predicate); }

__OFFRAMP_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
__OFFRAMP_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
__OFFRAMP_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

__OFFRAMP_DEVICE void __nanosleep(unsigned __nanoseconds) {
    asm volatile("nanosleep.u32 %0;" ::"r"(__nanoseconds) : "memory");
}

[[noreturn]] __OFFRAMP_DEVICE void __trap() { __builtin_trap(); }
__OFFRAMP_DEVICE void __brkpt() { asm volatile("brkpt;"); }
