// C that GCC only warns of.
// stdout: 7

static twice(value) { return value * 2; }
static int first(unsigned *values) { return *values; }

main() {
  int three = 3;
  long *same = &three;
  printf("%d\n", twice(first(same)) + 1);
  return 0;
}
