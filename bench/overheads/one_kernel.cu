// Launches one small kernel. Given an argument, it then sleeps for a second, and prints the
// processor time of that second in milliseconds and its peak resident memory in kilobytes.
#include <unistd.h>

#include <cstdio>
#include <ctime>

__global__ void count(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }

int main(int argc, char**) {
    int *device, host[1024];
    cudaMalloc(&device, sizeof host);
    count<<<4, 256>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    if (cudaGetLastError() || host[1023] != 255) return 1;
    if (argc == 1) return 0;

    const clock_t before = clock();
    sleep(1);
    const double busy_ms = 1e3 * (clock() - before) / CLOCKS_PER_SEC;
    long peak_kb = 0;
    char line[256];
    FILE* status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak_kb);
    printf("%f %ld\n", busy_ms, peak_kb);
    return peak_kb == 0;
}
