// What PTX has no word for: computed goto, setjmp, variable-length arrays and thread-local variables.
#include <alloca.h>
#include <complex.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int interpret(const char *code) {
  static const int offsets[] = {&&push - &&push, &&add - &&push, &&loop - &&push, &&stop - &&push};
  void *again = &&next;
  int stack[16], top = 0, rounds = 3;
  const char *at = code;
next:
  goto *(&&push + offsets[*at++ - '0']);
push:
  stack[top] = top + rounds, top++;
  goto *again;
add:
  top--, stack[top - 1] += stack[top];
  goto *again;
loop:
  if (--rounds) at = code;
  goto *again;
stop:
  return stack[0] * 10000 + stack[1] * 100 + stack[2];
}

static void multiply(int n, int m, double a[n][m], double b[m][n], double (*c)[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j];
    }
}

static long paths(int depth) {
  long below[depth + 1], sum = 1;
  for (int i = 0; i < depth; i++) below[i] = paths(i);
  for (int i = 0; i < depth; i++) sum += below[i];
  return sum;
}

static void arrays(int n) {
  double a[n][n + 1], b[n + 1][n], c[n][n];
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= n; k++) a[i][k] = i - k, b[k][i] = i * k + 1;
  multiply(n, n + 1, a, b, c);
  printf("%zu %g %ld\n", sizeof a, c[n - 1][n - 2], paths(10));

  // Together these are more than the device's memory.
  long sum = 0;
  for (int i = 0; i < 100000; i++) {
    _Alignas(64) volatile char row[n * 100000];
    row[i] = i, sum += row[i] + (uintptr_t)row % 64;
  }
  char *kept[3];
  for (int i = 0; i < 3; i++) strcpy(kept[i] = alloca(8), i % 2 ? "odd" : "even");
  volatile int large[700][700];
  for (int i = 0; i < 700; i++) large[i][699 - i] = i;
  printf("%ld %s %s %d\n", sum, kept[0], kept[1], large[600][99]);
}

static jmp_buf outer, *innermost;

_Noreturn static void give_up(int code) { longjmp(*innermost, code); }

static struct pair { double x; long y; } descend(int depth, int code) {
  char waste[depth * 100000 + 1];
  strcpy(waste, "");
  if (depth == 0) give_up(code);
  struct pair result = descend(depth - 1, code);
  puts("a frame went on after longjmp");
  return result;
}

static int compare_or_give_up(const void *a, const void *b) {
  if (*(const int *)a == 3) give_up(7);
  return *(const int *)a - *(const int *)b;
}

// Each level has a target of its own, and passes on the codes that are not its own.
static int nest(int level, int code) {
  jmp_buf here, *before = innermost;
  int caught = setjmp(here);
  if (caught) {
    innermost = before;
    if (caught != level) give_up(caught);
    return 100 * level;
  }
  innermost = &here;
  return level == 5 ? descend(3, code).y : nest(level + 1, code) + 1;
}

static void skip_levels(int level) {
  jmp_buf unused;
  if (setjmp(unused)) puts("the wrong target");
  level ? skip_levels(level - 1) : longjmp(outer, 0);
}

static void jumps(int n) {
  volatile int tries = 0;
  int unchanged = n * 3;
  innermost = &outer;
  if (n > 0) {
    int scratch[n];
    scratch[n - 1] = 42;
    if (setjmp(outer) < 20000 && ++tries) descend(4, tries);
    printf("%d %d %d\n", tries, unchanged, scratch[n - 1]);
  }
  printf("%d %d\n", nest(1, 2), nest(1, 5));
  innermost = &outer;

  int numbers[] = {5, 1, 4, 3, 2, 6};
  switch (setjmp(outer)) {
    case 0:
      qsort(numbers, 6, sizeof *numbers, compare_or_give_up);
      puts("qsort went on");
      break;
    case 7:
      puts("left qsort");
      skip_levels(3);
    case 1:
      puts("zero became one");
  }

  // The target is set in a branch that has been left.
  static sigjmp_buf later;
  if (n > 1 && sigsetjmp(later, 1)) return (void)puts("came back");
  siglongjmp(later, 1);
}

_Thread_local int counter = 5;
static __thread struct { const char *name; double values[3]; } record = {"record", {1, 2, 3}};

static int count(void) {
  static _Thread_local int calls;
  return ++calls + counter++;
}

static void show(double complex z) { printf(" %.11g%+.11gi", creal(z), cimag(z)); }

static void complex_numbers(void) {
  static double complex (*const functions[])(double complex) = {
      cexp, clog, csqrt, csin, ccos, ctan, csinh, ccosh, ctanh, casin, cacos, catan, casinh, cacosh, catanh, conj, cproj};
  static const double parts[] = {-2.5, -0.0, 0.0, 0.75, 30};
  for (int i = 0; i < 25; i++) {
    double complex z = __builtin_complex(parts[i / 5], parts[i % 5]), w = 1.5 - 0.25 * I * i;
    for (int f = 0; f < 17; f++) show(functions[f](z));
    float complex narrow = (float complex)z / (float complex)w;
    printf(" %a %a %a %a %a", creal(z / w), cimag(z / w), cimag(z * w), crealf(narrow), cimagf(narrow));
    printf(" %.12g %.12g", cabs(z), carg(z));
    show(cpow(w, z)), putchar('\n');
  }
  volatile double complex zero = 0, huge = 1e308 + 1e308 * I;
  show((1 + I) / zero), show(huge / huge), show((1 + I) / zero * (1 + 2 * I) == 0), putchar('\n');
}

int main(int argc, char **argv) {
  printf("%d\n", interpret("00123"));
  arrays(argc + 39);
  jumps(argc + 1);
  count(), count();
  record.values[1] += count();
  printf("%d %s %g\n", counter, record.name, record.values[1]);
  complex_numbers();
  // LLVM would call a library for these.
  double whole, part = __builtin_modf(argc * 2.5, &whole);
  __int128 wide = argc * -1e30;
  printf("%g %g %g %a\n", whole, part, __builtin_powi(part, argc + 2), (double)(wide / 7));
}
