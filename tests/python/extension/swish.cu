// x * sigmoid(x) and its derivative, as an operator of PyTorch.
#include <ATen/Dispatch.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

template <class T> __global__ void swish_kernel(const T *x, T *value, T *slope, int64_t count) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    float input = x[i], gate = 1 / (1 + expf(-input));
    value[i] = input * gate;
    slope[i] = gate * (1 + input * (1 - gate));
  }
}

std::tuple<at::Tensor, at::Tensor> swish(const at::Tensor &x) {
  c10::cuda::CUDAGuard guard(x.device());
  auto value = at::empty_like(x), slope = at::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "swish", [&] {
    swish_kernel<<<4, 128, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), value.data_ptr<scalar_t>(), slope.data_ptr<scalar_t>(), x.numel());
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return {value, slope};
}

// What PyTorch, the runtime's structure and the runtime's attribute each say of the device.
std::vector<int64_t> multiprocessors() {
  cudaDeviceProp own;
  int attribute;
  C10_CUDA_CHECK(cudaGetDeviceProperties(&own, 0));
  C10_CUDA_CHECK(cudaDeviceGetAttribute(&attribute, cudaDevAttrMultiProcessorCount, 0));
  return {at::cuda::getCurrentDeviceProperties()->multiProcessorCount, own.multiProcessorCount, attribute};
}

TORCH_LIBRARY(swish, library) {
  library.def("swish", swish);
  library.def("multiprocessors", multiprocessors);
}
