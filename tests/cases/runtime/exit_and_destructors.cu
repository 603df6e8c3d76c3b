// The runtime works in static constructors and destructors and in a thread's last moments, and
// what kernels print is not lost when the program ends without waiting for them.
// A GPU's driver has shut down before such a destructor runs.
// env: OFFRAMP_DEVICE=cpu
// run: --default-stream per-thread
// stdout: constructor
// stdout: thread
// stdout: thread's destructor
// stdout: end of main
// stdout: destructor found 5
// stdout: last

#include <thread>

#include "check.h"

__device__ const char *const kLines[] = {"constructor", "thread", "thread's destructor",
                                         "end of main", "last"};

__global__ void say(int line) { printf("%s\n", kLines[line]); }
__global__ void set(int *where, int value) { *where = value; }

static void say_now(int line) {
  say<<<1, 1>>>(line);
  CHECK(cudaGetLastError());
  CHECK(cudaStreamSynchronize(0));
}

static struct Global {
  int *number = nullptr;
  ~Global() {
    set<<<1, 1>>>(number, 5);
    printf("destructor found %d\n", fetch(number));
    CHECK(cudaFree(number));
    say<<<1, 1>>>(4);
  }
} global;

static int constructed = (say_now(0), 1);

struct Farewell {
  ~Farewell() { say_now(2); }
};

int main() {
  global.number = zeroed<int>();
  std::thread([] {
    thread_local Farewell farewell;
    say_now(1);
  }).join();
  say<<<1, 1>>>(3);
  return constructed - 1;
}
