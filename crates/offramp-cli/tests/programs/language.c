// Ordinary C that PTX has no direct form for.

#include <stdarg.h>
#include <stdio.h>

struct Link {
  struct Link *next;
  int value;
};

static struct Link empty = {&empty, 1};
extern struct Link pong;
struct Link ping = {&pong, 2}, pong = {&ping, 3};

static int add(int a, int b) { return a + b; }
static int multiply(int a, int b) { return a * b; }
static int (*const operations[])(int, int) = {add, multiply};

static double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) total += va_arg(list, int) * va_arg(list, double);
  va_end(list);
  return total;
}

static int depth(int n) { return n ? depth(n - 1) % 1000 * 3 + 1 : 0; }

int main(int argc, char **argv) {
  struct Link *volatile link = &ping;
  printf("%d %d\n", link->next->value, link->next->next->value);
  link = &empty;
  printf("%d\n", link->next->next->value);
  printf("%d %g %d\n", operations[argc % 2](6, 7), sum(2, 2, 1.5, 4, 0.25), depth(argc * 20000));
  printf("%d\n", (int)(((unsigned __int128)argc << 100) / (12345 + argc) % 1000));
}
