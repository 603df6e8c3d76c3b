// Every thread calls main, with its own errno, and their results are ORed. Constructors and
// destructors run once, in the order of their priorities, and atexit's functions before the latter.
// run: --on-device --blocks 3 --threads 40
// exit: 7
// stdout: first second
// stdout: 120 threads, 0 wrong
// stdout: next to last, last

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int threads, wrong;

static void report(void) { printf("%d threads, %d wrong\n", threads, wrong); }
__attribute__((constructor(300))) static void second(void) { puts(" second"), atexit(report); }
__attribute__((constructor(200))) static void first(void) { printf("first"); }
__attribute__((destructor(200))) static void last(void) { puts(", last"); }
__attribute__((destructor(300))) static void next_to_last(void) { printf("next to last"); }

int main(int argc, char **argv, char **envp) {
  int id = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  char text[32];
  snprintf(text, sizeof text, "%d%s", id, id % 2 ? "00000000000000000000" : "");
  if (id % 4 == 0) fopen("/nonexistent/file", "r");
  long value = strtol(text, NULL, 10);
  int expected = id % 2 ? ERANGE : id % 4 ? 0 : ENOENT;
  if (errno != expected || (id % 2 == 0 && value != id) || !envp[0]) __atomic_fetch_add(&wrong, 1, __ATOMIC_RELAXED);
  return id == 5 ? 1 : id == 77 ? 2 : id == 119 ? 4 : 0;
}
