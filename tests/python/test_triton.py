"""Triton's compiled kernels, against PyTorch's CPU device."""

import pytest
import torch
import triton
import triton.language as tl
from torch.testing import assert_close
from triton.language.extra.cuda import libdevice


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.program_id(0) * columns + at
    values = tl.load(x + row, at < columns, -float("inf"))
    powers = tl.exp(values - tl.max(values))
    tl.store(out + row, powers / tl.sum(powers), at < columns)


def test_a_softmax_with_masks():
    x = torch.randn(37, 781)
    out = torch.empty_like(x, device="cuda")
    softmax[(37,)](x.cuda(), out, 781, 1024)
    assert_close(out.cpu(), x.softmax(1))


@triton.autotune([triton.Config({"TILE": 32}), triton.Config({"TILE": 64}, num_stages=3)], ["n"])
@triton.jit
def product(a, b, c, n, TILE: tl.constexpr):
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    sums = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, n, 32):
        inner = start + tl.arange(0, 32)
        sums += tl.dot(
            tl.load(a + rows * n + inner[None, :]), tl.load(b + inner[:, None] * n + columns)
        )
    tl.store(c + rows * n + columns, sums)


def test_an_autotuned_product_on_tensor_cores():
    a, b = torch.randn(2, 128, 128).half()
    c = torch.empty(128, 128, device="cuda")
    kernel = product[lambda it: (128 // it["TILE"],) * 2](a.cuda(), b.cuda(), c, 128)
    assert "mma.sync" in kernel.asm["ptx"] and "ldmatrix" in kernel.asm["ptx"]
    assert_close(c.cpu(), a.float() @ b.float(), rtol=1e-4, atol=1e-4)


NAMES = [
    "sin",
    "tan",
    "exp",
    "expm1",
    "log1p",
    "tanh",
    "asinh",
    "erf",
    "erfc",
    "erfinv",
    "lgamma",
    "rsqrt",
]


@triton.jit
def apply(x, out, function: tl.constexpr):
    at = tl.arange(0, 256)
    tl.store(out + at, getattr(libdevice, function)(tl.load(x + at)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_math_library_is_offramps_and_accurate(dtype):
    for name in NAMES:
        x = torch.linspace(0.01, 0.95, 256, dtype=dtype) * (1 if name == "erfinv" else 9)
        out = torch.empty_like(x, device="cuda")
        kernel = apply[(1,)](x.cuda(), out, name)
        assert "/offramp/" in dict(kernel.metadata.extern_libs)["libdevice"]
        error = torch.finfo(dtype).eps * 8
        wanted = getattr(torch, name)(x.double()).to(dtype)
        assert_close(out.cpu(), wanted, rtol=error, atol=error * (name == "lgamma"), msg=name)


@triton.jit
def residue(x):
    value = tl.load(x)
    tl.store(x, value * value - tl.load(x + 1))


@pytest.mark.parametrize(("fuses", "wanted"), [(True, 2.0**-24), (False, 0.0)])
def test_fusing_can_be_turned_off(fuses, wanted):
    x = torch.tensor([1 + 2.0**-12, 1 + 2.0**-11], device="cuda")
    residue[(1,)](x, enable_fp_fusion=fuses)
    assert x[0].item() == wanted


OVERRUN = """import torch, triton, triton.language as tl

@triton.jit
def double(x, out):
    at = tl.arange(0, 128)
    tl.store(out + at, tl.load(x + at) * 2)

x = torch.arange(128.0, device="cuda").flip(0) + 1
double[(1,)](x, torch.empty(SIZE, device="cuda"))
torch.cuda.synchronize()
"""


def test_the_checker_names_the_line_of_python(run):
    done = run(OVERRUN.replace("SIZE", "128"), "--check")
    assert done.returncode == 0, done.stderr
    done = run(OVERRUN.replace("SIZE", "100"), "--check")
    assert done.returncode != 0
    assert "out-of-bounds write" in done.stderr and "script.py:6" in done.stderr
