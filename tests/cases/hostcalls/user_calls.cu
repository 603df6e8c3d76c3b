// Kernels call the program's own functions: with typed arguments, with bytes, without waiting, and
// over a raw port. Lanes send strings around the packet's sizes, from both sides of a branch.
// stdout: typed 0 wrong
// stdout: posted 4096, sum 8386560
// stdout: bytes 0 wrong
// stdout: port 0 wrong, masks 0x49249249 0xb6db6db6
// stdout: from a handler: cudaErrorNotPermitted
// stdout: again: cudaErrorInvalidValue, reserved: cudaErrorInvalidValue

#include <offramp/host_call.h>

#include <algorithm>
#include <set>
#include <string>

enum { kMix = 1, kAdd, kHash, kReverse, kMisbehave };

struct Pair {
  short low, high;
};

__host__ __device__ float mix(char scale, double x, Pair pair) { return scale * x + pair.high - pair.low; }

__host__ __device__ uint64_t hash(const void *data, size_t bytes, void *) {
  uint64_t value = bytes;
  for (size_t i = 0; i < bytes; i++) value = value * 31 + static_cast<const unsigned char *>(data)[i];
  return value;
}

static long posted, sum;
static std::set<uint32_t> masks;
__managed__ int wrong;

// Takes a word and a string from each lane, and gives back the string reversed and the word doubled.
static void reverse(offrampPort *port, void *) {
  uint64_t slots[32][8];
  const void *data[32];
  size_t bytes[32];
  std::string strings[32];
  if (offrampPortRecv(port, slots) || offrampPortRecvBytes(port, data, bytes)) return;
  masks.insert(offrampPortLanes(port));
  for (int lane = 0; lane < 32; lane++) {
    if (!(offrampPortLanes(port) >> lane & 1)) continue;
    strings[lane].assign(static_cast<const char *>(data[lane]), bytes[lane]);
    std::reverse(strings[lane].begin(), strings[lane].end());
    data[lane] = strings[lane].data();
    slots[lane][7] *= 2;
  }
  if (!offrampPortSendBytes(port, data, bytes)) offrampPortSend(port, slots);
}

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ size_t make_string(char *text) {
  const size_t lengths[] = {0, 56, 57, 120, 121, 1, 300};
  size_t length = lengths[id() % 7];
  for (size_t i = 0; i < length; i++) text[i] = id() + 3 * i;
  return length;
}

__global__ void typed() {
  Pair pair{short(id()), 7};
  if (id() % 5 && offramp::call<float>(kMix, char(3), id() / 2.0, pair) != mix(3, id() / 2.0, pair))
    atomicAdd(&wrong, 1);
}

__global__ void post() { offramp::post(kAdd, id()); }

__global__ void bytes() {
  char text[300];
  size_t length = make_string(text);
  if (offrampCall(kHash, text, length) != hash(text, length, nullptr)) atomicAdd(&wrong, 1);
}

template <size_t kRoom> __device__ void exchange() {
  char text[300], answer[kRoom + 1];
  size_t length = make_string(text);
  answer[kRoom] = 99;
  offramp::Port port(kReverse);
  port.send([](uint64_t *slot) { slot[7] = id(); });
  port.send_bytes(text, length);
  bool right = port.recv_bytes(answer, kRoom) == length && answer[kRoom] == 99;
  port.recv([&](const uint64_t *slot) { right &= slot[7] == 2 * id(); });
  for (size_t i = 0; i < length && i < kRoom; i++) right &= answer[i] == text[length - 1 - i];
  if (!right) atomicAdd(&wrong, 1);
}

__global__ void ports() { threadIdx.x % 32 % 3 ? exchange<300>() : exchange<100>(); }

__global__ void misbehave() { wrong = offramp::call<cudaError_t>(kMisbehave); }

static int finish() { return cudaDeviceSynchronize() ? -1 : wrong; }

int main() {
  offramp::register_call(kMix, mix);
  offramp::register_call(kAdd, +[](int x) { posted++, sum += x; });
  offrampRegisterCall(kHash, hash, OFFRAMP_ANY_SIZE, nullptr);
  offrampRegisterPort(kReverse, reverse, nullptr);
  offramp::register_call(kMisbehave, +[] { return cudaDeviceSynchronize(); });

  typed<<<40, 100>>>();
  printf("typed %d wrong\n", finish());
  post<<<4, 1024>>>();
  finish();
  printf("posted %ld, sum %ld\n", posted, sum);
  bytes<<<200, 64>>>();
  printf("bytes %d wrong\n", finish());
  ports<<<20, 256>>>();
  printf("port %d wrong, masks", finish());
  for (uint32_t mask : masks) printf(" %#x", mask);
  misbehave<<<1, 1>>>();
  printf("\nfrom a handler: %s\n", cudaGetErrorName(cudaError_t(finish())));
  printf("again: %s, ", cudaGetErrorName(offramp::register_call(kMix, mix)));
  printf("reserved: %s\n", cudaGetErrorName(offramp::register_call(0x63000100, mix)));
}
