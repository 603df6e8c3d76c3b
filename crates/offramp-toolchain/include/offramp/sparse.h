/* Sparse fields: grids that are indexed like dense arrays, and cost only what is active. See
 * docs/sparse-fields.md. */
#ifndef OFFRAMP_SPARSE_H
#define OFFRAMP_SPARSE_H

#include "error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define OFFRAMP_SPARSE_VERSION 1

enum { offrampRoot, offrampDense, offrampBitmasked, offrampPointer, offrampDynamic, offrampPlace };
enum { offrampUnsigned, offrampSigned, offrampFloat };

/* A layout is an array of these: the root first, and each node before its children and after all
 * the descendants of its earlier siblings. Calls name a node by its position. */
typedef struct offrampNode {
  const char *name;
  uint32_t kind;
  uint32_t parent;
  uint32_t axes;     /* How many entries of `shape` count, or for a place of `offset`. */
  uint32_t shape[4]; /* A dynamic node has its maximum on the last axis, and 1 on the others. */
  int32_t offset[4]; /* Of a place: its lowest index. */
  uint32_t chunk;    /* Of a dynamic node: the cells in a chunk. */
  uint32_t number;   /* Of a place: its sort of number, which is unsigned for any other type, and its size. */
  uint32_t bytes;
} offrampNode;

typedef struct offrampListReport {
  uint64_t length, chunks, entries_per_chunk, entry_bytes, bytes;
} offrampListReport;

/* Only pointer and dynamic nodes have more than elements. data.length = live + free + recycled. */
typedef struct offrampNodeReport {
  offrampListReport elements, data;
  uint64_t live, free, recycled;
} offrampNodeReport;

typedef struct offrampTreeTotals {
  uint64_t root_bytes;
  uint64_t requested_bytes; /* The entries of all lists, without padding. */
  uint64_t held_bytes;      /* All the device memory that the tree has. */
} offrampTreeTotals;

typedef uint64_t offrampTree;

/* Sizes the current device's pool, while it has none. A fraction of its memory wins unless it is 0. */
cudaError_t offrampSparsePool(uint64_t bytes, double fraction);

/* `version` is OFFRAMP_SPARSE_VERSION, which fixes these structures and what kernels share with the
 * library. */
cudaError_t offrampTreeCreate(uint32_t version, const offrampNode *nodes, uint32_t count, offrampTree *tree);
cudaError_t offrampTreeDestroy(offrampTree tree);
/* Stores the bytes of an offramp::sparse::View, which is how kernels take a tree. */
cudaError_t offrampTreeView(offrampTree tree, void *view);

/* These wait for the default stream, collect, and return what the tree's kernels have recorded. */
cudaError_t offrampTreeSynchronize(offrampTree tree);
/* `arguments` are as for cudaLaunchKernel. The first is an offramp::sparse::ActiveCells, whose value
 * is ignored. */
cudaError_t offrampTreeForEach(offrampTree tree, uint32_t node, const void *kernel, void **arguments);
cudaError_t offrampTreeDeactivateAll(offrampTree tree, uint32_t node);
cudaError_t offrampTreeFill(offrampTree tree, uint32_t place, const void *value);
/* A box has an entry for each of the field's axes. The array is row-major, on the host or the device. */
cudaError_t offrampTreeRead(offrampTree tree, uint32_t place, const int32_t *first, const int32_t *size, void *array);
cudaError_t offrampTreeWrite(offrampTree tree, uint32_t place, const int32_t *first, const int32_t *size,
                             const void *array);

/* `nodes` has an entry for each of the layout's. The table lasts until this thread asks again. Any of
 * the three may be null. */
cudaError_t offrampTreeReport(offrampTree tree, offrampNodeReport *nodes, offrampTreeTotals *totals,
                              const char **table);

#ifdef __cplusplus
}
#if defined(__CUDA__) && __cplusplus >= 201703L
#include "sparse/tree.h"
#endif
#endif

#endif
