"""CUDA operators that users build, by setup.py and by load_inline."""

import copy
import shutil
import subprocess
import sys
from pathlib import Path

import torch
from torch import nn
from torch.testing import assert_close
from torch.utils.cpp_extension import load_inline


class Swish(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        value, context.slope = torch.ops.swish.swish(x)
        return value

    @staticmethod
    def backward(context, grad):
        return grad * context.slope


def train(layers, activation, x, labels):
    optimiser, losses = torch.optim.AdamW(layers.parameters(), 0.02), []
    for _ in range(30):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(layers[1](activation(layers[0](x))), labels)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def test_a_model_trains_with_an_operator_from_setup_py(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("extension"), tmp_path / "extension")
    subprocess.run([sys.executable, "setup.py", "build_ext", "--inplace"], cwd=folder, check=True)
    torch.ops.load_library(next(folder.glob("swish*.so")))
    count = torch.cuda.get_device_properties(0).multi_processor_count
    assert torch.ops.swish.multiprocessors() == [count] * 3

    torch.manual_seed(0)
    layers = nn.ModuleList([nn.Linear(8, 32), nn.Linear(32, 3)])
    x, labels = torch.randn(64, 8), torch.randint(3, (64,))
    losses = train(copy.deepcopy(layers).cuda(), Swish.apply, x.cuda(), labels.cuda())
    assert losses[-1] < 0.7 * losses[0]
    assert_close(losses, train(layers, nn.functional.silu, x, labels), rtol=1e-3, atol=0)


ROW_SUMS = """
__global__ void sum_rows(const float *x, float *sums) {
  float sum = x[blockIdx.x * 32 + threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

torch::Tensor row_sums(torch::Tensor x) {
  auto sums = torch::empty({x.size(0)}, x.options());
  sum_rows<<<x.size(0), 32>>>(x.data_ptr<float>(), sums.data_ptr<float>());
  return sums;
}
"""


def test_load_inline():
    declaration = "torch::Tensor row_sums(torch::Tensor x);"
    module = load_inline("row_sums", declaration, ROW_SUMS, functions=["row_sums"])
    x = torch.randn(10, 32)
    assert_close(module.row_sums(x.cuda()).cpu(), x.sum(1))
