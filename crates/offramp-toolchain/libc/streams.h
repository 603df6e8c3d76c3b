// The rest of <stdio.h>, in terms of what the host serves.
#pragma once

#include "common.h"

// CUDA's vprintf returns the number of arguments, so this one replaces it.
int vprintf(const char *format, va_list list) { return vfprintf(stdout, format, list); }
VARIADIC(printf, (const char *format, ...), format, vfprintf(stdout, format, list))

PUBLIC int putc(int byte, FILE *file) { return fputc(byte, file); }
PUBLIC int getc(FILE *file) { return fgetc(file); }
PUBLIC void rewind(FILE *file) { fseek(file, 0, SEEK_SET), clearerr(file); }
PUBLIC FILE *fopen64(const char *path, const char *mode) { return fopen(path, mode); }

// The buffer is the host's own.
int __offramp_setvbuf(FILE *file, int mode);
PUBLIC int setvbuf(FILE *file, char *buffer, int mode, size_t size) { return __offramp_setvbuf(file, mode); }
PUBLIC void setbuf(FILE *file, char *buffer) { __offramp_setvbuf(file, buffer ? _IOFBF : _IONBF); }

PUBLIC void perror(const char *prefix) {
  bool has_prefix = prefix && *prefix;
  fprintf(stderr, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", strerror(errno));
}

PUBLIC ssize_t getline(char **line, size_t *room, FILE *file) {
  size_t length = 0;
  if (!*line) *room = 0;
  do {
    if (*room < length + 2) {
      char *larger = realloc(*line, 2 * length + 120);
      if (!larger) return -1;
      *line = larger, *room = 2 * length + 120;
    }
    // The line may hold zeros, so its end is found by what fgets left alone.
    size_t part = least(*room - length, 4096);
    if (!fgets(memset(*line + length, 1, part), part, file)) break;
    while ((*line)[length + --part]) {
    }
    length += part;
  } while ((*line)[length - 1] != '\n');
  (*line)[length] = 0;
  return length ?: -1;
}
