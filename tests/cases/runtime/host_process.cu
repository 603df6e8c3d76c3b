// Compiling a kernel leaves the program no child and holds none of its pipes open. After a fork
// the child's calls fail, and the parent's go on.
// env: XDG_CACHE_HOME=/dev/null

#include <sys/wait.h>

#include <cerrno>

#include "check.h"

__global__ void add(int *number) { ++*number; }

int main() {
  int ends[2], status;
  char byte;
  ENSURE(pipe(ends) == 0);
  int *number = zeroed<int>();
  add<<<1, 1>>>(number);
  ENSURE(fetch(number) == 1);
  ENSURE(waitpid(-1, &status, WNOHANG) == -1 && errno == ECHILD);
  close(ends[1]);
  ENSURE(read(ends[0], &byte, 1) == 0);

  Gate gate(0);
  if (fork() == 0) {
    EXPECT(cudaDeviceSynchronize(), cudaErrorInitializationError);
    EXPECT(cudaFree(number), cudaErrorInitializationError);
    REFUSED(cudaErrorInitializationError, add<<<1, 1>>>(number));
    exit(42);
  }
  ENSURE(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 42);
  gate.open();
  add<<<1, 1>>>(number);
  ENSURE(fetch(number) == 2);
}
