// The nest is skewed to run in parallel. Where its inner loops are empty, one point of each row is
// left, far from where the row would start.
// run: --auto
// env: OFFRAMP_AUTO=always
// stdout: 0 wrong

#include <stdio.h>

enum { N = 33, SIDE = 192 };
static unsigned grid[N][SIDE], picked[N];

__attribute__((noinline)) void pick(int n, int m, unsigned rows[][SIDE], unsigned *out) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++)
        if (i < 2) rows[j][i + 64] += k + 7u;
    out[i] = rows[i][i + n + 62];
  }
}

int main(int count, char **arguments) {
  for (int i = 0; i < N; i++) grid[i][i + N + 62] = i + 1;
  pick(N + count - 1, count - 1, grid, picked);
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += picked[i] != i + 1;
  printf("%d wrong\n", wrong);
}
