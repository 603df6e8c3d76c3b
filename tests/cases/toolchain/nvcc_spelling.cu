// nvcc takes a register's name with one percent sign, and an unroll that no loop follows.
// stdout: lane 5, sum 12

__managed__ int lane, sum;

__global__ void read_lane() {
  if (threadIdx.x != 5) return;
#pragma unroll
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm volatile("{ .reg .u32 %r1; mov.u32 %r1, %%laneid;"
               "add.u32 %0, %r1, %1; }" : "=r"(sum) : "r"(7));
}

int main() {
  read_lane<<<1, 32>>>();
  cudaDeviceSynchronize();
  printf("lane %d, sum %d\n", lane, sum);
}
