// What gdb prints of this is in cli/debugging.rs, which stops at the lines that end in a name.
struct Base { short tag; };
struct Node : Base {
  float weights[2];
  Node *next;
  unsigned small : 3;
};
enum class Mode { slow, fast = 5 };
typedef int Count;

__constant__ float factor = 2.5f;

__device__ int twice(const int &value) {
  int result = 2 * value;  // callee
  return result;
}

__device__ __forceinline__ int negate(int número) {
  return -número;  // inlined
}

__global__ void fill(int *out, Node node, Mode mode, Count count) {
  __shared__ int tile[2][4];
  extern __shared__ float extra[];
  int index = threadIdx.y * blockDim.x + threadIdx.x;
  int *row = tile[threadIdx.y], *none = nullptr;
  row[threadIdx.x] = index + 10 * blockIdx.x;
  extra[index] = factor * index;
  __syncthreads();  // barrier
  int sum = twice(index);
  for (int i = 0; i < count; i++)
    sum += row[i];  // first
  for (float i = 7; i < 8; i++)
    sum += negate(i);  // second
  out[blockIdx.x * 8 + index] = sum;
  __syncthreads();  // end
}

int main() {
  int *device, host[16];
  cudaMalloc(&device, sizeof host);
  fill<<<2, dim3(4, 2), 32>>>(device, Node{{3}, {0.5f, 1.5f}, nullptr, 6}, Mode::fast, 2);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("results %d %d\n", host[13], host[15]);
}
