// A program with no device code sees the capability that it was built for, too.
// run: -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90
// env: OFFRAMP_DEVICE=cpu
// stdout: 7.5, 64 KiB
int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%d.%d, %zu KiB\n", device.major, device.minor, device.sharedMemPerBlockOptin >> 10);
}
