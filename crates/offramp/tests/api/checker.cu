// Each kernel has one fault if `bad` is 1, and is its own correct twin if `bad` is 0. It runs as one
// block of 64 threads, with 64 ints in `data` and 256 bytes of dynamic shared memory. The report
// must quote each line that is marked.
#include <cooperative_groups.h>

#define KERNEL(name) extern "C" __global__ void name(int *data, int bad, int *other)
#define t int(threadIdx.x)

KERNEL(global_one_byte_past) {
    reinterpret_cast<char *>(data)[192 + t + bad] = 1;  // fault
}

KERNEL(global_before) {
    atomicAdd(&data[t / 4 - bad], 1);  // fault
}

KERNEL(global_scattered) {
    data[t * 37 % 64 + 64 * bad * (t % 2)] = t;  // fault
}

KERNEL(null_pointer) {
    data[t] = (bad ? other : data)[t];  // fault
}

__constant__ char table[5] = {1, 2, 3, 4, 5};

KERNEL(constant_one_byte_past) {
    data[t] = table[t % (5 + bad)];  // fault
}

KERNEL(shared_into_its_neighbour) {
    __shared__ char first[64], second[64];
    second[t] = 2;
    first[t + bad] = 1;  // fault
    __syncthreads();
    data[t] = first[63 - t / 2] + second[63 - t];
}

KERNEL(dynamic_shared_past) {
    extern __shared__ int words[];
    words[t + bad] = t;  // fault
}

__device__ __noinline__ void poke(volatile char *pointer) {
    *pointer = 1;
}

KERNEL(local_one_byte_past) {
    volatile char own[13];
    own[t % (13 + bad)] = 1;  // fault
    poke(own);
}

KERNEL(local_into_its_neighbour) {
    volatile int first[8], second[8], third[8];
    for (int i = 0; i < 8; i++) first[i] = second[i] = third[i] = i;
    data[t] = first[t % 8] + third[7 - t % 8];
    data[t] += second[t % (8 + bad)];  // fault
}

__device__ __noinline__ int descend(int depth, int index) {
    volatile int own[4] = {};
    return depth ? own[descend(depth - 1, index)] : own[index];  // fault
}

KERNEL(local_in_recursion) {
    data[t] = descend(t % 3, 3 + bad);
}

KERNEL(heap_one_byte_past) {
    volatile char *own = static_cast<char *>(malloc(10));
    own[9 + bad] = 1;  // fault
    free(const_cast<char *>(own));
}

KERNEL(heap_after_free) {
    volatile int *own = static_cast<int *>(malloc(4));
    *own = t;
    __syncthreads();
    if (bad) free(const_cast<int *>(own));
    data[t] = *own;  // fault
}

KERNEL(after_free) {
    data[t] = (bad ? other : data)[t];  // fault
}

KERNEL(host_pointer) {
    data[t] = (bad ? other : data)[t];  // fault
}

KERNEL(misaligned_vector) {
    if (t < 8) reinterpret_cast<int4 *>(data + 4 - bad)[t] = make_int4(t, 2, 3, 4);  // fault
}

KERNEL(unwritten_global) {
    if (t < 64 - bad) other[t] = t;
    __syncthreads();
    data[t] = other[63 - t];  // fault
}

struct alignas(16) Padded {
    int x, y, z;
};

KERNEL(unwritten_member) {
    Padded *all = reinterpret_cast<Padded *>(other);
    if (t < 8) all[t].x = all[t].y = t;
    if (t < 8 && !bad) all[t].z = t;
    __syncthreads();
    if (t >= 8) return;
    int4 whole = reinterpret_cast<int4 *>(other)[7 - t];  // fault
    reinterpret_cast<int4 *>(data)[t] = make_int4(whole.x, whole.y, whole.z + 1, whole.w);
}

KERNEL(unwritten_shared) {
    __shared__ int count;
    if (t == 0 && !bad) count = 0;
    __syncthreads();
    data[t] = atomicAdd(&count, 1);  // fault
}

KERNEL(race_write_after_read) {
    __shared__ int box[64];
    box[t] = t;
    __syncthreads();
    int seen = box[(t + 32) % 64];  // fault
    if (!bad) __syncthreads();
    box[t] = seen;  // fault
}

KERNEL(race_within_a_warp) {
    __shared__ int box[64];
    box[t] = 0;
    __syncthreads();
    box[t] = t;  // fault
    __syncwarp(bad ? 3u << (t & 30) : ~0u);
    data[t] = box[t ^ 2];  // fault
}

