// Half-precision matrix products by wmma and by mma.sync, against the C++ baseline of sgemm_tiled.
#include <mma.h>

#include <vector>

#include "../sgemm_native.h"
#include "timing.h"

using namespace nvcuda::wmma;

constexpr int N = 960, TILE = 64, DEPTH = 32, PITCH = DEPTH + 8;

// In all three, B lies in columns. Here a warp makes one tile, straight from global memory.
__global__ void simple(const half* a, const half* b, float* c) {
    const int row = (blockIdx.y * 2 + threadIdx.x / 64) * 16, column = (blockIdx.x * 2 + threadIdx.x / 32 % 2) * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < N; k += 16) {
        load_matrix_sync(left, a + row * N + k, N);
        load_matrix_sync(right, b + column * N + k, N);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * N + column, sum, N, mem_row_major);
}

__device__ void stage(half (*to)[PITCH], const half* from) {
    for (int piece = threadIdx.x; piece < TILE * DEPTH / 8; piece += 128) {
        const int line = piece / (DEPTH / 8), k = piece % (DEPTH / 8) * 8;
        *reinterpret_cast<int4*>(&to[line][k]) = *reinterpret_cast<const int4*>(from + line * N + k);
    }
}

// Four warps make 32 x 32 each, through shared memory.
__global__ void tiled(const half* a, const half* b, float* c) {
    __shared__ __align__(32) half a_tile[TILE][PITCH], b_tile[TILE][PITCH];
    const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
    fragment<accumulator, 16, 16, 16, float> sum[2][2];
    for (int i = 0; i < 4; ++i) fill_fragment(sum[i / 2][i % 2], 0.0f);
    for (int base = 0; base < N; base += DEPTH) {
        stage(a_tile, a + blockIdx.y * TILE * N + base);
        stage(b_tile, b + blockIdx.x * TILE * N + base);
        __syncthreads();
        for (int k = 0; k < DEPTH; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
            fragment<matrix_b, 16, 16, 16, half, col_major> right[2];
            for (int i = 0; i < 2; ++i) {
                load_matrix_sync(left[i], &a_tile[row + 16 * i][k], PITCH);
                load_matrix_sync(right[i], &b_tile[column + 16 * i][k], PITCH);
            }
            for (int i = 0; i < 4; ++i) mma_sync(sum[i / 2][i % 2], left[i / 2], right[i % 2], sum[i / 2][i % 2]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * TILE + row) * N + blockIdx.x * TILE + column;
    for (int i = 0; i < 4; ++i) store_matrix_sync(c + i / 2 * 16 * N + i % 2 * 16, sum[i / 2][i % 2], N, mem_row_major);
}

__device__ void load_four(unsigned (&words)[4], const half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
}

// The same with ldmatrix and mma.sync.
__global__ void in_ptx(const half* a, const half* b, float* c) {
    __shared__ __align__(32) half a_tile[TILE][PITCH], b_tile[TILE][PITCH];
    const int lane = threadIdx.x % 32, row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
    float sum[2][4][4] = {};
    for (int base = 0; base < N; base += DEPTH) {
        stage(a_tile, a + blockIdx.y * TILE * N + base);
        stage(b_tile, b + blockIdx.x * TILE * N + base);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            unsigned left[2][4], right[2][4];
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                load_four(left[i], &a_tile[row + 16 * i + lane % 16][k + lane / 16 * 8]);
                load_four(right[i], &b_tile[column + 16 * i + lane / 16 * 8 + lane % 8][k + lane / 8 % 2 * 8]);
            }
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                float* d = sum[i / 4][i % 4];
                const unsigned *x = left[i / 4], *y = right[i % 4 / 2] + i % 2 * 2;
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                    : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                    : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
            }
        }
        __syncthreads();
    }
    c += (blockIdx.y * TILE + row + lane / 4) * N + blockIdx.x * TILE + column + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        const float* d = sum[i / 8][i / 2 % 4] + i % 2 * 2;
        *reinterpret_cast<float2*>(c + (i / 8 * 16 + i % 2 * 8) * N + i / 2 % 4 * 8) = make_float2(d[0], d[1]);
    }
}

int main() {
    // Small whole numbers, so that the sums are exact in any order.
    std::vector<float> a(N * N), b(N * N), wanted(N * N), got(N * N);
    std::vector<half> halves(2 * N * N);
    for (int i = 0; i < N * N; ++i) {
        halves[i] = a[i] = rand() % 9 - 4;
        halves[N * N + i % N * N + i / N] = b[i] = rand() % 9 - 4;
    }
    half* factors;
    float* product;
    cudaMalloc(&factors, 2 * N * N * sizeof(half));
    cudaMalloc(&product, N * N * sizeof(float));
    cudaMemcpy(factors, halves.data(), 2 * N * N * sizeof(half), cudaMemcpyHostToDevice);
    const double native = best_time(60, [&] { sgemm_native(N, a.data(), b.data(), wanted.data()); });
    const auto measure = [&](const char* name, auto kernel, int tile) {
        cudaMemset(product, 0, N * N * sizeof(float));
        const double time = best_time(60, [&] { kernel<<<dim3(N / tile, N / tile), 128>>>(factors, factors + N * N, product); });
        cudaMemcpy(got.data(), product, N * N * sizeof(float), cudaMemcpyDeviceToHost);
        report(name, "SGEMM with OpenMP", time, native, got == wanted);
    };
    measure("`wmma`, from global memory", simple, 32);
    measure("`wmma`, through shared memory", tiled, TILE);
    measure("`ldmatrix` and `mma.sync`", in_ptx, TILE);
}
