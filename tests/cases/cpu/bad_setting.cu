// A setting with a bad value is explained, and the device is not opened without it.
// env: OFFRAMP_DEVICE=cpu OFFRAMP_CPU=z80
// stderr: OFFRAMP_CPU is `z80`, but it must be one of `native`
// exit: nonzero

int main() {
  void *memory;
  return cudaMalloc(&memory, 1) != cudaSuccess;
}
