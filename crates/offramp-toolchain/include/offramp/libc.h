// The part of the C library that device code can call.
//
// These are overloads beside the host's functions. They come before the C++ library's headers,
// because `using ::printf;` there takes only the overloads that it can already see.
#pragma once

#include <stddef.h>

#include "host_defines.h"

// The system calls of the PTX ABI. clang turns a call of printf into one of vprintf.
extern "C" {
__device__ int printf(const char*, ...) __attribute__((__format__(__printf__, 1, 2)));
__device__ int vprintf(const char*, const char*);
__device__ void* malloc(size_t) __attribute__((__nothrow__, __malloc__));
__device__ void free(void*) __attribute__((__nothrow__));
__device__ void __assertfail(const char* __message, const char* __file, unsigned __line,
                             const char* __function, size_t __char_size)
    __attribute__((__noreturn__));
}

// What the C library's assert macro calls.
[[noreturn]] static __OFFRAMP_DEVICE void __assert_fail(const char* __message, const char* __file,
                                                        unsigned __line, const char* __function) {
    __assertfail(__message, __file, __line, __function, sizeof(char));
}

static __OFFRAMP_DEVICE void* memcpy(void* __to, const void* __from, size_t __bytes) {
    return __builtin_memcpy(__to, __from, __bytes);
}
static __OFFRAMP_DEVICE void* memset(void* __to, int __byte, size_t __bytes) {
    return __builtin_memset(__to, __byte, __bytes);
}

static __OFFRAMP_DEVICE long clock() { return static_cast<unsigned>(__nvvm_read_ptx_sreg_clock()); }
__OFFRAMP_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
