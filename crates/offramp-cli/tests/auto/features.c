// What can be offloaded, and what must not be. The output is compared with that of a plain build.
// A comment after a region's first loop lists what the log must say of it, over all the calls.

#include <fenv.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SIDE = 40, CELLS = 4 * SIDE * SIDE };
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define EACH(i, n) for (int i = 0; i < (n); i++)

static double a[CELLS], b[CELLS], c[CELLS];
static int limit, counter;
static double factor = 1.25;

static unsigned long long digest(const void *start, size_t bytes) {
  unsigned long long sum = 0;
  for (const unsigned char *at = start; bytes--; at++) sum = (sum ^ *at) * 1099511628211ull;
  return sum;
}

static void show(const char *label, int n) {
  printf("%s %d: %llx %llx %llx\n", label, n, digest(a, sizeof a), digest(b, sizeof b), digest(c, sizeof c));
  int at = 0;
  while (at < CELLS) a[at] = at % 23 * 0.37, b[at] = at % 7 - 2.9, c[at] = 1 + at % 5 / 3.0, at++; // => device
}

static void flat_product(int n, int m, const double *left, const double *right, double *out) {
  double sum;
  EACH(i, n) EACH(j, m) { // => device
    sum = 0;
    EACH(k, n) sum += left[i * n + k] * right[k * m + j];
    out[(i + 1) * m + m - 1 - j] = sum;
  }
}

static void rows_that_overlap(unsigned n, unsigned stride, double *out) {
  for (unsigned i = 0; i < n; i++) // => device, subscript leaves
    for (unsigned j = 0; j < n; j++) out[i * stride + j] = out[i * stride + j] * 0.5 + i;
}

static void row_pointers(size_t n, double *in, double *out) {
  for (size_t i = 1; i < n; i++) { // => device
    const double *above = in + (i - 1) * n;
    for (size_t j = 0; j < n; j++) {
      size_t at = i * n + j;
      if (i == j) continue;
      out[at] = sqrt(fabs(above[j])) + (j > 0 ? in[at - 1] : 0);
    }
  }
  for (size_t k = 0; k < n * n; k += 3) c[k] -= k;
}

static void negative_offsets(int n, double *middle) {
  int i;
  for (i = n; i > -n; i -= 2) middle[i] = i + *(middle + i - 1); // => device
  printf("%d\n", i);
}

static int clamp(int value, int most) {
  if (value < 0) return 0;
  return MIN(value, most);
}

static void inner_while(int n) {
  int steps;
  float x;
  EACH(i, n) { // => device
    for (x = b[i], steps = 0; x < 50; steps++) {
      if (steps > 9) break;
      x = x * x + 0.3f;
    }
    a[i] = steps + c[clamp(steps * i - 7, 99)];
  }
}

static void partial_headers_and_a_table(int n) {
  EACH(i, n) { // => device
    const double weights[] = {1, b[i], 0.5f};
    int k = 0, left = i;
    for (; k < 3; k++) a[i] += weights[k] * c[i + 1];
    for (int step = 2;; step++) if ((left -= step) < 0) break;
    for (k = 7; k > left;) k -= 2;
    for (;; k++) if (k > 9) break; else a[i] += k;
    for (;;) if (++left > 2) break; else a[i] *= 1.5;
  }
}

static void reused_row(int n, double rows[][SIDE], double *scratch) {
  EACH(i, n) { // => device
    EACH(j, n) scratch[j] = rows[i][j] / 3;
    EACH(j, n) rows[i][j] = scratch[n - 1 - j];
  }
}

struct grid { int rows; double scale, *cells; };
struct point { double x, y; };

static void members(struct grid *grid, struct point *points) {
  for (int i = 0; i < grid->rows; i++) { // => device
    double pair[2];
    EACH(k, 2) pair[k] = grid->cells[i + k] * grid->scale;
    points[i].y = pair[0] - pair[1] + points[i].x;
  }
}

static void globals(double *out) {
  for (counter = 0; counter < limit; counter++) out[counter] *= factor; // => device, overlaps
  printf("%d %g\n", counter, factor);
}

static void last_of_some(int n) {
  double last = -1;
  EACH(t, 3) { // => device
    EACH(i, n) a[i] += b[i + 1];
    if (a[t] > 0) last = a[t];
    EACH(i, n) b[i] -= a[i + 1];
  }
  printf("%g\n", last);
}

static void narrow_counter(int n) {
  for (int i = 0; i < n; i++) a[(unsigned char)(i + 230)] += i; // => device, integer wraps
}

static void sweep(int n, double cells[][SIDE]) {
  EACH(t, 4) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) // => device
    cells[i][j] = (cells[i - 1][j + 1] + cells[i][j - 1] + cells[i + 1][j]) / 3;
}

// Only the iterations that write the pivot's row and column hold the others back.
static void pivots(int n, double cells[][SIDE]) {
  EACH(k, n) EACH(i, n) EACH(j, n) cells[i][j] = cells[i][j] / 2 + cells[i][k] / 5 - cells[k][j] / 7; // => device
}

static void one_pivot(int n) {
  EACH(k, n) EACH(j, n) b[j] = b[j] / 2 + b[k] / 3; // => device
}

// The gaps are read-only, and the last row stops at the end of the memory.
static void protected_gaps(void) {
  enum { PAGE = 4096, ROW = 2 * PAGE / sizeof(int) };
  char *pages = mmap(0, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ);
  mprotect(pages + 3 * PAGE, PAGE, PROT_NONE);
  int(*rows)[ROW] = (void *)pages;
  EACH(i, 2) EACH(j, ROW / 2) rows[i][j] = i + j; // => device
  printf("%llx\n", digest(pages, 3 * PAGE));
  int *end = (int *)(pages + 3 * PAGE) - 20;
  EACH(i, 99) a[i] = b[i] > 99 || i < 20 && b[i] > 0 ? end[i] : 0; // => shared memory only
}

static void thirds(void) {
  EACH(i, 99) a[i] = b[i] / 3; // => device, floating-point mode
}

static void many_rows(void) {
  enum { ROWS = 600000 };
  static char cells[ROWS][8];
  EACH(i, ROWS) EACH(j, 8) cells[i][j] = i * j % 101; // => device
  printf("%llx\n", digest(cells, sizeof cells));
}

int main(void) {
  static const int sizes[] = {0, 1, 31, 33};
  EACH(size, 4) {
    int n = sizes[size];
    show("start", n), flat_product(n, n + 2, a, b, c);
    show("flat product", n), rows_that_overlap(n, 32, a);
    show("rows that overlap", n), row_pointers(n, a, b);
    show("row pointers", n), negative_offsets(n, a + 500);
    show("negative offsets", n), inner_while(n);
    show("inner while", n), partial_headers_and_a_table(n);
    show("partial headers", n), reused_row(n, (void *)a, b);
    show("reused row", n), members(&(struct grid){n, 1.5, n ? a : NULL}, (void *)b);
    show("members", n), limit = n, globals(a), limit = 1, globals(&factor);
    show("globals", n), last_of_some(n);
    show("last of some", n), narrow_counter(n);
    show("narrow counter", n), sweep(n, (void *)a);
    show("sweep", n), pivots(n, (void *)a), one_pivot(n);
    show("pivots", n);
  }
  protected_gaps(), show("protected gaps", 0);
  thirds(), show("thirds", 0);
  fesetround(FE_UPWARD), thirds(), fesetround(FE_TONEAREST), show("thirds, rounded up", 0);
  many_rows();
}
