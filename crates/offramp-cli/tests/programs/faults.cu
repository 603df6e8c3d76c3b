// `faults NAME bad` commits a fault that involves the host, and `faults NAME` is its correct twin.
// Like many programs, it ignores every error.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void add(int *data, int count) {
    if (threadIdx.x < count) data[threadIdx.x] += 1;
}

__global__ void race(int *data, int bad) {
    __shared__ int box;
    if (bad || threadIdx.x == 0) box = threadIdx.x;
    __syncthreads();
    data[threadIdx.x] = box;
}

__global__ void leave() { exit(0); }
__global__ void give_up(int bad) { if (bad) __trap(); }
__global__ void await(volatile int *flag) { while (!*flag) {} }

int main(int count, char **arguments) {
    auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
    int bad = count > 2, host[32] = {}, *data, *other = nullptr;
    cudaMalloc(&data, sizeof host);
    cudaMemset(data, 0, sizeof host);
    if (is("dereference")) {
        if (bad) host[0] = data[3];
        cudaMallocManaged(&other, 4);
        *other = host[0];
    } else if (is("repeats")) {
        for (int i = 0; i < 100; i++) race<<<2, 32>>>(data, bad);
    } else if (is("status")) {
        race<<<1, 32>>>(data, bad);
        cudaFree(data);
        return 7;
    } else if (is("exit")) {
        race<<<1, 32>>>(data, bad);
        leave<<<1, 1>>>();
    } else if (is("trap")) {
        give_up<<<1, 1>>>(bad);
    } else if (is("leak")) {
        if (bad) data = nullptr;
    } else if (is("pool-bounds") || is("pool-free")) {
        cudaMallocAsync(&other, 31 * sizeof(int), 0);
        cudaMemsetAsync(other, 0, 31 * sizeof(int));
        add<<<1, 32>>>(other, 31 + (bad && is("pool-bounds")));
        cudaFreeAsync(other, 0);
        add<<<1, 32>>>(other, bad && is("pool-free"));
        other = nullptr;
    } else if (is("registered")) {
        cudaHostRegister(host, sizeof host, 0);
        if (bad) cudaHostUnregister(host);
        add<<<1, 32>>>(host, 32);
    } else if (is("copy-through")) {
        cudaMalloc(&other, 2 * sizeof host);
        cudaMemcpy(other, host, sizeof host - 4 * bad, cudaMemcpyHostToDevice);
        cudaMemcpy(other + 32, other, sizeof host, cudaMemcpyDeviceToDevice);
        add<<<1, 32>>>(other + 32, 32);
    } else if (is("copy-back")) {
        cudaMalloc(&other, sizeof host);
        if (!bad) cudaMemset(other + 5, 0, 4);
        cudaMemcpy(host, other, sizeof host, cudaMemcpyDeviceToHost);
    } else if (is("copy-past")) {
        cudaMemcpy(data + bad, host, sizeof host, cudaMemcpyHostToDevice);
    } else if (is("double-free")) {
        if (bad) cudaFree(data);
    } else if (is("await")) {
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        await<<<3, 32, 0, stream>>>(data);
        if (!bad) add<<<1, 32>>>(data, 1);
    }
    cudaDeviceSynchronize();
    cudaFree(data);
    cudaFree(other);
    printf("done");
}
