// malloc and free, over memory that the host set aside.
//
// Free chunks merge with their neighbours, and are kept in a list for each power of two. Memory
// above the top is not touched until it is needed, so a large heap costs nothing.
#pragma once

#include "builtins.h"

enum { GRAIN = 16, CLASSES = 48, OUT_OF_MEMORY = 12 };
// Unlikely bit patterns, so that a wrong pointer is noticed.
enum { USED = 0xa11c, FREE = 0xf4ee, SHIFTED = 0x5b1f };

typedef struct Chunk {
  uint64_t size_below;
  uint64_t size : 48, state : 16;
  // Only in a free chunk. In a used one the caller's bytes start here.
  struct Chunk *next, **link;
} Chunk;

#define HEADER offsetof(Chunk, next)

struct Heap {
  // Null until the first allocation. The host has cleared all these fields.
  char *top;
  uint32_t lock;
  uint64_t size_below_top, classes_in_use;
  Chunk *lists[CLASSES];
  _Alignas(GRAIN) char start[];
};

_Static_assert(sizeof(struct Heap) <= HEAP_CLEARED_BYTES, "");

INLINE int class_of(uint64_t size) { return 63 - __builtin_clzll(size); }
INLINE Chunk *at(void *base, int64_t offset) { return (Chunk *)((char *)base + offset); }

INLINE void delist(struct Heap *heap, Chunk *chunk) {
  *chunk->link = chunk->next;
  if (chunk->next) chunk->next->link = chunk->link;
  if (!heap->lists[class_of(chunk->size)]) heap->classes_in_use &= ~(1ull << class_of(chunk->size));
}

// The chunk does not border on the top.
INLINE void enlist(struct Heap *heap, Chunk *chunk, uint64_t size) {
  chunk->size = at(chunk, size)->size_below = size;
  chunk->state = FREE;
  chunk->link = &heap->lists[class_of(size)];
  chunk->next = *chunk->link;
  if (chunk->next) chunk->next->link = &chunk->next;
  *chunk->link = chunk;
  heap->classes_in_use |= 1ull << class_of(size);
}

INLINE Chunk *take_from_top(struct Heap *heap, uint64_t size) {
  if (!heap->top) heap->top = heap->start;
  if (size > __offramp_link->heap_bytes - (heap->top - (char *)heap)) return NULL;
  Chunk *chunk = (Chunk *)heap->top;
  chunk->size_below = heap->size_below_top;
  chunk->size = heap->size_below_top = size;
  heap->top += size;
  return chunk;
}

INLINE Chunk *take(struct Heap *heap, uint64_t size) {
  int class = class_of(size);
  uint64_t larger = heap->classes_in_use >> class >> 1;
  Chunk *chunk = heap->lists[class];
  if (!chunk || chunk->size < size) {
    Chunk *fresh = larger ? NULL : take_from_top(heap, size);
    if (fresh) return fresh;
    if (larger) chunk = heap->lists[class + 1 + __builtin_ctzll(larger)];
    // Only a full heap is worth a search.
    while (chunk && chunk->size < size) chunk = chunk->next;
    if (!chunk) return NULL;
  }
  delist(heap, chunk);
  if (chunk->size - size >= sizeof(Chunk)) {
    enlist(heap, at(chunk, size), chunk->size - size);
    chunk->size = at(chunk, size)->size_below = size;
  }
  return chunk;
}

INLINE void give_back(struct Heap *heap, Chunk *chunk) {
  uint64_t size = chunk->size;
  Chunk *above = at(chunk, size), *below = at(chunk, -chunk->size_below);
  chunk->state = FREE;
  if (below != chunk && below->state == FREE) delist(heap, below), size += below->size, chunk = below;
  if ((char *)above == heap->top) {
    heap->top = (char *)chunk, heap->size_below_top = chunk->size_below;
    return;
  }
  if (above->state == FREE) delist(heap, above), size += above->size;
  enlist(heap, chunk, size);
}

// The chunk that a caller's pointer belongs to, if it is in use.
INLINE Chunk *chunk_of(struct Heap *heap, char *memory) {
  if ((uintptr_t)memory % GRAIN || memory <= heap->start || memory >= heap->top) return NULL;
  Chunk *chunk = at(memory, -HEADER);
  if (chunk->state == SHIFTED) chunk = at(chunk, -chunk->size_below);
  return chunk->state == USED ? chunk : NULL;
}

// The work is inside the loop, so that a lane can unlock while others of its warp still try.
#define LOCKED(heap, work)                                       \
  for (uint32_t delay = 0, is_done = 0; !is_done;) {             \
    if (!load_on_device(&heap->lock) && try_lock(&heap->lock)) { \
      work;                                                      \
      unlock(&heap->lock);                                       \
      is_done = 1;                                               \
    } else {                                                     \
      delay = pause(delay);                                      \
    }                                                            \
  }

// The checker knows this function and the other two solo ones below by name.
static void *SOLO(allocate)(size_t bytes, size_t alignment) {
  struct Heap *heap = __offramp_link->heap;
  size_t slack = alignment > GRAIN ? alignment : 0;
  Chunk *chunk = NULL;
  if (bytes < __offramp_link->heap_bytes && slack < __offramp_link->heap_bytes) {
    uint64_t size = HEADER + ((bytes ? bytes : 1) + slack + GRAIN - 1) / GRAIN * GRAIN;
    LOCKED(heap, if ((chunk = take(heap, size))) chunk->state = USED)
  }
  if (!chunk) return __offramp_set_errno(OUT_OF_MEMORY), NULL;
  size_t shift = slack ? -((uintptr_t)chunk + HEADER) % alignment : 0;
  if (shift) at(chunk, shift)->size_below = shift, at(chunk, shift)->state = SHIFTED;
  return (char *)chunk + shift + HEADER;
}

static void SOLO(release)(char *memory) {
  struct Heap *heap = __offramp_link->heap;
  Chunk *chunk = NULL;
  if (!memory) return;
  LOCKED(heap, if ((chunk = chunk_of(heap, memory))) give_back(heap, chunk))
  if (!chunk) LAST_WORDS(BAD_FREE, memory);
}

EXPORT void *malloc(size_t bytes) { return __offramp_solo_allocate(bytes, GRAIN); }
EXPORT void free(void *memory) { __offramp_solo_release(memory); }
// The alignment is a power of two.
EXPORT void *__offramp_aligned_alloc(size_t alignment, size_t bytes) { return __offramp_solo_allocate(bytes, alignment); }

// How many bytes a live allocation has room for.
static size_t SOLO(usable_size)(char *memory) {
  Chunk *chunk = chunk_of(__offramp_link->heap, memory);
  if (!chunk) LAST_WORDS(BAD_FREE, memory);
  return (char *)chunk + chunk->size - memory;
}

EXPORT size_t __offramp_usable_size(char *memory) { return __offramp_solo_usable_size(memory); }
