// Conjugate gradients on the 27-point stencil of a cube, stored as compressed sparse rows.

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int rows, *start, *column;
  double *value;
} Matrix;

static Matrix cube(int side) {
  const int rows = side * side * side;
  Matrix a = {rows, malloc((rows + 1) * sizeof(int)), malloc(27 * rows * sizeof(int)), malloc(27 * rows * sizeof(double))};
  int filled = 0;
  for (int row = 0; row < rows; row++) {
    a.start[row] = filled;
    for (int near = 0; near < 27; near++) {
      const int x = row % side + near % 3 - 1, y = row / side % side + near / 3 % 3 - 1, z = row / side / side + near / 9 - 1;
      if (x < 0 || y < 0 || z < 0 || x == side || y == side || z == side) continue;
      a.column[filled] = (z * side + y) * side + x;
      a.value[filled++] = near == 13 ? 26 : -1;
    }
  }
  a.start[rows] = filled;
  return a;
}

static void multiply(const Matrix *a, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++) {
    double sum = 0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++) sum += a->value[k] * x[a->column[k]];
    y[i] = sum;
  }
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void add_scaled(int n, double scale, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] += scale * x[i];
}

int main(int count, char **arguments) {
  const Matrix a = cube(count > 1 ? atoi(arguments[1]) : 64);
  const int n = a.rows;
  double *x = calloc(n, sizeof *x), *r = malloc(n * sizeof *r), *p = malloc(n * sizeof *p), *q = malloc(n * sizeof *q);
  for (int i = 0; i < n; i++) r[i] = p[i] = 1 + i % 7;
  double residual = dot(n, r, r);
  int step;
  for (step = 0; step < 500 && residual > 1e-60; step++) {
    multiply(&a, p, q);
    const double alpha = residual / dot(n, p, q), before = residual;
    add_scaled(n, alpha, p, x);
    add_scaled(n, -alpha, q, r);
    residual = dot(n, r, r);
    const double beta = residual / before;
    for (int i = 0; i < n; i++) p[i] = r[i] + beta * p[i];
  }
  printf("%d steps: %a %a\n", step, residual, dot(n, x, x));
}
