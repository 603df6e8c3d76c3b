// PTX for sm_60 keeps its `shfl` and `vote` without masks, even though printing links it with code for
// sm_70.
// run: -lcuda
// stdout: 5 ffff0000
#include <cuda.h>

#include <cstdio>

const char *kPtx = R"(
.version 6.5
.target sm_60
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.visible .entry old(.param .u64 out) {
  .reg .b32 lane, taken, votes;
  .reg .b64 to;
  .reg .pred is_low, is_last;
  ld.param.u64 to, [out];
  mov.u32 lane, %laneid;
  shfl.idx.b32 taken, lane, 5, 31;
  setp.lt.u32 is_low, lane, 16;
  @!is_low vote.ballot.b32 votes, !is_low;
  setp.eq.u32 is_last, lane, 31;
  @is_last st.v2.u32 [to], {taken, votes};
  ret;
})";

int main() {
  unsigned *out;
  CUmodule module;
  CUfunction kernel;
  void *arguments[] = {&out};
  cudaMallocManaged(&out, 8);
  if (cuModuleLoadData(&module, kPtx) || cuModuleGetFunction(&kernel, module, "old")) return 1;
  if (cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, arguments, 0) || cuCtxSynchronize()) return 1;
  printf("%u %x\n", out[0], out[1]);
}
