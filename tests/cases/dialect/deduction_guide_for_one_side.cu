// A deduction guide may be marked for the host alone, as CCCL 3 does.
// stdout: 8
template <class T> struct Box {
  __host__ __device__ Box(int) {}
  T value;
};
__host__ Box(int) -> Box<double>;

int main() { printf("%zu\n", sizeof(Box(1))); }
