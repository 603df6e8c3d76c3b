// The texture and surface references of CUDA 11 and before: bound to memory, to rows and to arrays, and bound again.
#include "../runtime/check.h"

texture<float4> line;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> picture;
texture<float, cudaTextureType2D, cudaReadModeElementType> table;
surface<void, 2> canvas;

__global__ void paint() { surf2Dwrite(float(threadIdx.x + 10 * threadIdx.y), canvas, 4 * threadIdx.x, threadIdx.y); }

__global__ void read(float *out) {
  out[0] = tex1Dfetch(line, 1).z;
  out[1] = tex2D(picture, 2, 1);
  out[2] = tex2D(table, 0.5f, 1.125f);
}

int main() {
  float *numbers, *out;
  unsigned char *bytes;
  CHECK(cudaMallocManaged(&numbers, 1024));
  CHECK(cudaMallocManaged(&bytes, 1024));
  CHECK(cudaMallocManaged(&out, 12));
  for (int i = 0; i < 256; i++) numbers[i] = i;
  bytes[512 + 2] = 51;

  cudaArray *array;
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  CHECK(cudaMallocArray(&array, &floats, 4, 4, cudaArraySurfaceLoadStore));
  CHECK(cudaBindSurfaceToArray(canvas, array));
  paint<<<1, dim3(4, 4)>>>();
  table.filterMode = cudaFilterModeLinear, table.normalized = true;
  table.addressMode[0] = table.addressMode[1] = cudaAddressModeWrap;
  CHECK(cudaBindTextureToArray(table, array, floats));
  CHECK(cudaBindTexture(nullptr, line, numbers, 64));
  CHECK(cudaBindTexture2D(nullptr, picture, bytes, 4, 2, 512));
  read<<<1, 1>>>(out);
  CHECK(cudaDeviceSynchronize());
  ENSURE(out[0] == 6 && fabsf(out[1] - 0.2f) < 1e-6f && out[2] == 1.5f);

  CHECK(cudaUnbindTexture(line));
  CHECK(cudaBindTexture(nullptr, &line, numbers + 128, &line.channelDesc, 64));
  read<<<1, 1>>>(out);
  CHECK(cudaDeviceSynchronize());
  ENSURE(out[0] == 134);
}
