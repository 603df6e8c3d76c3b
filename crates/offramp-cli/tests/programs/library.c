// Prints what the C library makes of awkward and of random inputs.

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(i, array) for (size_t i = 0; i < COUNT(array); i++)

static char text[1200];

static uint64_t random_bits(void) { return (uint64_t)rand() << 40 ^ (uint64_t)rand() << 20 ^ rand(); }
static int sign(int x) { return (x > 0) - (x < 0); }

static void read_float(const char *input) {
  char *end;
  errno = 0;
  double wide = strtod(input, &end);
  printf("%a %td %d ", wide, end - input, errno);
  printf("%a\n", strtof(input, NULL));
}

static void floats(void) {
  const char *formats[] = {"%f", "%.0f", "%#.0f", "%+12.3f", "%-12.1F|", "%012.4e", "%.0E", "% g", "%#g", "%.17g",
                           "%.1G", "%.0g", "%a", "%.2a", "%020A", "%.0a", "%.40e", "%.330f"};
  double values[200] = {0, -0.0, 0.5, 1.5, 2.5, 0.05, 9.9995, 99999.95, 1e-5, 0.0001, 123456789, 1e23,
                        DBL_MAX, DBL_MIN, 5e-324, INFINITY, -INFINITY, NAN, 0.96875, 100000, 1.03125};
  for (size_t i = 21; i < COUNT(values); i++) {
    uint64_t bits = random_bits();
    memcpy(&values[i], &bits, 8);
    if (i % 2) values[i] = ldexp(rand() % 100000, rand() % 40 - 30);
  }
  EACH(i, values) EACH(j, formats) {
    printf("%d %s -> ", snprintf(text, sizeof text, formats[j], values[i]), text);
    read_float(text);
  }
  const char *inputs[] = {"", ".", "-", " +.5e", "1e+", "0x", "0x.p1", "0x.8p-1074", "0x1.00000000000008000000001p0",
                          "0x1p1024", "1e309", "1e-400", "2.4703282292062328e-324", "1.7976931348623158e308",
                          "9007199254740993", "9007199254740993.000000000000000001", "infinit", "-INFINITY",
                          "nan(", "000.001e99999999999", "1.2.3", "1.00000005960464477539062500000001"};
  EACH(i, inputs) read_float(inputs[i]);
}

static void integers(void) {
  const char *formats[] = {"%d", "%+5d", "% 05d", "%-6.3d|", "%.0d", "%u", "%#o", "%#.0o", "%#8x", "%#08X",
                           "%hhd", "%hu", "%08.3i"};
  int values[] = {0, 7, -7, 255, 70000, INT32_MIN};
  EACH(i, values) EACH(j, formats) printf("%d %s\n", snprintf(text, 7, formats[j], values[i]), text);
  sprintf(text, "%lld %zx %c %5s %-5.2s| %*d %.*f %p %p %%", INT64_MIN + 0ll, SIZE_MAX, 'c', "ab", "xyz", -4, 1, -1,
          0.5, NULL, (void *)255);
  puts(text);
  const char *inputs[] = {"", " -12x", "+0x1F", "0x", "089", "zz", "9223372036854775807", "9223372036854775808",
                          "-9223372036854775808", "-9223372036854775809", "18446744073709551616", "-1"};
  int bases[] = {0, 2, 10, 16, 36};
  EACH(i, inputs) EACH(j, bases) {
    char *end;
    errno = 0;
    long value = strtol(inputs[i], &end, bases[j]);
    printf("%ld %td %d ", value, end - inputs[i], errno);
    printf("%lu %d\n", strtoul(inputs[i], NULL, bases[j]), atoi(inputs[i]));
  }
}

