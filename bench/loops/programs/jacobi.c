// Laplace's equation by Jacobi's method, on rows behind pointers.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double **new_grid(int n) {
  double **grid = malloc(n * sizeof *grid);
  for (int i = 0; i < n; i++) grid[i] = calloc(n, sizeof **grid);
  for (int j = 0; j < n; j++) grid[0][j] = 100.0 * j / n;
  return grid;
}

static double sweep(int n, double **from, double **to) {
  double change = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
      double difference = fabs(to[i][j] - from[i][j]);
      if (difference > change) change = difference;
    }
  return change;
}

int main(int count, char **arguments) {
  const int n = count > 1 ? atoi(arguments[1]) : 1000;
  double **u = new_grid(n), **next = new_grid(n);
  for (int step = 0; step < 1000; step++) {
    double change = sweep(n, u, next);
    double **old = u;
    u = next;
    next = old;
    if (step % 250 == 0) printf("step %d: %a\n", step, change);
    if (change < 1e-6) break;
  }
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += u[i][j];
  printf("%a\n", sum);
}
