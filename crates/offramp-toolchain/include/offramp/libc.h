// The part of the C library that device code can call.
//
// These are overloads beside the host's functions. They come before the C++ library's headers,
// because `using ::printf;` there takes only the overloads that it can already see.
#pragma once

#include <stdarg.h>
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

// What the host serves; see docs/host-calls.md.
typedef struct _IO_FILE FILE;
extern "C" {
#ifdef __CUDA_ARCH__
extern __device__ FILE *stdin, *stdout, *stderr;
#endif
__device__ int fprintf(FILE*, const char*, ...) __attribute__((__format__(__printf__, 2, 3)));
__device__ int vfprintf(FILE*, const char*, va_list);
__device__ int snprintf(char*, size_t, const char*, ...) __attribute__((__format__(__printf__, 3, 4)));
__device__ int vsnprintf(char*, size_t, const char*, va_list);
__device__ int sprintf(char*, const char*, ...) __attribute__((__format__(__printf__, 2, 3)));
__device__ int sscanf(const char*, const char*, ...) __attribute__((__format__(__scanf__, 2, 3)));
__device__ int vsscanf(const char*, const char*, va_list);
__device__ int puts(const char*);
__device__ int fputs(const char*, FILE*);
__device__ int putchar(int);
__device__ int fputc(int, FILE*);
__device__ size_t fwrite(const void*, size_t, size_t, FILE*);
__device__ size_t fread(void*, size_t, size_t, FILE*);
__device__ char* fgets(char*, int, FILE*);
__device__ int fgetc(FILE*);
__device__ int getchar();
__device__ int ungetc(int, FILE*);
__device__ FILE* fopen(const char*, const char*);
__device__ int fclose(FILE*);
__device__ int fflush(FILE*);
__device__ int fseek(FILE*, long, int);
__device__ long ftell(FILE*);
__device__ int feof(FILE*);
__device__ int ferror(FILE*);
__device__ void clearerr(FILE*);
__device__ int remove(const char*);
__device__ int rename(const char*, const char*);
__device__ int system(const char*);
__device__ void exit(int) __attribute__((__noreturn__));
__device__ void _Exit(int) __attribute__((__noreturn__));
__device__ void abort() __attribute__((__noreturn__));
}

// What the C library's assert macro calls. As a template it yields to libcu++'s declaration.
template <class = void>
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

// nvcc has none of these, so programs bring their own. The conversion to this type makes these give
// way to such a one. Templates would too, but then host code could not take the address of `strcmp`.
struct __offramp_text {
    const char* __at;
    __OFFRAMP_DEVICE __offramp_text(const char* __start) : __at(__start) {}
};
static __OFFRAMP_DEVICE size_t strlen(__offramp_text __text) {
    size_t __length = 0;
    while (__text.__at[__length]) __length++;
    return __length;
}
static __OFFRAMP_DEVICE int strncmp(__offramp_text __a, __offramp_text __b, size_t __most) {
    for (; __most && *__a.__at && *__a.__at == *__b.__at; __most--) __a.__at++, __b.__at++;
    return __most ? static_cast<unsigned char>(*__a.__at) - static_cast<unsigned char>(*__b.__at) : 0;
}
static __OFFRAMP_DEVICE int strcmp(__offramp_text __a, __offramp_text __b) { return strncmp(__a, __b, ~size_t(0)); }
static __OFFRAMP_DEVICE char* strcpy(char* __to, __offramp_text __from) {
    for (char* __next = __to; (*__next++ = *__from.__at++);) {}
    return __to;
}
static __OFFRAMP_DEVICE char* strcat(char* __to, __offramp_text __from) {
    return strcpy(__to + strlen(__offramp_text(__to)), __from), __to;
}

static __OFFRAMP_DEVICE long clock() { return static_cast<unsigned>(__nvvm_read_ptx_sreg_clock()); }
__OFFRAMP_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
