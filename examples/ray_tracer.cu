// A small ray tracer that draws in the terminal. It is ordinary CUDA, with nothing of offramp's:
//
//     offramp run examples/ray_tracer.cu

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (cudaError_t status = (call)) {                                         \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

constexpr int kWidth = 80, kHeight = 44, kSamples = 1024, kBounces = 5, kSpheres = 4;

struct Sphere {
  float3 centre;
  float radius;
  float3 colour;
  float shine;
};

__constant__ Sphere scene[kSpheres];
__managed__ unsigned long long rays_traced;

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 unit(float3 a) { return a * rsqrtf(dot(a, a)); }

// The nearest sphere along a ray and the distance to it, or -1.
__device__ int nearest(float3 from, float3 direction, float& distance) {
  int hit = -1;
  distance = INFINITY;
  for (int i = 0; i < kSpheres; i++) {
    float3 offset = scene[i].centre - from;
    float along = dot(offset, direction);
    float inside = along * along - dot(offset, offset) + scene[i].radius * scene[i].radius;
    float t = along - sqrtf(fmaxf(inside, 0));
    if (inside > 0 && t > 0.01f && t < distance) hit = i, distance = t;
  }
  return hit;
}

__device__ float3 trace(float3 from, float3 direction, unsigned& rays) {
  const float3 sun = unit({-0.6f, 0.8f, -0.5f});
  float3 colour = {0, 0, 0};
  float weight = 1, distance;
  for (int bounce = 0; bounce < kBounces; bounce++) {
    rays++;
    int hit = nearest(from, direction, distance);
    if (hit < 0) return colour + float3{0.10f, 0.20f, 0.45f} * (weight * (0.6f - direction.y / 2));

    const Sphere& sphere = scene[hit];
    from = from + direction * distance;
    float3 normal = unit(from - sphere.centre);
    rays++;
    float light = nearest(from, sun, distance) < 0 ? fmaxf(dot(normal, sun), 0) : 0;
    bool dark_tile = hit == 0 && (int(floorf(from.x)) + int(floorf(from.z))) % 2 != 0;
    float brightness = (0.1f + light) * (dark_tile ? 0.2f : 1);
    colour = colour + sphere.colour * (weight * (1 - sphere.shine) * brightness);
    weight *= sphere.shine;
    direction = direction - normal * (2 * dot(direction, normal));
  }
  return colour;
}

template <typename T>
__device__ T warp_sum(T value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  return value;
}

// A warp draws each pixel, and its lanes share the samples.
__global__ void render(float3* picture) {
  int x = blockIdx.x * blockDim.y + threadIdx.y, y = blockIdx.y;
  float3 sum = {0, 0, 0};
  unsigned rays = 0;
  for (int row = 0; row < kSamples / 32; row++) {
    float u = x + threadIdx.x / 32.0f - kWidth / 2, v = y + row * 32.0f / kSamples - kHeight / 2;
    sum = sum + trace({0, 1.3f, -4.5f}, unit({u, -v - 6, 1.25f * kHeight}), rays);
  }
  sum = {warp_sum(sum.x), warp_sum(sum.y), warp_sum(sum.z)};
  rays = warp_sum(rays);
  if (threadIdx.x == 0) {
    picture[y * kWidth + x] = sum * (1.0f / kSamples);
    atomicAdd(&rays_traced, (unsigned long long)rays);
  }
}

// Each character stands for two pixels, one above the other.
void print(const std::vector<float3>& picture) {
  auto level = [](float light) { return int(255 * sqrtf(fminf(light, 1))); };
  bool in_colour = isatty(STDOUT_FILENO);
  for (int y = 0; y < kHeight; y += 2) {
    for (int x = 0; x < kWidth; x++) {
      float3 top = picture[y * kWidth + x], low = picture[(y + 1) * kWidth + x];
      if (in_colour) {
        printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm\u2580", level(top.x), level(top.y), level(top.z),
               level(low.x), level(low.y), level(low.z));
      } else {
        putchar("   .:-=+*#%@"[level((top.x + top.y + low.x + low.y) / 4) * 11 / 255]);
      }
    }
    puts(in_colour ? "\033[0m" : "");
  }
}

int main() {
  const Sphere spheres[kSpheres] = {
      {{0, -200, 0}, 200, {0.9f, 0.9f, 0.8f}, 0.15f},  // the ground
      {{0, 1.1f, 0.8f}, 1.1f, {1, 1, 1}, 0.75f},
      {{-1.9f, 0.7f, -0.2f}, 0.7f, {1, 0.15f, 0.1f}, 0.2f},
      {{1.7f, 0.55f, -0.6f}, 0.55f, {1, 0.75f, 0.1f}, 0.3f},
  };
  CHECK(cudaMemcpyToSymbol(scene, spheres, sizeof spheres));

  std::vector<float3> picture(kWidth * kHeight);
  size_t bytes = picture.size() * sizeof(float3);
  float3* on_device;
  CHECK(cudaMalloc(&on_device, bytes));
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));

  // The first launch may have to compile the kernel, so the second is the one to time.
  for (int launch = 0; launch < 2; launch++) {
    rays_traced = 0;
    CHECK(cudaEventRecord(start));
    render<<<dim3(kWidth / 4, kHeight), dim3(32, 4)>>>(on_device);
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(stop));
    CHECK(cudaDeviceSynchronize());
  }
  CHECK(cudaMemcpy(picture.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(on_device));
  print(picture);

  float milliseconds;
  cudaDeviceProp device;
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(cudaGetDeviceProperties(&device, 0));
  printf("%llu rays in %.0f ms on %s\n", rays_traced, milliseconds, device.name);
}
