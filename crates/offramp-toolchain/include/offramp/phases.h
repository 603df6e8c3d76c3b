// A barrier at which arriving and waiting are apart, for any memory and any compute capability.
#pragma once

#include "../cuda_runtime.h"

namespace __offramp {

// One word: the arrivals that this phase still lacks, those that a phase takes, and its number, which wraps.
struct __phases {
    using __word_t = unsigned long long;
    static constexpr __word_t __most = (1 << 20) - 1, __party = __most + 1, __flip = 1ull << 48;

    __word_t __word;

    static __OFFRAMP_DEVICE unsigned __pending(__word_t __state) { return __state & __most; }
    static __OFFRAMP_DEVICE unsigned short __phase(__word_t __state) { return __state / __flip; }
    static __OFFRAMP_DEVICE __word_t __next_phase(__word_t __state) {
        return __flip + (__state / __party & __most);
    }

    __OFFRAMP_DEVICE __word_t __state() const { return *(const volatile __word_t*)&__word; }
    __OFFRAMP_DEVICE void __reset() { __word = 0; }
    __OFFRAMP_DEVICE void __expect(unsigned __count) { atomicAdd(&__word, __count * (__party + 1)); }

    __OFFRAMP_DEVICE __word_t __arrive() {
        __threadfence();
        const __word_t __old = atomicAdd(&__word, ~0ull);
        if (__pending(__old) == 1) {
            __threadfence();
            atomicAdd(&__word, __next_phase(__old));
        }
        return __old;
    }

    // Takes no more part. `__next` is the phase at which it would have arrived next.
    __OFFRAMP_DEVICE __word_t __leave(unsigned short __next) {
        __threadfence();
        for (;;) {
            const __word_t __old = __state();
            // The last to arrive is about to start the next phase.
            if (__pending(__old) == 0) continue;
            __word_t __new = __old - __party - (__phase(__old) == __next);
            if (__pending(__new) == 0) __new += __next_phase(__new);
            if (atomicCAS(&__word, __old, __new) == __old) return __old;
        }
    }

    __OFFRAMP_DEVICE bool __has_ended(unsigned short __number) const {
        if (short(__phase(__state()) - __number) <= 0) return false;
        __threadfence();
        return true;
    }

    __OFFRAMP_DEVICE void __wait(unsigned short __number) const {
        while (!__has_ended(__number)) {
        }
    }
};

}  // namespace __offramp
