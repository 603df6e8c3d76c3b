// The rest of <stdlib.h>: allocation, sorting, arithmetic and random numbers.
#pragma once

#include "common.h"

PUBLIC void *calloc(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) return errno = ENOMEM, NULL;
  void *memory = malloc(bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

PUBLIC void *realloc(void *memory, size_t bytes) {
  if (!memory) return malloc(bytes);
  size_t room = __offramp_usable_size(memory);
  if (bytes <= room && bytes >= room / 2) return memory;
  // Room to spare keeps a series of small steps linear.
  void *moved = bytes > room && bytes < room + room / 2 ? malloc(room + room / 2) : NULL;
  if (!moved && !(moved = malloc(bytes))) return NULL;
  memcpy(moved, memory, least(room, bytes));
  free(memory);
  return moved;
}

PUBLIC void *aligned_alloc(size_t alignment, size_t bytes) {
  if (__builtin_popcountll(alignment) != 1) return errno = EINVAL, NULL;
  return __offramp_aligned_alloc(alignment, bytes);
}

PUBLIC int posix_memalign(void **place, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void *) || __builtin_popcountll(alignment) != 1) return EINVAL;
  void *memory = __offramp_aligned_alloc(alignment, bytes);
  return memory ? *place = memory, 0 : ENOMEM;
}

typedef int (*Comparison)(const void *, const void *);

static void sort_by_insertion(char *first, char *end, size_t size, Comparison compare) {
  for (char *next = first + size; next < end; next += size)
    for (char *at = next; at > first && compare(at - size, at) > 0; at -= size)
      for (char *a = at - size, *b = at, byte; a < at; a++, b++) byte = *a, *a = *b, *b = byte;
}

// A merge sort, so that equal elements keep their order as they do on the host.
PUBLIC void qsort(void *base, size_t count, size_t size, Comparison compare) {
  size_t bytes = count * size;
  char *spare = count > 4 ? malloc(bytes) : NULL, *from = base, *to = spare;
  if (!spare) return sort_by_insertion(from, from + bytes, size, compare);
  for (size_t run = size; run < bytes; run *= 2) {
    for (size_t out = 0; out < bytes;) {
      size_t left = out, middle = least(out + run, bytes), right = middle, end = least(middle + run, bytes);
      for (; out < end; out += size) {
        bool takes_left = right == end || (left < middle && compare(from + left, from + right) <= 0);
        memcpy(to + out, from + (takes_left ? left : right), size);
        left += takes_left ? size : 0, right += takes_left ? 0 : size;
      }
    }
    char *sorted = to;
    to = from, from = sorted;
  }
  if (from != base) memcpy(base, from, bytes);
  free(spare);
}

PUBLIC void *bsearch(const void *key, const void *base, size_t count, size_t size, Comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    char *element = (char *)base + middle * size;
    int order = compare(key, element);
    if (order == 0) return element;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return NULL;
}

#define ARITHMETIC(prefix, Type)                                       \
  PUBLIC Type prefix##abs(Type x) { return x < 0 ? -x : x; }           \
  PUBLIC prefix##div_t prefix##div(Type x, Type y) { return (prefix##div_t){x / y, x % y}; }
ARITHMETIC(, int)
ARITHMETIC(l, long)
ARITHMETIC(ll, long long)

// The additive generator that the GNU C library uses, so that a seed gives the same numbers.
enum { LAG = 31, SHORT_LAG = 3, WARM_UP = 310 };
static uint32_t history[LAG], drawn;

static uint32_t draw(void) {
  uint32_t oldest = drawn % LAG;
  drawn = LAG + oldest + 1;
  return history[(oldest + SHORT_LAG) % LAG] += history[oldest];
}

PUBLIC void srand(unsigned seed) {
  int64_t value = history[0] = seed ?: 1;
  for (int i = 1; i < LAG; i++) {
    value = (int32_t)value * 16807ll % INT32_MAX;
    history[i] = value += value < 0 ? INT32_MAX : 0;
  }
  drawn = LAG;
  for (int i = 0; i < WARM_UP; i++) draw();
}

PUBLIC int rand(void) {
  if (!drawn) srand(1);
  return draw() >> 1;
}

PUBLIC void srandom(unsigned seed) { srand(seed); }
PUBLIC long random(void) { return rand(); }
