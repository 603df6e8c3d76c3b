/* Demangles a kernel's name, by the C++ library's rules. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C"
#endif
char *__cu_demangle(const char *__name, char *__buffer, size_t *__bytes, int *__status) __asm__("__cxa_demangle");
