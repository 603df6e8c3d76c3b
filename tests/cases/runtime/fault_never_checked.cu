// A program that never synchronises or checks still has its kernel's fault reported.
// stderr: offramp: error:
// stderr: careless

__global__ void careless(int *where) { *where = 1; }

int main() { careless<<<1, 1>>>(nullptr); }
