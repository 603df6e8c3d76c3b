// Runs both builds of each nest on the same memory, and stops at the first difference.

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nest.h"

extern Nest *const plain[], *const offloaded[];

// Room on both sides for pointers that are moved to overlap.
enum { ROW = 3 * SIDE, ROW_ORIGIN = SIDE + MARGIN };
enum { PLANE = (SIDE + 2) * SIDE, PLANE_ORIGIN = (MARGIN + 1) * SIDE };

static struct Memory {
  unsigned A[PLANE], B[PLANE], F[PLANE], u[ROW], v[ROW], out[2];
  double x[ROW], y[ROW];
  long live[LIVE];
  unsigned R[PLANE];
  Cell C[ROW];
  int links[ROW];
} start, expected, actual;

enum Overlap { APART, SAME, SHIFTED, ADJOINING };

// Every small remainder occurs, and so do empty loops and rows that end around a warp's end.
static const struct Call {
  int n, m, p, w;
  enum Overlap overlap;
} calls[] = {
    {0, 5, 2, SIDE, APART},       {1, 1, -1, SIDE, APART},   {7, 2, 9, SIDE, APART},
    {31, 33, -7, SIDE, APART},    {33, 0, 0, SIDE, APART},   {40, 31, 4, SIDE, APART},
    {14, 22, -4, SIDE, APART},    {5, 11, 3, SIDE, APART},   {18, 39, 6, 9, APART},
    {11, 6, -2, SIDE, SAME},      {10, 8, 5, SIDE, SHIFTED}, {6, 4, 1, SIDE, ADJOINING},
    {3, 15, -9, SIDE, ADJOINING},
};

static void run(Nest *nest, struct Call call, struct Memory *memory) {
  *memory = start;
  unsigned *A = memory->A + PLANE_ORIGIN, *B = memory->B + PLANE_ORIGIN, *F = memory->F + PLANE_ORIGIN;
  unsigned *u = memory->u + ROW_ORIGIN, *v = memory->v + ROW_ORIGIN, *out = memory->out;
  double *x = memory->x + ROW_ORIGIN, *y = memory->y + ROW_ORIGIN;
  if (call.overlap == SAME) B = A, v = u, y = x;
  if (call.overlap == SHIFTED) F = A + 1, v = u - 1, y = x + 2, out = u + 3;
  if (call.overlap == ADJOINING) B = A + call.n, v = u + call.n, y = x - call.m, out = v + call.m;
  // The rows lie backwards. Those that overlap are rows of A, or the same row twice.
  unsigned *R[SIDE];
  for (int row = 0; row < SIDE; row++) {
    const int own = call.overlap == SHIFTED ? row / 2 : SIDE - 1 - row;
    R[row] = (call.overlap == SAME ? memory->A : memory->R) + (own + 1) * SIDE + MARGIN;
  }
  nest(call.n, call.m, call.p, call.w, SIDE, (void *)A, (void *)B, F, u, v, out, x, y, memory->live,
       R + MARGIN, memory->C + ROW_ORIGIN, memory->links + ROW_ORIGIN);
}

#define COMPARE(array, origin)                                                                     \
  for (int at = 0; at < sizeof actual.array / sizeof *actual.array; at++)                          \
    if (memcmp(&actual.array[at], &expected.array[at], sizeof *actual.array))                      \
      return printf(#array "[%d] is %.17g, not %.17g\n", at - origin, (double)actual.array[at],    \
                    (double)expected.array[at]);

static int describe_difference(void) {
  COMPARE(A, PLANE_ORIGIN) COMPARE(B, PLANE_ORIGIN) COMPARE(F, PLANE_ORIGIN)
  COMPARE(u, ROW_ORIGIN) COMPARE(v, ROW_ORIGIN) COMPARE(x, ROW_ORIGIN) COMPARE(y, ROW_ORIGIN)
  COMPARE(out, 0) COMPARE(live, 0) COMPARE(R, PLANE_ORIGIN)
  return printf("C differs\n");
}

static unsigned draw(void) {
  static unsigned long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
}

int main(void) {
  for (int at = 0; at < PLANE; at++) start.A[at] = draw(), start.B[at] = draw(), start.F[at] = draw(), start.R[at] = draw();
  for (int at = 0; at < ROW; at++) {
    start.u[at] = draw(), start.v[at] = draw();
    start.x[at] = draw() / 1e9 - 2, start.y[at] = draw() / 3e9 - 1;
    start.C[at] = (Cell){{draw(), draw()}, draw() / 1e9, {draw(), draw(), draw()}}, start.links[at] = draw() % 8;
  }
  // The last line tells which nest it was, even after a crash or a hang.
  setvbuf(stdout, 0, _IONBF, 0);
  for (int nest = 0; plain[nest]; nest++) {
    alarm(120);
    for (const struct Call *call = calls; call < calls + sizeof calls / sizeof *calls; call++) {
      printf("\n%d with n = %d, m = %d, p = %d, w = %d and overlap %d: ", nest, call->n, call->m, call->p,
             call->w, call->overlap);
      run(plain[nest], *call, &expected);
      run(offloaded[nest], *call, &actual);
      if (memcmp(&actual, &expected, sizeof actual)) return describe_difference(), 1;
    }
  }
}
