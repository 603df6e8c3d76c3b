// Version 1 of what kernels share with the library. Generated from offramp-runtime's `shared`,
// which explains it.
#pragma once

#include <stdint.h>

namespace offramp::detail {

constexpr uint32_t AXES = 4u;
constexpr uint32_t ASSERTION_ARGUMENTS = 32u;
constexpr uint32_t LOOP_THREADS = 256u;
constexpr uint32_t PAGE_BYTES = 65536u;
constexpr uint32_t SLOT_UNIT = 16u;
constexpr uint32_t MAX_PLACE_BYTES = 1024u;
constexpr uint64_t MAX_CELLS = 1073741824u;
constexpr uint64_t MAX_BYTES = 1099511627776u;
constexpr uint64_t FINGERPRINT_FACTOR = 11400714819323198485u;
constexpr uint32_t ROOT = 0u;
constexpr uint32_t DENSE = 1u;
constexpr uint32_t BITMASKED = 2u;
constexpr uint32_t POINTER = 3u;
constexpr uint32_t DYNAMIC = 4u;
constexpr uint32_t PLACE = 5u;
constexpr uint32_t FAILED_ASSERTION = 1u;
constexpr uint32_t POOL_EXHAUSTED = 2u;
constexpr uint32_t PAST_MAXIMUM = 3u;
constexpr uint32_t OUT_OF_RANGE = 4u;
constexpr uint32_t WRONG_LAYOUT = 5u;
constexpr uint32_t WRONG_LOOP = 6u;

struct Failure {
  uint32_t kind;
  uint32_t node;
  uint64_t arguments[ASSERTION_ARGUMENTS];
  char text[2048];
};
static_assert(sizeof(Failure) == 2312);

struct Ticket {
  uint64_t tag;
  uint64_t number;
};
static_assert(sizeof(Ticket) == 16);

struct TaskState {
  Failure failure;
  uint64_t results[32];
};
static_assert(sizeof(TaskState) == 2568);

struct TaskHandle {
  Ticket ticket;
  TaskState *state;
  char *random;
  uint64_t threads;
  uint64_t key;
};
static_assert(sizeof(TaskHandle) == 48);

struct Page {
  uint32_t owner;
  uint32_t chunk;
};
static_assert(sizeof(Page) == 8);

struct Pool {
  Page *pages;
  uint32_t lock;
  uint32_t next;
  uint32_t first;
  uint32_t end;
};
static_assert(sizeof(Pool) == 24);

struct Node {
  uint64_t offset;
  uint64_t cell_bytes;
  uint64_t masks;
  uint32_t kind;
  uint32_t parent;
  uint32_t end;
  uint32_t axes;
  uint32_t shape[AXES];
  uint32_t extent[AXES];
  uint32_t cells;
  uint32_t chunk_cells;
  uint32_t owner;
  uint32_t slot_units;
  uint32_t chunk_slots;
  uint32_t chunk_pages;
};
static_assert(sizeof(Node) == 96);

struct Usage {
  uint64_t cursor;
  uint32_t *free;
  uint32_t free_length;
  uint32_t taken;
  uint32_t recycled;
  uint32_t chunks;
  uint32_t first_page;
  uint32_t end_page;
  uint32_t changed;
  uint32_t dirty;
  unsigned long long listed;
};
static_assert(sizeof(Usage) == 56);

struct Tree {
  char *root;
  char *arena;
  Pool *pool;
  const Node *nodes;
  Usage *usage;
  Failure *failure;
};
static_assert(sizeof(Tree) == 48);

struct TreeHandle {
  Ticket ticket;
  uint64_t fingerprint;
  char *root;
  char *arena;
  Usage *usage;
  const Tree *tree;
};
static_assert(sizeof(TreeHandle) == 56);

struct Element {
  char *cell;
  uint32_t index[AXES];
};
static_assert(sizeof(Element) == 24);

struct Loop {
  const Element *elements;
  uint64_t length;
  uint32_t leaf;
  uint32_t lane_bits;
};
static_assert(sizeof(Loop) == 24);

}  // namespace offramp::detail
