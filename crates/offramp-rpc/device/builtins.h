// The C library's functions that the host serves.
#pragma once

#include <stdarg.h>

#include "copy.h"
#include "port.h"

// Kernels have no errno. The C library of whole programs has, and replaces this.
EXPORT void __offramp_set_errno(int number) {}

static int64_t SOLO(builtin)(uint32_t opcode, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                             uint64_t e, uint64_t f) {
  Port port = open_port(opcode);
  uint64_t *slot = slot_of(port);
  slot[0] = a, slot[1] = b, slot[2] = c, slot[3] = d, slot[4] = e, slot[5] = f;
  for (;;) {
    port = receive(port);
    uint64_t request = slot[0];
    if (request == RETURN) break;
    char *own = (char *)slot[1], *staging = (char *)slot[2];
    size_t bytes = slot[3];
    if (request == FETCH_STRING)
      bytes = copy_string(staging, own, bytes);
    else if (request != STAY)
      __offramp_solo_copy(request == FETCH ? staging : own, request == FETCH ? own : staging, bytes);
    slot[0] = bytes;
  }
  int64_t result = slot[1];
  int number = slot[2];
  close_port(port);
  if (number) __offramp_set_errno(number);
  return result;
}

#define HOST(...) HOST_WITH_SIX(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define HOST_WITH_SIX(opcode, a, b, c, d, e, f, ...)                                          \
  __offramp_solo_builtin(opcode, (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), \
                         (uint64_t)(e), (uint64_t)(f))

// The host never answers these: it stops the device instead. Since the thread waits until then,
// the kernel cannot end before the host has heard.
#define LAST_WORDS(...) (HOST(__VA_ARGS__), __builtin_trap())

typedef struct File FILE;
#define STDIN ((FILE *)1)
#define STDOUT ((FILE *)2)
EXPORT FILE *stdin = STDIN, *stdout = STDOUT, *stderr = (FILE *)3;

EXPORT int vprintf(const char *format, va_list list) { return HOST(VPRINTF, format, list); }
EXPORT int vfprintf(FILE *file, const char *format, va_list list) { return HOST(VFPRINTF, file, format, list); }
// In PTX the variable arguments are one more parameter, which points to them.
EXPORT int fprintf(FILE *file, const char *format, va_list list) { return HOST(VFPRINTF, file, format, list); }
EXPORT int vsnprintf(char *text, size_t room, const char *format, va_list list) { return HOST(VSNPRINTF, text, room, format, list); }
EXPORT int snprintf(char *text, size_t room, const char *format, va_list list) { return HOST(VSNPRINTF, text, room, format, list); }
EXPORT int sprintf(char *text, const char *format, va_list list) { return HOST(VSNPRINTF, text, SIZE_MAX, format, list); }
EXPORT int vsscanf(const char *text, const char *format, va_list list) { return HOST(VSSCANF, text, format, list); }
EXPORT int sscanf(const char *text, const char *format, va_list list) { return HOST(VSSCANF, text, format, list); }
EXPORT int puts(const char *text) { return HOST(PUTS, text); }
EXPORT int fputs(const char *text, FILE *file) { return HOST(FPUTS, text, file); }
EXPORT int putchar(int byte) { return HOST(FPUTC, byte, STDOUT); }
EXPORT int fputc(int byte, FILE *file) { return HOST(FPUTC, byte, file); }
EXPORT size_t fwrite(const void *data, size_t size, size_t count, FILE *file) { return HOST(FWRITE, data, size, count, file); }
EXPORT size_t fread(void *data, size_t size, size_t count, FILE *file) { return HOST(FREAD, data, size, count, file); }
EXPORT char *fgets(char *line, int size, FILE *file) { return (char *)HOST(FGETS, line, size, file); }
EXPORT int fgetc(FILE *file) { return HOST(FGETC, file); }
EXPORT int getchar(void) { return HOST(FGETC, STDIN); }
EXPORT int ungetc(int byte, FILE *file) { return HOST(UNGETC, byte, file); }
EXPORT FILE *fopen(const char *path, const char *mode) { return (FILE *)HOST(FOPEN, path, mode); }
EXPORT int fclose(FILE *file) { return HOST(FCLOSE, file); }
EXPORT int fflush(FILE *file) { return HOST(FFLUSH, file); }
EXPORT int fseek(FILE *file, long offset, int whence) { return HOST(FSEEK, file, offset, whence); }
EXPORT long ftell(FILE *file) { return HOST(FTELL, file); }
EXPORT int feof(FILE *file) { return HOST(FEOF, file); }
EXPORT int ferror(FILE *file) { return HOST(FERROR, file); }
EXPORT void clearerr(FILE *file) { HOST(CLEARERR, file); }
EXPORT int remove(const char *path) { return HOST(REMOVE, path); }
EXPORT int rename(const char *from, const char *to) { return HOST(RENAME, from, to); }
EXPORT int system(const char *command) { return HOST(SYSTEM, command); }
EXPORT void exit(int status) { LAST_WORDS(EXIT, status); }
EXPORT void _Exit(int status) { LAST_WORDS(EXIT, status); }
EXPORT void abort(void) { LAST_WORDS(ABORT, 0); }

EXPORT void __offramp_strerror(int number, char *text, size_t size) { HOST(STRERROR, number, text, size); }
EXPORT int64_t __offramp_nanoseconds(int clock) { return HOST(CLOCK, clock); }
EXPORT FILE *__offramp_freopen(const char *path, const char *mode, FILE *file) { return (FILE *)HOST(FREOPEN, path, mode, file); }
EXPORT FILE *__offramp_popen(const char *command, const char *mode) { return (FILE *)HOST(POPEN, command, mode); }
EXPORT FILE *__offramp_mkstemp(char *name) { return (FILE *)HOST(MKSTEMP, name); }
EXPORT int __offramp_setvbuf(FILE *file, int mode) { return HOST(SETVBUF, file, mode); }
EXPORT int __offramp_isatty(FILE *file) { return HOST(ISATTY, file); }
EXPORT int __offramp_localtime(int64_t time, int is_local, void *parts, char *zone) { return HOST(LOCALTIME, time, is_local, parts, zone); }
EXPORT int64_t __offramp_mktime(const void *parts, int is_local) { return HOST(MKTIME, parts, is_local); }
EXPORT size_t __offramp_strftime(char *text, size_t room, const char *format, const void *parts) { return HOST(STRFTIME, text, room, format, parts); }

#define PLACE(register)                                                                     \
  ((uint32_t)__nvvm_read_ptx_sreg_##register##_x() | (uint64_t)__nvvm_read_ptx_sreg_##register##_y() << 32 | \
   (uint64_t)__nvvm_read_ptx_sreg_##register##_z() << 48)

EXPORT void __assertfail(const char *message, const char *file, uint32_t line, const char *function,
                         size_t char_size) {
  LAST_WORDS(ASSERT, message, file, line, function, PLACE(ctaid), PLACE(tid));
}

// libcu++ declares this for the device too.
EXPORT void __assert_fail(const char *message, const char *file, uint32_t line, const char *function) {
  __assertfail(message, file, line, function, 1);
}
