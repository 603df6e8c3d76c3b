// Stands in front of a driver, logs its allocations, and fails every one from the FAIL_FROM'th on.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// This is how a copy of offramp's library knows that it is the driver.
__attribute__((constructor)) static void name_driver(void) { setenv("OFFRAMP_NVIDIA_DRIVER", DRIVER, 1); }

static void *real(const char *name) { return dlsym(dlopen(DRIVER, RTLD_NOW), name); }

int cuMemAlloc_v2(unsigned long *address, size_t bytes) {
  enum { OUT_OF_MEMORY = 2 };
  static int count;
  if (++count >= atoi(getenv("FAIL_FROM"))) return OUT_OF_MEMORY;
  int status = ((int (*)(unsigned long *, size_t))real("cuMemAlloc_v2"))(address, bytes);
  fprintf(stderr, "allocated %lx\n", *address);
  return status;
}

int cuMemFree_v2(unsigned long address) {
  fprintf(stderr, "freed %lx\n", address);
  return ((int (*)(unsigned long))real("cuMemFree_v2"))(address);
}
