// The four shuffles of a type, for a warp of either size. The 16-bit float headers use this too.
#pragma once

#define __OFFRAMP_SHUFFLES(__T)                                   \
    __OFFRAMP_SHUFFLE(__T, __shfl, int, __shuffle)                \
    __OFFRAMP_SHUFFLE(__T, __shfl_up, unsigned, __shuffle_up)     \
    __OFFRAMP_SHUFFLE(__T, __shfl_down, unsigned, __shuffle_down) \
    __OFFRAMP_SHUFFLE(__T, __shfl_xor, int, __shuffle_xor)