static void scanning(void) {
  const char *inputs[] = {"", "  ", "x", "12", "-12 0x1f 017 2.5e1 word rest,z", "1 2 3 -inf ab c]d,", "7 f 9 .5e2x a-b"};
  EACH(i, inputs) {
    int a = 0, taken = 0;
    unsigned b = 0;
    short c = 0;
    double d = 0;
    char word[8] = "", set[16] = "", last = 0;
    int count = sscanf(inputs[i], "%d%x %hi%lf%3s%n %*c%15[^,],%c", &a, &b, &c, &d, word, &taken, set, &last);
    printf("%d: %d %u %d %g %s %d %s %d\n", count, a, b, c, d, word, taken, set, last);
  }
  float ratio;
  int year, month;
  printf("%d", sscanf("202612 a]-c 50%0.25", "%4d%2d %[]a-c-] %*d%%%f", &year, &month, text, &ratio));
  printf(" %d %d %s %g\n", year, month, text, ratio);

  FILE *file = fopen("scanned.txt", "w+");
  fprintf(file, "41 and%5000s\nend", "more");
  rewind(file);
  char *line = NULL;
  size_t room;
  printf("%d ", fscanf(file, "%d", &year));
  for (int i = 0; i < 3; i++) printf("%zd ", getline(&line, &room, file));
  printf("%d %d\n", year, fclose(file));
}

static void strings(void) {
  for (int c = -1; c < 256; c++)
    printf("%d%d%d%d%d%d%d%d%d%d%d%d %d %d\n", !isalnum(c), !isalpha(c), !isblank(c), !iscntrl(c), !isdigit(c),
           !isgraph(c), !islower(c), !isprint(c), !ispunct(c), !isspace(c), !isupper(c), !isxdigit(c), tolower(c),
           toupper(c));
  const char *all[] = {"", "a", "ab", "Abcab", "b\xff"};
  EACH(i, all) EACH(j, all) {
    const char *a = all[i], *b = all[j], *found[] = {strstr(a, b), strpbrk(a, b), strchr(a, *b), strrchr(a, *b)};
    EACH(k, found) printf("%td ", found[k] ? found[k] - a : -1);
    printf("%d %d %d %zu %zu ", sign(strcmp(a, b)), sign(strncmp(a, b, 1)), sign(strcasecmp(a, b)), strspn(a, b), strcspn(a, b));
    puts(strncat(strcat(strncpy(text, a, 8), b), strdup(b), 2));
  }
  _Alignas(8) char bytes[64];
  for (int step = 0; step < 300; step++) {
    EACH(i, bytes) bytes[i] = '0' + i;
    int to = rand() % 17, from = rand() % 3 * 8, size = rand() % 40;
    if (step % 3) memmove(bytes + to, bytes + from, size);
    else memset(bytes + to, '!', size);
    printf("%.64s %d\n", bytes, sign(memcmp(bytes, bytes + 1, size)));
  }
  strcpy(text, ",a,,b c,");
  for (char *word = strtok(text, ", "); word; word = strtok(NULL, ", ")) puts(word);
  printf("%s, %s\n", strerror(ENOENT), strerror(EDOM));
}

static int by_tens(const void *a, const void *b) { return *(const short *)a / 10 - *(const short *)b / 10; }

static void utilities(void) {
  for (int count = 0; count < 40; count += 3) {
    short *values = NULL, key = 55;
    for (int i = 0; i < count; i++) (values = realloc(values, 2 * i + 2))[i] = rand() % 100;
    qsort(values, count, sizeof *values, by_tens);
    for (int i = 0; i < count; i++) printf("%d ", values[i]);
    printf("%d\n", bsearch(&key, values, count, sizeof key, by_tens) != NULL);
    free(values);
  }
  void *volatile aligned = aligned_alloc(4096, 8192), *volatile too_much = calloc(SIZE_MAX / 2, 4);
  srand(4000000000u);
  printf("%d %d %d %d\n", (uintptr_t)aligned % 4096 == 0, !too_much, div(-7, 2).rem, rand());
  free(aligned);
  volatile double x = 0.7;
  printf("%.12g %.12g %.12g %.6g %.12g %ld\n", sin(x), pow(x, 2.5), atan2(x, -1), expf(x), fmod(x, 0.3), lround(x));
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before);
  nanosleep(&(struct timespec){0, 2000000}, NULL);
  clock_gettime(CLOCK_MONOTONIC, &after);
  double slept = difftime(after.tv_sec, before.tv_sec) + (after.tv_nsec - before.tv_nsec) / 1e9;
  printf("%d %d %d\n", slept >= 0.002, time(NULL) > 1700000000, clock() > 0);
}

int main(void) {
  floats();
  integers();
  scanning();
  strings();
  utilities();
}
