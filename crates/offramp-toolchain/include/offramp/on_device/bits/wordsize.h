/* Programs for the device include the host's C headers, which must take it for a 64-bit machine. */
#define __WORDSIZE 64
#define __SYSCALL_WORDSIZE 64
#define __WORDSIZE_TIME64_COMPAT32 1
