// What POSIX, BSD and GNU add to <string.h>.
#pragma once

#include "common.h"

PUBLIC int toascii(int c) { return c & 127; }
PUBLIC int ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }

PUBLIC int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }
PUBLIC void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
PUBLIC void bzero(void *to, size_t size) { memset(to, 0, size); }
PUBLIC char *index(const char *text, int character) { return strchr(text, character); }
PUBLIC char *rindex(const char *text, int character) { return strrchr(text, character); }

PUBLIC void *mempcpy(void *to, const void *from, size_t size) { return (char *)memcpy(to, from, size) + size; }
PUBLIC char *stpncpy(char *to, const char *from, size_t size) { return strncpy(to, from, size) + strnlen(from, size); }
PUBLIC char *strchrnul(const char *text, int character) { return strchr(text, character) ?: strchr(text, 0); }
PUBLIC size_t strnlen_s(const char *text, size_t most) { return text ? strnlen(text, most) : 0; }

PUBLIC void *memccpy(void *to, const void *from, int byte, size_t size) {
  const char *last = memchr(from, byte, size);
  void *end = mempcpy(to, from, last ? last - (const char *)from + 1 : size);
  return last ? end : NULL;
}

PUBLIC void *memrchr(const void *memory, int byte, size_t size) {
  while (size--)
    if (((const char *)memory)[size] == (char)byte) return (char *)memory + size;
  return NULL;
}

PUBLIC void *memmem(const void *memory, size_t size, const void *part, size_t length) {
  for (const char *at = memory; size >= length; at++, size--) {
    if (memcmp(at, part, length) == 0) return (void *)at;
  }
  return NULL;
}

PUBLIC char *strcasestr(const char *text, const char *part) {
  for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
    if (!*text) return NULL;
  return (char *)text;
}

PUBLIC size_t strlcpy(char *to, const char *from, size_t room) {
  size_t length = strlen(from);
  if (room) *(char *)mempcpy(to, from, least(length, room - 1)) = 0;
  return length;
}

PUBLIC size_t strlcat(char *to, const char *from, size_t room) {
  size_t start = strnlen(to, room);
  return start + strlcpy(to + start, from, room - start);
}

PUBLIC char *strsep(char **rest, const char *separators) {
  char *field = *rest;
  if (field && (*rest = strpbrk(field, separators))) *(*rest)++ = 0;
  return field;
}
