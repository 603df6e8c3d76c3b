// As features.c, but with OpenMP on.

#include <omp.h>
#include <stdio.h>

static double a[100];
static int seen[4][100];

int main(void) {
  int i = -1, scratch = 7;
  double sum = 0;
#pragma omp parallel for private(scratch) schedule(static) reduction(+ : sum)
  for (i = 0; i < 100; i++) { // => device
    scratch = i * i;
    a[i] = scratch, sum += scratch;
  }
  printf("%d %d %g\n", i, scratch, sum);

  // Each thread runs only its share of this one.
#pragma omp parallel num_threads(4)
#pragma omp for schedule(static)
  for (int k = 0; k < 100; k++) seen[omp_get_thread_num()][k] = 1;
  printf("%d %d\n", seen[0][99], seen[3][99]);
}
