// HIP's own functions of a warp, and the AMD built-ins that portable code uses. They serve warps of
// either size.
#pragma once

// HIP's masks have 64 bits whatever the size of a warp.
__OFFRAMP_DEVICE unsigned long long __ballot64(int __predicate) { return __ballot(__predicate); }
#define __ballot(__predicate) __ballot64(__predicate)

__OFFRAMP_DEVICE unsigned __lane_id() { return __offramp::__lane(); }
__OFFRAMP_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__OFFRAMP_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__OFFRAMP_DEVICE unsigned long long __lanemask_gt() { return __offramp::__lane_mask(-2) << __lane_id(); }

template <class _Tp>
__OFFRAMP_DEVICE unsigned long long __match_any(_Tp __value) {
    return __match_any_sync(__activemask(), __value);
}
template <class _Tp>
__OFFRAMP_DEVICE unsigned long long __match_all(_Tp __value, int* __matched) {
    return __match_all_sync(__activemask(), __value, __matched);
}

__OFFRAMP_DEVICE unsigned __bitextract_u32(unsigned __x, unsigned __start, unsigned __bits) {
    return (__x >> (__start & 31)) & ((1u << (__bits & 31)) - 1);
}
__OFFRAMP_DEVICE uint64_t __bitextract_u64(uint64_t __x, unsigned __start, unsigned __bits) {
    return (__x >> (__start & 63)) & ((1ull << (__bits & 63)) - 1);
}
__OFFRAMP_DEVICE unsigned __bitinsert_u32(unsigned __x, unsigned __field, unsigned __start, unsigned __bits) {
    unsigned __mask = ((1u << (__bits & 31)) - 1) << (__start & 31);
    return (__x & ~__mask) | ((__field << (__start & 31)) & __mask);
}
__OFFRAMP_DEVICE uint64_t __bitinsert_u64(uint64_t __x, uint64_t __field, unsigned __start, unsigned __bits) {
    uint64_t __mask = ((1ull << (__bits & 63)) - 1) << (__start & 63);
    return (__x & ~__mask) | ((__field << (__start & 63)) & __mask);
}

__OFFRAMP_DEVICE long long int wall_clock64() { return clock64(); }

#define __OFFRAMP_AMD(__Result, __name) __OFFRAMP_DEVICE __Result __builtin_amdgcn_##__name

__OFFRAMP_AMD(unsigned, wavefrontsize)() { return warpSize; }
__OFFRAMP_AMD(unsigned, workitem_id_x)() { return threadIdx.x; }
__OFFRAMP_AMD(unsigned, workitem_id_y)() { return threadIdx.y; }
__OFFRAMP_AMD(unsigned, workitem_id_z)() { return threadIdx.z; }
__OFFRAMP_AMD(unsigned, workgroup_id_x)() { return blockIdx.x; }
__OFFRAMP_AMD(unsigned, workgroup_id_y)() { return blockIdx.y; }
__OFFRAMP_AMD(unsigned, workgroup_id_z)() { return blockIdx.z; }

__OFFRAMP_AMD(uint64_t, read_exec)() { return __activemask(); }
__OFFRAMP_AMD(uint64_t, ballot_w64)(bool __vote) { return __ballot64(__vote); }
__OFFRAMP_AMD(unsigned, ballot_w32)(bool __vote) { return unsigned(__ballot64(__vote)); }

// Each adds to `__sum` the lanes below this one that have a bit in its half of a mask.
__OFFRAMP_AMD(unsigned, mbcnt_lo)(unsigned __half, unsigned __sum) {
    return __sum + __popc(__half & unsigned(__lanemask_lt()));
}
__OFFRAMP_AMD(unsigned, mbcnt_hi)(unsigned __half, unsigned __sum) {
    return __sum + __popc(__half & unsigned(__lanemask_lt() >> 32));
}

__OFFRAMP_AMD(int, readlane)(int __value, int __lane) { return __shfl(__value, __lane); }
__OFFRAMP_AMD(int, readfirstlane)(int __value) {
    return __shfl(__value, __offramp::__first(__activemask()));
}
// It counts lanes in bytes.
__OFFRAMP_AMD(int, ds_bpermute)(int __place, int __value) { return __shfl(__value, __place >> 2); }
__OFFRAMP_DEVICE int __hip_ds_bpermute(int __place, int __value) { return __shfl(__value, __place >> 2); }
__OFFRAMP_DEVICE float __hip_ds_bpermutef(int __place, float __value) { return __shfl(__value, __place >> 2); }

__OFFRAMP_AMD(void, s_barrier)() { __syncthreads(); }
__OFFRAMP_AMD(void, wave_barrier)() { __syncwarp(__activemask()); }
__OFFRAMP_AMD(void, s_sleep)(int __cycles_by_64) { __nanosleep(32 * __cycles_by_64); }

// The scope is "" for the system, "agent", "workgroup", "wavefront" or "singlethread". Address
// spaces may follow it.
template <class... _Spaces>
__OFFRAMP_AMD(void, fence)(int, const char* __scope, _Spaces...) {
    switch (*__scope) {
        case 'a': return __threadfence();
        case 'w': case 's': return __threadfence_block();
        default: return __threadfence_system();
    }
}

// These only guide the order and the timing of instructions.
__OFFRAMP_AMD(void, s_waitcnt)(int) { asm volatile("" ::: "memory"); }
__OFFRAMP_AMD(void, sched_barrier)(int) {}
__OFFRAMP_AMD(void, sched_group_barrier)(int, int, int) {}
__OFFRAMP_AMD(void, s_setprio)(short) {}

__OFFRAMP_AMD(float, rcpf)(float __x) { return 1 / __x; }
__OFFRAMP_AMD(float, rsqf)(float __x) { return rsqrtf(__x); }
__OFFRAMP_AMD(float, sqrtf)(float __x) { return sqrtf(__x); }

#undef __OFFRAMP_AMD
