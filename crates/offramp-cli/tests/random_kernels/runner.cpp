// runner PTX LIBRARY COUNT: runs the kernels k0, k1, ... of the PTX on the device, and those of the
// library on the host, and prints a line for each until their results differ.
//
// The host's side shares nothing with offramp: each thread has a stack, and runs until it waits.

#include <cuda.h>
#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "host.h"

using Words = std::vector<unsigned>;
using Kernel = void (*)(const unsigned *, const unsigned *, unsigned *, unsigned *, unsigned, unsigned, unsigned);

// generate.rs keeps within these.
constexpr unsigned kMaxThreads = 256, kInput = 1 << 15, kOutput = 1 << 14, kWords = 256;
constexpr unsigned kCount = 5, kBig = 0x7fffffd0, kStack = 1 << 16, kSecondsUntilHung = 120;

Index threadIdx, blockIdx, blockDim, gridDim;

namespace {

[[noreturn]] void fail(const char *what, const char *detail = "") {
  fprintf(stderr, "%s %s\n", what, detail);
  _exit(1);
}

struct Thread {
  enum { Ready, Waiting, Exited } state;
  Meeting meeting;
  unsigned value, source_lane;
  unsigned long long mask, outcome;
  ucontext_t context;
  alignas(16) char stack[kStack];
};

Thread threads[kMaxThreads], *running;
ucontext_t scheduler;
Kernel kernel;
unsigned lanes;
Words input(kInput), expected;

void run_thread() {
  kernel(input.data(), input.data(), expected.data(), expected.data() + kOutput, kCount, kBig, kBig);
  exit_thread();
}

// Ends the wait of thread `own` and its peers, if they have all come.
bool release(unsigned own, unsigned count) {
  const Thread &first = threads[own];
  const bool is_barrier = first.meeting == Barrier;
  const unsigned start = is_barrier ? 0 : own / lanes * lanes;
  const unsigned end = is_barrier ? count : std::min(count, start + lanes);
  Words peers;
  for (unsigned t = start; t < end; t++) {
    const Thread &other = threads[t];
    if (other.state == Thread::Exited || !(is_barrier || first.mask >> t % lanes & 1)) continue;
    if (other.state != Thread::Waiting || other.meeting != first.meeting || other.mask != first.mask) return false;
    peers.push_back(t);
  }
  for (unsigned t : peers) {
    Thread &thread = threads[t];
    thread.state = Thread::Ready;
    thread.outcome = 0;
    for (unsigned peer : peers) {
      const unsigned value = threads[peer].value, lane = peer % lanes;
      switch (first.meeting) {
        case Sync: break;
        case Barrier: thread.outcome += value != 0; break;
        case Ballot: thread.outcome |= uint64_t(value != 0) << lane; break;
        case Match: thread.outcome |= uint64_t(value == thread.value) << lane; break;
        case Sum: thread.outcome += value; break;
        case Shuffle: thread.outcome |= lane == thread.source_lane ? value : 0; break;
      }
    }
  }
  return true;
}

void run_block() {
  const unsigned count = blockDim.x * blockDim.y * blockDim.z;
  for (Thread *thread = threads; thread < threads + count; thread++) {
    thread->state = Thread::Ready;
    getcontext(&thread->context);
    thread->context.uc_stack = {thread->stack, 0, kStack};
    makecontext(&thread->context, run_thread, 0);
  }
  for (bool released = true; released;) {
    for (unsigned t = 0; t < count; t++) {
      threadIdx = {t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
      running = threads + t;
      if (running->state == Thread::Ready) swapcontext(&scheduler, &running->context);
    }
    released = false;
    for (unsigned t = 0; t < count; t++) released |= threads[t].state == Thread::Waiting && release(t, count);
  }
  for (unsigned t = 0; t < count; t++)
    if (threads[t].state != Thread::Exited) fail("the generator made a deadlock");
}

void check(CUresult result) {
  const char *name = "";
  cuGetErrorName(result, &name);
  if (result != CUDA_SUCCESS) fail("the device gave", name);
}

}  // namespace

unsigned long long meet(Meeting meeting, unsigned long long mask, unsigned value, unsigned source_lane) {
  Thread &own = *running;
  own.state = Thread::Waiting;
  own.meeting = meeting, own.mask = mask, own.value = value, own.source_lane = source_lane;
  swapcontext(&own.context, &scheduler);
  return own.outcome;
}

void exit_thread() {
  running->state = Thread::Exited;
  setcontext(&scheduler);
  abort();
}

int main(int, char **argv) {
  unsigned long long state = 1;
  for (unsigned &word : input) {
    state = state * 6364136223846793005 + 1442695040888963407;
    word = std::max(unsigned(state >> 32), 1u);
  }
  void *library = dlopen(argv[2], RTLD_NOW);
  if (!library) fail(dlerror());
  CUcontext context;
  CUmodule module;
  CUdeviceptr in, out;
  Words found(kOutput + kWords);
  check(cuInit(0));
  check(cuCtxCreate(&context, 0, 0));
  check(cuModuleLoad(&module, argv[1]));
  check(cuMemAlloc(&in, 4 * input.size()));
  check(cuMemAlloc(&out, 4 * found.size()));
  check(cuMemcpyHtoD(in, input.data(), 4 * input.size()));

  for (int index = 0; index < atoi(argv[3]); index++) {
    alarm(kSecondsUntilHung);
    const std::string name = "k" + std::to_string(index);
    const Shape shape = *static_cast<Shape *>(dlsym(library, (name + "_shape").c_str()));
    kernel = reinterpret_cast<Kernel>(dlsym(library, name.c_str()));
    blockDim = shape.block, gridDim = shape.grid, lanes = shape.lanes;
    expected.assign(found.size(), 0);
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
      for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) run_block();

    CUfunction function;
    CUdeviceptr words = out + 4 * kOutput;
    unsigned count = kCount, big = kBig;
    void *arguments[] = {&in, &in, &out, &words, &count, &big, &big};
    check(cuModuleGetFunction(&function, module, name.c_str()));
    check(cuMemsetD32(out, 0, found.size()));
    check(cuLaunchKernel(function, gridDim.x, gridDim.y, 1, blockDim.x, blockDim.y, blockDim.z, 0, 0, arguments, 0));
    check(cuMemcpyDtoH(found.data(), out, 4 * found.size()));
    const auto [ours, theirs] = std::mismatch(found.begin(), found.end(), expected.begin());
    if (ours != found.end()) {
      fprintf(stderr, "word %td is %#x, and on the host %#x\n", ours - found.begin(), *ours, *theirs);
      return 1;
    }
    puts("same");
    fflush(stdout);
  }
}
