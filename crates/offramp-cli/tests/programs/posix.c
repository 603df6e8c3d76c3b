// The C library beyond its core.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static void strings(void) {
  char text[32] = "one,two,,three", copy[32] = {0}, *rest = text, *made;
  printf("%td %td %td %td\n", (char *)memrchr(text, ',', 14) - text, (char *)memmem(text, 14, "two", 3) - text,
         strchrnul(text, '!') - text, strcasestr(text, "THR") - text);
  printf("%td %d ", (char *)memccpy(copy, text, ',', 32) - copy, !memccpy(copy, text, '!', 6));
  printf("%td %s ", stpncpy(mempcpy(copy, "ab", 2), "cd", 5) - copy, copy);
  bcopy("xy", copy, 2), bzero(copy + 3, 1);
  printf("%s %d %s %s %d %d\n", copy, !bcmp(copy, "xyc", 4), index(text, 't'), rindex(text, 't'), toascii(200), ffs(40));
  for (char *field; (field = strsep(&rest, ","));) printf("[%s]", field);
  printf(" %d ", asprintf(&made, "%s-%05.1f", "made", 2.25));
  locale_t locale = newlocale(LC_ALL_MASK, "C", 0);
  printf("%s %zu %d %s %s %d %g\n", made, wcslen(L"wide"), wctob(L'a'), setlocale(LC_ALL, NULL),
         localeconv()->decimal_point, toupper_l('q', locale), strtod_l("2.5", NULL, locale));
}

static int by_remainder(const void *a, const void *b, void *modulus) {
  return *(const int *)a % *(int *)modulus - *(const int *)b % *(int *)modulus;
}

static void numbers(void) {
  int values[] = {9, 4, 7, 3, 8, 5, 1}, modulus = 3, sign;
  qsort_r(values, 7, sizeof *values, by_remainder, &modulus);
  for (int i = 0; i < 7; i++) printf("%d ", values[i]);
  unsigned seed = 11;
  printf("%jd %jd %d ", imaxabs(-4), imaxdiv(-7, 2).rem, rand_r(&seed));
  printf("%d %a ", rand_r(&seed), drand48());
  srand48(5);
  printf("%a ", drand48()), printf("%ld ", lrand48()), printf("%ld\n", mrand48());
  volatile double x = -2.5;
  printf("%g %a %a %a %ld %.10Lg %.10g ", roundeven(x), nextup(x), nextdownf(x), nexttowardf(x, 0), llogb(x),
         powl(-x, 3) + sqrtl(-x), lgamma_r(x, &sign));
  printf("%d %g %g %g\n", sign, fmaximum(x * 0, 0), fminimum_num(NAN, x), fmaximum_mag(x, 1));
}

static void dates(void) {
  char text[80];
  time_t time = 1700000000;
  struct tm parts = *gmtime(&time);
  printf("%zu %s|%s", strftime(text, sizeof text, "%F %T %a %b %j %U %Z", &parts), text, asctime(&parts));
  parts = (struct tm){.tm_year = 124, .tm_mon = 5, .tm_mday = 45, .tm_hour = -3, .tm_isdst = -1};
  time = mktime(&parts);
  printf("%ld %d %d %s %s", time, parts.tm_mon, parts.tm_wday, parts.tm_zone, ctime(&time));
  printf("%zu %d\n", strftime(text, 4, "%Y", &parts), localtime(&time)->tm_hour);
}

static void files(void) {
  char name[] = "fileXXXXXX", *line = NULL;
  size_t room;
  fpos_t place;
  FILE *file = tmpfile();
  fputs("a;bc;", file), fgetpos(file, &place), fputs("rest", file), rewind(file);
  while (getdelim(&line, &room, ';', file) > 0) printf("<%s>", line);
  fsetpos(file, &place);
  printf("%c %d\n", getc_unlocked(file), isatty(fileno(file)));
  file = fdopen(mkstemp(name), "w");
  printf("%d ", setvbuf(file, NULL, _IONBF, 0));
  fputs("12 34", file);
  int a, b;
  printf("%d ", freopen(name, "r", stdin) == stdin && scanf("%d%d", &a, &b) == 2 ? a + b : -1);
  printf("%d ", unlink(name));
  printf("%d ", !freopen(name, "r", tmpfile()) && errno == ENOENT);
  file = popen("echo piped; exit 3", "r");
  getline(&line, &room, file);
  printf("%d %s", pclose(file), line);
}

static void options(const char *known, char *command) {
  static int flag;
  static const struct option names[] = {{"size", 1, 0, 's'}, {"sizes", 2, 0, 'S'}, {"flag", 0, &flag, 9}, {0}};
  char *words[20] = {"program"};
  int count = 1, index = -1;
  for (char *word = strtok(command, " "); word; word = strtok(NULL, " ")) words[count++] = word;
  optind = opterr = 0;
  for (int letter; (letter = getopt_long(count, words, known, names, &index)) != -1;)
    printf("%d:%s:%d ", letter, optarg ? optarg : "", index);
  for (int i = 1; i < count; i++) printf("%s%s ", i == optind ? "|" : "", words[i]);
  printf("%d\n", flag);
}

static void note_signal(int number) { printf("signal %d\n", number); }
static void note_exit(void) { puts("quick"), fflush(stdout); }
static void never(void) { puts("atexit"); }

int main(void) {
  strings(), numbers(), dates(), files();
  for (int i = 0; i < 4; i++)
    options((const char *[]){"ab:c::", "+ab:", "-ab:", ":ab:"}[i],
            (char[]){"-ab 1 x -b2 y --size 3 --sizes=4 --fl --si -cz -q - -- -a"});
  options(":ab:", (char[]){"x -a -b"});
  signal(SIGUSR1, note_signal), raise(SIGUSR1);
  atexit(never), at_quick_exit(note_exit), quick_exit(0);
}
