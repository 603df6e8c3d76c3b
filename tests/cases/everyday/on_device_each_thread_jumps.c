// Each thread has its own thread-local variables and variable-length arrays, and only some jump.
// run: --on-device --blocks 2 --threads 40
// stdout: 80 right, 27 jumped
#include <setjmp.h>
#include <stdio.h>

static _Thread_local jmp_buf target;
static _Thread_local int steps = 100;
static int started, right, jumped;

static int descend(int id, int depth) {
  volatile int own[id + 1];
  own[id] = id, steps++;
  if (depth == 0 && id % 3 == 0) longjmp(target, id + 1);
  int below = depth ? descend(id, depth - 1) : 0;
  return steps++, below + own[id];
}

int main(void) {
  int id = __atomic_fetch_add(&started, 1, __ATOMIC_RELAXED), depth = id % 5, code = setjmp(target);
  if (code) __atomic_fetch_add(&jumped, 1, __ATOMIC_RELAXED);
  int is_right = code ? code == id + 1 && steps == 101 + depth
                      : descend(id, depth) == id * (depth + 1) && steps == 102 + 2 * depth;
  __atomic_fetch_add(&right, is_right, __ATOMIC_RELAXED);
}

__attribute__((destructor)) static void report(void) { printf("%d right, %d jumped\n", right, jumped); }
