// The core of the library, for a program with several threads. The runtime launches these in turn.

#include "core.h"

KERNEL void __offramp_begin(SETTING) { begin(envp, threads, first, last, count); }
KERNEL void _start(int argc, char **argv, char **envp) { run(argc, argv, envp); }
KERNEL void __offramp_end(void) { exit(result); }
