// More of <stdio.h>. A file descriptor is only another name for a stream: its `FILE *` less one.
#pragma once

#include <unistd.h>

#include "common.h"

FILE *__offramp_freopen(const char *path, const char *mode, FILE *file);
FILE *__offramp_popen(const char *command, const char *mode);
FILE *__offramp_mkstemp(char *name);
int __offramp_isatty(FILE *file);

static FILE *stream_of(int descriptor) { return (FILE *)(descriptor + 1l); }

PUBLIC int fileno(FILE *file) { return (intptr_t)file - 1; }
PUBLIC FILE *fdopen(int descriptor, const char *mode) { return descriptor < 0 ? errno = EBADF, NULL : stream_of(descriptor); }
PUBLIC int close(int descriptor) { return descriptor < 0 ? errno = EBADF, -1 : fclose(stream_of(descriptor)); }
PUBLIC int isatty(int descriptor) { return descriptor < 0 ? errno = EBADF, 0 : __offramp_isatty(stream_of(descriptor)); }
PUBLIC int unlink(const char *path) { return remove(path); }

PUBLIC FILE *popen(const char *command, const char *mode) { return __offramp_popen(command, mode); }
PUBLIC int pclose(FILE *file) { return fclose(file); }

PUBLIC char *tmpnam(char name[L_tmpnam]) {
  static char shared[L_tmpnam];
  FILE *file = __offramp_mkstemp(name = strcpy(name ?: shared, P_tmpdir "/fileXXXXXX"));
  return file ? fclose(file), remove(name), name : NULL;
}

// The host's headers add the suffix for a program that asks for large files.
#define LARGE_FILES(suffix)                                                                                    \
  PUBLIC FILE *freopen##suffix(const char *path, const char *mode, FILE *file) {                               \
    return __offramp_freopen(path, mode, file);                                                                \
  }                                                                                                            \
  PUBLIC int mkstemp##suffix(char *name) { return (intptr_t)__offramp_mkstemp(name) - 1; }                     \
  PUBLIC FILE *tmpfile##suffix(void) {                                                                         \
    char name[] = P_tmpdir "/tmpfXXXXXX";                                                                      \
    FILE *file = __offramp_mkstemp(name);                                                                      \
    return file ? remove(name), file : NULL;                                                                   \
  }                                                                                                            \
  PUBLIC int fseeko##suffix(FILE *file, off_t offset, int whence) { return fseek(file, offset, whence); }      \
  PUBLIC off_t ftello##suffix(FILE *file) { return ftell(file); }                                              \
  PUBLIC int fgetpos##suffix(FILE *file, fpos##suffix##_t *place) { return (place->__pos = ftell(file)) < 0 ? -1 : 0; } \
  PUBLIC int fsetpos##suffix(FILE *file, const fpos##suffix##_t *place) { return fseek(file, place->__pos, SEEK_SET); }
LARGE_FILES()
LARGE_FILES(64)

// Each call is indivisible as it is. The lock only keeps out those who ask for it, whatever their file.
static Lock file_lock;
PUBLIC void flockfile(FILE *file) { __offramp_lock(&file_lock); }
PUBLIC void funlockfile(FILE *file) { __offramp_unlock(&file_lock); }

PUBLIC int getc_unlocked(FILE *file) { return fgetc(file); }
PUBLIC int getchar_unlocked(void) { return fgetc(stdin); }
PUBLIC int putc_unlocked(int byte, FILE *file) { return fputc(byte, file); }
PUBLIC int putchar_unlocked(int byte) { return fputc(byte, stdout); }

PUBLIC ssize_t getdelim(char **line, size_t *room, int delimiter, FILE *file) {
  size_t length = 0;
  if (!*line) *room = 0;
  for (int byte = EOF; byte != (unsigned char)delimiter && (byte = fgetc(file)) != EOF; (*line)[length] = 0) {
    if (*room < length + 2) {
      char *larger = realloc(*line, 2 * length + 120);
      if (!larger) return -1;
      *line = larger, *room = 2 * length + 120;
    }
    (*line)[length++] = byte;
  }
  return length ?: -1;
}

PUBLIC int vasprintf(char **text, const char *format, va_list list) {
  va_list again;
  va_copy(again, list);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  return length >= 0 && (*text = malloc(length + 1u)) ? vsnprintf(*text, length + 1u, format, list) : -1;
}

VARIADIC(asprintf, (char **text, const char *format, ...), format, vasprintf(text, format, list))
