// Loop nests as C programmers write them. `nests NAME` runs one, and prints a digest of its result
// and its time. Without a name it lists them.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CELLS = 1 << 22 };

static void product(int n, const double *left, const double *right, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += left[i * n + k] * right[k * n + j];
      out[i * n + j] = sum;
    }
}

static void distances(int n, int features, double points[n][features], double out[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < features; k++) {
        double gap = points[i][k] - points[j][k];
        sum += gap * gap;
      }
      out[i][j] = sqrt(sum);
    }
}

static void convolve(int n, int side, const float *image, const float *weights, float *out) {
  for (int y = 0; y <= n - side; y++)
    for (int x = 0; x <= n - side; x++) {
      float sum = 0;
      for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) sum += image[(y + i) * n + x + j] * weights[i * side + j];
      out[y * n + x] = sum;
    }
}

static void attract(int n, const float *x, const float *y, float *pull_x, float *pull_y) {
  for (int i = 0; i < n; i++) {
    pull_x[i] = pull_y[i] = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 0.01f;
      float scale = 1 / (square * sqrtf(square));
      pull_x[i] += dx * scale;
      pull_y[i] += dy * scale;
    }
  }
}

static void escape(int n, float *steps) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      float a = 3.0f * column / n - 2, b = 3.0f * row / n - 1.5f, x = 0, y = 0;
      int step = 0;
      for (; step < 256 && x * x + y * y < 4; step++) {
        float next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
      }
      steps[row * n + column] = step;
    }
}

static void waves(int n, int steps, float height[n][n], float speed[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        float around = height[i - 1][j] + height[i + 1][j] + height[i][j - 1] + height[i][j + 1];
        speed[i][j] += 0.1f * (around - 4 * height[i][j]);
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) height[i][j] += speed[i][j];
  }
}

static void eliminate(int n, double rows[n][n]) {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++) rows[i][k] /= rows[k][k] + n;
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) rows[i][j] -= rows[i][k] * rows[k][j];
  }
}

// The last two have nothing to gain: each call is too short, and each step needs the one before.
__attribute__((noinline)) static void add(int n, const double *in, double *out) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

static void smooth(int n, const double *in, double *out) {
  for (int i = 1; i < n; i++) out[i] = 0.9 * out[i - 1] + 0.1 * in[i];
}

#define NESTS(X)                                                         \
  X(product, product(1000 * one, a, b, c))                               \
  X(distances, distances(2000 * one, 256 * one, (void *)a, (void *)c))   \
  X(convolve, convolve(2000 * one, 15 * one, f, g, h))                   \
  X(attract, attract(16000 * one, f, g, h, h + CELLS / 2))               \
  X(escape, escape(2000 * one, h))                                       \
  X(waves, waves(1000 * one, 1000 * one, (void *)h, (void *)f))          \
  X(eliminate, eliminate(1600 * one, (void *)c))                         \
  X(add, for (int call = 0; call < 2000000; call++) add(500 * one, a, c)) \
  X(smooth, for (int call = 0; call < 30; call++) smooth(CELLS * one, a, c))

static uint64_t digest(const void *start, size_t bytes) {
  uint64_t sum = 0;
  for (const unsigned char *at = start; bytes--; at++) sum = (sum ^ *at) * 1099511628211u;
  return sum;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int count, char **arguments) {
#define LIST(name, call) puts(#name);
  if (count < 2) {
    NESTS(LIST)
    return 0;
  }
  // Sizes are known only when the program runs.
  const int one = count - 1;
  double *a = malloc(CELLS * sizeof *a), *b = malloc(CELLS * sizeof *b), *c = malloc(CELLS * sizeof *c);
  float *f = malloc(CELLS * sizeof *f), *g = malloc(CELLS * sizeof *g), *h = malloc(CELLS * sizeof *h);
  for (int i = 0; i < CELLS; i++) {
    f[i] = a[i] = drand48();
    g[i] = b[i] = drand48();
    h[i] = c[i] = drand48();
  }

  const double start = milliseconds();
#define RUN(name, call) if (!strcmp(arguments[1], #name)) call; else
  NESTS(RUN) return 2;
  const double time = milliseconds() - start;
  printf("%lx %f\n", digest(c, CELLS * sizeof *c) ^ digest(h, CELLS * sizeof *h), time);
}
