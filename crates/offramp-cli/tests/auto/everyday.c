// Pointers, structures, helpers, indirect reads and reductions. As in features.c, the output is
// compared with that of a plain build, and a comment lists what the log must say of a region.

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SIDE = 40, CELLS = SIDE * SIDE };
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct { double x, y; } Pair;
typedef struct { Pair at; float weights[2][3]; int label; int *near; } Body;
typedef struct { int width; double *cells; } Grid;

static double a[CELLS], b[CELLS], c[CELLS];
static int order[CELLS], starts[SIDE + 1];
static Body bodies[SIDE];
static int width = SIDE;

static unsigned long long digest(const void *start, size_t bytes) {
  unsigned long long sum = 0;
  for (const unsigned char *at = start; bytes--; at++) sum = (sum ^ *at) * 1099511628211ull;
  return sum;
}

static void show(const char *label) {
  printf("%s: %llx %llx %llx %llx", label, digest(a, sizeof a), digest(b, sizeof b), digest(c, sizeof c), digest(order, sizeof order));
  EACH(i, SIDE) printf(" %llx", digest(&bodies[i], sizeof(Body) - 12) % 4096);
  puts("");
  for (volatile int i = 0; i < CELLS; i++) {
    a[i] = i % 23 * 0.37, b[i] = i % 7 - 2.9, c[i] = 1 + i % 5 / 3.0, order[i] = i * 7 % SIDE;
    if (i <= SIDE) starts[i] = i * i / 2;
    if (i < SIDE) bodies[i] = (Body){{a[i], b[i]}, {{i, 1, 2}, {3, 4, -i}}, i % 3, order + i};
  }
}

static void rows(int n, double **to, double **from) {
  for (int i = 1; i < n; i++) // => device, overlaps
    EACH(j, i) to[i][j] = from[i - 1][j] + to[i][j] / 3;
}

static void planes(int n, double ***cells) {
  EACH(i, 2) EACH(j, 2) { // => device
    double *row = cells[i][j];
    EACH(k, n) row[k] += i - j;
  }
}

// Only the first two rows exist.
static void doubtful_rows(int rows, int n, double **to) {
  EACH(i, rows) if (i < 2 && c[i] > 0 || order[i % 8] > 99) EACH(j, n) to[i][j] = j; // => shared memory only
}

static double **last_two(void) {
  char *pages = mmap(0, 64 << 10, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, 4096, PROT_READ | PROT_WRITE);
  double **rows = (double **)(pages + 4096) - 2;
  return rows[0] = a, rows[1] = b, rows;
}

static void members(int n, Body *all) {
  EACH(i, n) { // => device
    Pair p = all[i].at, q = {.y = 2};
    EACH(r, 2) EACH(k, 3) q.x += all[i].weights[r][k];
    all[i].label = p.x > q.x;
    all[i].at = (Pair){p.y * q.y, p.x};
  }
}

static void neighbours(int n, Body *all) {
  EACH(i, n) EACH(k, 3) all[i].at.y += all[all[i].near[k]].at.x; // => shared memory only
}

static Pair scaled(Pair p, double by) { p.x *= by, p.y *= by; return p; }
static void add(Pair *to, const Pair *other) { to->x += other->x, to->y += other->y; }
static double *cell(Grid grid, int i, int j) { return &grid.cells[i * grid.width + j]; }
static int offset(int i, int j) { return i * width + j; }
static double product(const double *x, double y) { return *x * y; }
static void set_inner(double *row, int j, int n, double value) {
  if (j == 0 || j == n - 1) return;
  row[j] = value;
}
static int find(const int *list, int count, int wanted) {
  EACH(k, count) if (list[k] == wanted) return k;
  return -1;
}

static void helpers(int n, Grid grid) {
  EACH(i, n) { // => device
    int width = 3;
    Pair sum = {0};
    EACH(j, n) {
      Pair term = scaled((Pair){*cell(grid, i, j), 0.1}, 3);
      add(&sum, &term);
      set_inner(b + i * SIDE, j, n, product(&c[offset(i, j)], 0.3) + width);
    }
    bodies[i].at = sum;
    bodies[i].label = i > 3 && find(order, n, i) > 4;
  }
}

static int bump(int *count) { return ++*count; }
static void order_of_evaluation(int n) {
  EACH(i, n) { int k = i; order[i] = k + bump(&k); }
}

static void sparse(int n, const int *start, const int *column, const double *x, double *y) {
  EACH(i, n) // => shared memory only, read overlaps
    for (int k = start[i]; k < start[i + 1]; k++) y[i] += c[k] * x[column[k]];
}

