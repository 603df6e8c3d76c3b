// The core of the library, for a program with one thread. That takes one kernel, which matters since
// each kernel is compiled with its own copy of all that a call through a pointer may reach.

#include "core.h"

KERNEL void _start_alone(SETTING, int argc, char **argv) {
  begin(envp, threads, first, last, count);
  run(argc, argv, envp);
  exit(result);
}
