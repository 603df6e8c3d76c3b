// <string.h>.
#pragma once

#include "common.h"

typedef uint64_t Word __attribute__((may_alias));
typedef unsigned char Byte;

static inline bool is_aligned(const void *pointer) { return (uintptr_t)pointer % sizeof(Word) == 0; }

PUBLIC void *memmove(void *to, const void *from, size_t size) {
  Byte *target = to;
  const Byte *source = from;
  size_t words = is_aligned(to) && is_aligned(from) ? size / sizeof(Word) : 0;
  if ((uintptr_t)to - (uintptr_t)from >= size) {
    for (size_t i = 0; i < words; i++) ((Word *)to)[i] = ((const Word *)from)[i];
    for (size_t i = words * sizeof(Word); i < size; i++) target[i] = source[i];
  } else {
    for (size_t i = size; i-- > words * sizeof(Word);) target[i] = source[i];
    while (words--) ((Word *)to)[words] = ((const Word *)from)[words];
  }
  return to;
}

PUBLIC void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

PUBLIC void *memset(void *to, int byte, size_t size) {
  Byte *target = to, *end = target + size;
  while (target != end && !is_aligned(target)) *target++ = byte;
  for (; end - target >= 8; target += 8) *(Word *)target = (Byte)byte * 0x0101010101010101ull;
  while (target != end) *target++ = byte;
  return to;
}

PUBLIC int memcmp(const void *a, const void *b, size_t size) {
  for (const Byte *x = a, *y = b; size--; x++, y++)
    if (*x != *y) return *x - *y;
  return 0;
}

PUBLIC void *memchr(const void *memory, int byte, size_t size) {
  for (const Byte *at = memory; size--; at++)
    if (*at == (Byte)byte) return (void *)at;
  return NULL;
}

PUBLIC size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

PUBLIC size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

PUBLIC int strncmp(const char *a, const char *b, size_t most) {
  for (; most && *a && *a == *b; most--) a++, b++;
  return most ? (Byte)*a - (Byte)*b : 0;
}

PUBLIC int strncasecmp(const char *a, const char *b, size_t most) {
  for (; most && *a && tolower((Byte)*a) == tolower((Byte)*b); most--) a++, b++;
  return most ? tolower((Byte)*a) - tolower((Byte)*b) : 0;
}

PUBLIC int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
PUBLIC int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }
PUBLIC int strcoll(const char *a, const char *b) { return strcmp(a, b); }

PUBLIC char *stpcpy(char *to, const char *from) {
  while ((*to = *from++)) to++;
  return to;
}

PUBLIC char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
PUBLIC char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }

PUBLIC char *strncpy(char *to, const char *from, size_t size) {
  size_t length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return memcpy(to, from, length);
}

PUBLIC char *strncat(char *to, const char *from, size_t most) {
  size_t length = strnlen(from, most);
  ((char *)memcpy(to + strlen(to), from, length))[length] = 0;
  return to;
}

PUBLIC size_t strxfrm(char *to, const char *from, size_t size) {
  size_t length = strlen(from);
  if (length < size) strcpy(to, from);
  return length;
}

PUBLIC char *strndup(const char *text, size_t most) {
  char *copy = malloc(strnlen(text, most) + 1);
  return copy ? *copy = 0, strncat(copy, text, most) : NULL;
}

PUBLIC char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

PUBLIC char *strchr(const char *text, int character) {
  while (*text && *text != (char)character) text++;
  return *text == (char)character ? (char *)text : NULL;
}

PUBLIC char *strrchr(const char *text, int character) {
  for (size_t i = strlen(text) + 1; i--;)
    if (text[i] == (char)character) return (char *)text + i;
  return NULL;
}

PUBLIC char *strstr(const char *text, const char *part) {
  for (size_t length = strlen(part); strncmp(text, part, length) != 0; text++)
    if (!*text) return NULL;
  return (char *)text;
}

static size_t span(const char *text, const char *set, bool inside) {
  size_t length = 0;
  while (text[length] && (strchr(set, text[length]) != NULL) == inside) length++;
  return length;
}

PUBLIC size_t strspn(const char *text, const char *set) { return span(text, set, true); }
PUBLIC size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

PUBLIC char *strpbrk(const char *text, const char *set) {
  text += span(text, set, false);
  return *text ? (char *)text : NULL;
}

PUBLIC char *strtok_r(char *text, const char *separators, char **rest) {
  if (!text && !(text = *rest)) return NULL;
  text += span(text, separators, true);
  *rest = text + span(text, separators, false);
  if (**rest) *(*rest)++ = 0;
  return *text ? text : NULL;
}

PUBLIC char *strtok(char *text, const char *separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

PUBLIC char *strerror(int number) {
  // One buffer for each number, so that threads and the arguments of one call do not clash.
  enum { KNOWN = 160 };
  static char texts[KNOWN + 1][64];
  char *text = texts[least(number, KNOWN)];
  __offramp_strerror(number, text, sizeof *texts);
  return text;
}