// Neighbouring bytes are apart, and so are writes of one value.
KERNEL(race_of_two_writes) {
    __shared__ char flags[65];
    flags[t] = t;
    flags[64] = bad * t;  // fault
    __syncthreads();
    data[t] = flags[t + 1];
}

// The compiler loads the member that it skips too.
KERNEL(race_on_a_member) {
    __shared__ int4 all[64];
    all[t] = make_int4(t, 1, 2, 3);
    __syncthreads();
    data[t] = all[63 - t].x + all[63 - t].z + all[63 - t].w;  // fault
    (&all[t].y)[bad] = t;  // fault
}

KERNEL(race_with_atomics) {
    __shared__ int count;
    if (t == 0) count = 0;  // fault
    if (!bad) __syncthreads();
    atomicAdd(&count, 1);  // fault
}

KERNEL(race_beside_a_swap) {
    __shared__ int most[2];
    if (t < 2) most[t] = 0;
    __syncthreads();
    int seen = most[t % 2], expected;
    do {
        expected = seen;
        seen = atomicCAS(&most[t % 2], expected, max(expected, t));  // fault
    } while (seen != expected);
    if (!bad) __syncthreads();
    data[t] = most[1 - t % 2];  // fault
}

KERNEL(race_outside_a_lock) {
    __shared__ int lock, total;
    if (t == 0) lock = total = 0;
    __syncthreads();
    if (bad && t == 63) data[0] = total;  // fault
    while (atomicCAS(&lock, 0, 1)) {
    }
    total += t + 1;  // fault
    __threadfence_block();
    atomicExch(&lock, 0);
}

KERNEL(race_past_a_named_barrier) {
    __shared__ int box[64];
    box[t] = 0;
    __syncthreads();
    if (t < 32) {
        asm volatile("bar.arrive 1, 64;" ::: "memory");
        box[t + 32 * bad] = t;  // fault
    } else {
        box[t] = -t;  // fault
        asm volatile("bar.sync 1, 64;" ::: "memory");
    }
    if (t >= 32 && !bad) box[t] = t;
    if (t >= 32) asm volatile("bar.arrive 2, 64;" ::: "memory");
    if (t < 32) asm volatile("bar.sync 2, 64;" ::: "memory");
    if (t < 32) data[t] = box[t + 32];
}

// A cooperative group may meet from different places, and threads may exit.
KERNEL(barrier_for_one_warp) {
    if (t >= 60) return;
    if (t % 2) {
        data[t] = 1;
        cooperative_groups::this_thread_block().sync();
        atomicAdd(data, 1);
    } else {
        cooperative_groups::this_thread_block().sync();
        data[t + 1] = 2;
    }
    if (t < 64 - 32 * bad) {
        __syncthreads();  // fault
        data[t] = 3;
    }
    __syncthreads();  // fault
}

KERNEL(mask_names_lanes_at_a_barrier) {
    if (t % 32 < 16) data[t] = __shfl_xor_sync(bad ? ~0u : 0xffff, t, 1);  // fault
    __syncthreads();  // fault
}

// Lanes that exit are no fault.
KERNEL(mask_names_lanes_that_go_on) {
    if (t % 32 >= 24) return;
    int value = t;
    if (t % 32 < 16) value = __shfl_xor_sync(bad ? ~0u : 0xff00ffff, value, 1);  // fault
    data[t] = value;  // fault
}

KERNEL(mask_leaves_out_its_lane) {
    if (t % 32 < 16 + bad) __syncwarp(0xffff);  // fault
}

KERNEL(deadlock_of_barriers) {
    if (t < 32 * bad) {
        asm volatile("bar.sync 1, 64;");  // fault
    } else {
        asm volatile("bar.sync 2, 64;");  // fault
    }
}

KERNEL(deadlock_of_a_poll) {
    __shared__ volatile int flag;
    flag = 0;
    __syncthreads();
    if (t == 63 && !bad) flag = 1;
    if (t == 0) {
        while (!flag) {}  // fault
    }
    __syncthreads();  // fault
    flag = 1;
}

// It polls a word that never changes for longer than a deadlock takes to be found, but it is at work.
KERNEL(search) {
    __shared__ volatile int found;
    found = 0;
    __syncthreads();
    unsigned state = t;
    for (int tries = 0; tries < bad && !found; tries++) state = state * 1664525 + 1013904223;
    data[t] = state;
}
