// Textures in three dimensions, layered, mipmapped and as cubes; gathering; and what is refused.
// run: --extended-lambda
#include <vector>

#include "../runtime/check.h"

template <class Read> __global__ void apply(float *out, Read read) { *out = read(); }
template <class Read> float on_device(Read read) {
  static float *out;
  if (!out) CHECK(cudaMalloc(&out, sizeof *out));
  apply<<<1, 1>>>(out, read);
  return fetch(out);
}
#define SAMPLE(...) on_device([=] __device__() -> float { return __VA_ARGS__; })

const cudaChannelFormatDesc FLOATS = cudaCreateChannelDesc<float>();

// The texel (x, y, z) holds base + x + 10 y + 100 z.
void fill(cudaArray_t array, cudaExtent size, float base = 0) {
  std::vector<float> texels;
  size.height += !size.height, size.depth += !size.depth;
  for (size_t z = 0; z < size.depth; z++)
    for (size_t y = 0; y < size.height; y++)
      for (size_t x = 0; x < size.width; x++) texels.push_back(base + x + 10 * y + 100 * z);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), size.width * sizeof(float), size.width, size.height);
  copy.dstArray = array, copy.extent = size, copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

cudaTextureObject_t texture_of(cudaExtent size, unsigned flags, cudaTextureFilterMode filter) {
  cudaResourceDesc resource = {};
  CHECK(cudaMalloc3DArray(&resource.res.array.array, &FLOATS, size, flags));
  fill(resource.res.array.array, size);
  cudaTextureDesc how = {};
  for (auto &mode : how.addressMode) mode = cudaAddressModeClamp;
  how.filterMode = filter, how.normalizedCoords = (flags & cudaArrayCubemap) != 0;
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  return texture;
}

void mipmaps() {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  auto &levels = resource.res.mipmap.mipmap;
  CHECK(cudaMallocMipmappedArray(&levels, &FLOATS, make_cudaExtent(8, 8, 0), 4));
  cudaArray_t array;
  for (int level = 0; level < 4; level++) {
    CHECK(cudaGetMipmappedArrayLevel(&array, levels, level));
    fill(array, make_cudaExtent(8 >> level, 8 >> level, 0), 1000 * level);
  }
  EXPECT(cudaGetMipmappedArrayLevel(&array, levels, 4), cudaErrorInvalidValue);
  cudaTextureDesc how = {};
  how.normalizedCoords = 1, how.mipmapFilterMode = cudaFilterModeLinear, how.maxMipmapLevelClamp = 3;
  cudaTextureObject_t t;
  CHECK(cudaCreateTextureObject(&t, &resource, &how, nullptr));
  ENSURE(SAMPLE(tex2DLod<float>(t, 0.8f, 0.3f, 0)) == 26);
  ENSURE(SAMPLE(tex2DLod<float>(t, 0.8f, 0.3f, 1)) == 1013);
  ENSURE(SAMPLE(tex2DLod<float>(t, 0.8f, 0.3f, 1.5f)) == (1013 + 2001) / 2);
  ENSURE(SAMPLE(tex2DLod<float>(t, 0.8f, 0.3f, 9)) == 3000);
  ENSURE(SAMPLE(tex2DGrad<float>(t, 0.8f, 0.3f, make_float2(0.5f, 0), make_float2(0, 0.5f))) == 2001);
  CHECK(cudaDestroyTextureObject(t));
  CHECK(cudaFreeMipmappedArray(levels));
}

void refusals() {
  cudaArray_t array;
  const cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned}, ints = cudaCreateChannelDesc<int>();
  EXPECT(cudaMallocArray(&array, &three, 4, 4), cudaErrorInvalidChannelDescriptor);
  EXPECT(cudaMallocArray(&array, &FLOATS, 1 << 20, 4), cudaErrorInvalidValue);
  EXPECT(cudaMalloc3DArray(&array, &FLOATS, make_cudaExtent(4, 4, 5), cudaArrayCubemap), cudaErrorInvalidValue);
  CHECK(cudaMallocArray(&array, &ints, 4, 4));
  int texels[17] = {};
  EXPECT(cudaMemcpy2DToArray(array, 4, 0, texels, 16, 16, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  cudaResourceDesc resource = {};
  resource.res.array.array = array;
  cudaTextureDesc how = {};
  how.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture;
  EXPECT(cudaCreateTextureObject(&texture, &resource, &how, nullptr), cudaErrorInvalidFilterSetting);
  EXPECT(cudaCreateTextureObject(&texture, nullptr, &how, nullptr), cudaErrorInvalidValue);
  CHECK(cudaFreeArray(array));
  how.filterMode = cudaFilterModePoint;
  ENSURE(cudaCreateTextureObject(&texture, &resource, &how, nullptr) != cudaSuccess);
  ENSURE(cudaFreeArray(array) != cudaSuccess);
  ENSURE(cudaDestroyTextureObject(12345) != cudaSuccess);
}

int main() {
  auto t = texture_of(make_cudaExtent(4, 3, 5), 0, cudaFilterModeLinear);
  ENSURE(SAMPLE(tex3D<float>(t, 1.75f, 1, 3.25f)) == 1.25f + 5 + 275);
  ENSURE(SAMPLE(tex3D<float>(t, -3, 9, 9)) == 420);

  t = texture_of(make_cudaExtent(4, 3, 5), cudaArrayLayered, cudaFilterModeLinear);
  ENSURE(SAMPLE(tex2DLayered<float>(t, 2, 2.5f, 3)) == 321.5f);
  t = texture_of(make_cudaExtent(4, 0, 5), cudaArrayLayered, cudaFilterModePoint);
  ENSURE(SAMPLE(tex1DLayered<float>(t, 2.9f, 4)) == 402);

  // The faces are +x, -x, +y, -y, +z and -z.
  t = texture_of(make_cudaExtent(4, 4, 6), cudaArrayCubemap, cudaFilterModePoint);
  ENSURE(SAMPLE(texCubemap<float>(t, 1, 0.9f, -0.2f)) == 2);
  ENSURE(SAMPLE(texCubemap<float>(t, 0.9f, -1, 0.2f)) == 313);
  ENSURE(SAMPLE(texCubemap<float>(t, 0.9f, -0.2f, -1)) == 520);
  t = texture_of(make_cudaExtent(4, 4, 12), cudaArrayCubemap | cudaArrayLayered, cudaFilterModePoint);
  ENSURE(SAMPLE(texCubemapLayered<float>(t, -1, 0.9f, -0.2f, 1)) == 701);

  t = texture_of(make_cudaExtent(4, 4, 0), cudaArrayTextureGather, cudaFilterModePoint);
  ENSURE(SAMPLE(tex2Dgather<float4>(t, 2, 1).x) == 11 && SAMPLE(tex2Dgather<float4>(t, 2, 1).y) == 12);
  ENSURE(SAMPLE(tex2Dgather<float4>(t, 2, 1).z) == 2 && SAMPLE(tex2Dgather<float4>(t, 2, 1).w) == 1);

  mipmaps();
  refusals();
}
