#include <offramp/host_call.h>

enum Misdeed { kUnknown, kPanic, kWrongSize, kLength, kClosed, kInvented, kPercentN, kItems, kFault, kLeave, kString };

__global__ void misbehave(int misdeed, int *null) {
  FILE *file = misdeed == kClosed ? fopen("/dev/null", "r") : (FILE *)0x1234;
  const char *volatile format = "%n";
  switch (misdeed) {
    case kUnknown: offramp::call(999); break;
    case kPanic: offramp::post(1, 0); break;
    case kWrongSize: offramp::call(1, 0.0); break;
    case kLength: offramp::Port(1).send([](uint64_t *slot) { slot[0] = 1ull << 40; }); break;
    case kClosed: fclose(file);
    case kInvented: fgetc(file); break;
    case kPercentN: printf(format, null); break;
    case kItems: fwrite(null, 1ull << 40, 1ull << 40, stdout); break;
    case kString: puts((char *)null + 32); break;
    default: {
      offramp::Port port(2);
      port.send([](uint64_t *) {});
      if (misdeed == kFault) *null = 1;
    }
  }
}

__global__ void exit_last(int status) {
  if (threadIdx.x == 3) exit(status);
}

__global__ void ask(long *answer) { *answer = offramp::call<long>(1); }

__global__ void echo(unsigned *wrong) {
  char text[3] = {'a', char(threadIdx.x)}, back[4];
  offramp::Port port(1);
  port.send_bytes(text, threadIdx.x % 3);
  if (port.recv_bytes(back, 4) != 2 * (threadIdx.x % 3) || (threadIdx.x % 3 == 2 && back[3] != text[1]))
    atomicAdd(wrong, 1);
}

__global__ void grab(size_t bytes, void **memory) { *memory = malloc(bytes); }