static void periodic(int n, int shift, const double *x, double *y, double *z) {
  EACH(i, n) EACH(j, n) { // => device, subscript leaves
    int up = (i + n - 1) % n;
    y[i * n + j] = x[up * n + j] - x[i * n + (j + 1) % n];
    z[i * n + (j + shift) % n] = j;
  }
}

static void walks(int n, double *to, const double *from) {
  const double *end = from + n, *first = to;
  while (from != end) *to++ = *from++ * 2; // => device
  printf("%td\n", to - first);
  unsigned left = n;
  while (left--) *to += 1, to += 2; // => device
  printf("%u %td\n", left, to - first);
  double *p, *row;
  for (p = c + n; p > c;) *--p += 0.5; // => device
  puts("");
  int k = 5, i = 0;
  while (i < n) { // => device, subscript leaves
    row = b + 5;
    EACH(j, n - 3) row[k++] = i - j;
    i++;
  }
  printf("%d %d\n", i, k);
}

// Only the region itself reads where it left these.
static void resumed_walks(int n, double *to) {
  int k = 0;
  for (int round = 1; round < 4; round++) {
    while (k < round * n) *to++ = k++; // => device
    fflush(stdout);
  }
}

static int larger(int x, int y) { if (x < y) return y; return x; }

static void integers(int n, long *total) {
  int count = 3, least = INT_MAX, most = -5, bits = 0;
  unsigned product = 1;
  long sum = *total;
  bool any = false, none = false;
  EACH(i, n) EACH(j, n) { // => device
    const int value = order[i * n + j] - i;
    if (value % 3 == 0) count++;
    if (value < least) least = value;
    most = larger(most, value), sum = sum - value * 100000000l, bits ^= value, product *= 2 * value + 1;
    if (value == 7) any = true;
    none |= value > 999;
  }
  printf("%d %d %d %d %u %ld %d %d\n", count, least, most, bits, product, sum, any, none);
}

static void extremes(int n, double most, double *x) {
  double least = 1e9;
  EACH(i, n) { // => device, its order matters
    x[i] *= 1.5;
    most = MAX(most, x[i]), least = fmin(least, x[i] + 7);
  }
  printf("%a %a\n", most, least);
}

static void ordered_sums(int n, double *x) {
  double energy = 0.1;
  float plain = 0;
  EACH(i, n) { // => device, starts again
    x[i] += 1;
    EACH(j, 4 * n) if (c[j] > 1.1) energy += a[i] * b[j];
    plain -= x[i] / 3;
  }
  printf("%a %a\n", energy, plain);
}

// The sum has been added to when the read is found to overlap.
static void sum_behind_a_pointer(int n, double *energy, const double *x, const int *index) {
  EACH(i, n) if (c[i] > 1.1) *energy += b[i], a[i] = 0; // => shared memory only, read overlaps
  EACH(i, n) b[i] = x[index[i]];
  printf("%a\n", *energy);
}

static void permitted_sum(int n) {
  double sum = 1;
#pragma omp parallel for reduction(+ : sum)
  EACH(i, n) sum += order[i] * 0.25; // => device
  printf("%a\n", sum);
}

int main(void) {
  double *in_a[SIDE], *in_b[SIDE], *same[SIDE], **both[] = {in_a, in_b + 7};
  for (volatile int i = 0; i < SIDE; i++) in_a[i] = a + i * (i - 1) / 2 + 40 * (i == 0), in_b[i] = b + (SIDE - 1 - i) * SIDE, same[i] = a;
  static const int sizes[] = {0, 1, 33};
  for (volatile int size = 0; size < 3; size++) {
    const int n = sizes[size];
    show("start"), rows(n, in_a, in_b), rows(n, in_a, in_a), rows(n, same, in_b);
    show("rows"), planes(n, both);
    show("planes"), doubtful_rows(SIDE, n + 1, in_b), doubtful_rows(5000, n + 1, last_two());
    show("doubtful rows"), members(n, bodies);
    show("members"), neighbours(n, bodies);
    show("neighbours"), helpers(n, (Grid){SIDE, a});
    show("helpers"), order_of_evaluation(n);
    show("order of evaluation"), sparse(n, starts, order, a, b), sparse(n, starts, order, b, b + 4);
    show("sparse"), periodic(n, 3, a, b, c), periodic(n, 2 * n + 1, a, b, c);
    show("periodic"), walks(n, a, c), resumed_walks(n, b + 900);
    show("walks"), integers(n, &(long){9});
    extremes(n, -1, b), extremes(n, NAN, b), c[5] = NAN, extremes(n, 0, c), a[0] = -0.0, extremes(n > 0, -1, a);
    show("extremes"), ordered_sums(n, c + 500), permitted_sum(n);
    show("sums"), sum_behind_a_pointer(n, &(double){3}, c, order), sum_behind_a_pointer(n, &(double){3}, b, order);
    show("sum behind a pointer");
  }
}
