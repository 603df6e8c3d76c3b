"""PyTorch's CUDA device, against its CPU device."""

import copy
import shutil
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close


def test_tensors_are_in_the_devices_memory():
    assert torch.cuda.is_available()
    properties = torch.cuda.get_device_properties(0)
    assert (
        properties.major,
        properties.warp_size,
        properties.max_threads_per_multi_processor % 512,
    ) == (8, 32, 0)
    before = torch.cuda.memory_allocated()
    x = torch.arange(1024.0).cuda()
    assert torch.cuda.memory_allocated() == before + 4096
    assert (x * 2).sum().item() == 1023 * 1024


class Attention(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.mix, self.options = nn.Linear(16, 48), options

    def forward(self, x):
        parts = self.mix(x).unflatten(2, (3, 2, 8)).permute(2, 0, 3, 1, 4)
        return F.scaled_dot_product_attention(*parts, **self.options)


def convolutions():
    layers = nn.Conv1d(5, 10, 3, groups=5), nn.BatchNorm1d(10), nn.ReLU(), nn.MaxPool1d(2)
    return nn.Sequential(*layers, nn.ConvTranspose1d(10, 4, 2))


MODELS = {
    "convolutions": convolutions,
    "attention": lambda: Attention(is_causal=True),
    "transformer": lambda: nn.TransformerEncoderLayer(16, 2, 32, 0.0, batch_first=True),
    "lstm": lambda: nn.LSTM(16, 8, 2),
    "gru": lambda: nn.GRU(16, 8, bidirectional=True),
    "rms_norm": lambda: nn.RMSNorm(16),
}


def train(model, x, **options):
    optimiser, losses = torch.optim.SGD(model.parameters(), 0.1, 0.9, **options), []
    for _ in range(4):
        optimiser.zero_grad()
        output = model(x)
        loss = (output[0] if isinstance(output, tuple) else output).sin().mean()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses, [it.cpu() for it in model.parameters()]


@pytest.mark.parametrize("name", MODELS)
def test_training_follows_the_cpu(name):
    model, x = MODELS[name](), torch.randn(3, 5, 16)
    on_device = train(copy.deepcopy(model).cuda(), x.cuda(), fused=name == "transformer" or None)
    assert_close(on_device, train(model, x), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_and_the_gradient_scaler(dtype):
    model, x = nn.Linear(16, 8).cuda(), torch.randn(4, 16, device="cuda")
    optimiser, scaler = torch.optim.AdamW(model.parameters()), torch.GradScaler(init_scale=16)
    wanted = torch.autograd.grad(model(x).log_softmax(1)[:, 0].sum(), model.weight)[0]
    with torch.autocast("cuda", dtype):
        assert model(x).dtype == dtype and model(x).softmax(1).dtype == torch.float32
        loss = model(x).log_softmax(1)[:, 0].sum()
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    assert_close(model.weight.grad, wanted, rtol=0.05, atol=0.05)


def test_random_numbers_follow_the_cuda_generator_alone():
    def draw():
        ones = torch.ones(4000, device="cuda")
        return torch.stack([torch.randn(4000, device="cuda"), F.dropout(ones, 0.25)])

    on_cpu = torch.get_rng_state()
    torch.cuda.manual_seed(7)
    first, state, second = draw(), torch.cuda.get_rng_state(), draw()
    assert torch.equal(torch.get_rng_state(), on_cpu)
    assert (first[0] != second[0]).all()
    assert_close(first.mean(1).cpu(), torch.tensor([0.0, 1.0]), rtol=0, atol=0.06)
    torch.cuda.set_rng_state(state)
    assert torch.equal(draw(), second)
    torch.cuda.manual_seed(7)
    assert torch.equal(draw(), first)


@triton.jit
def count_slowly(x, steps):
    for _ in range(steps):
        tl.atomic_add(x, 1)


def test_operators_are_in_stream_order():
    side, x = torch.cuda.Stream(), torch.zeros(1, dtype=torch.int32, device="cuda")
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    with torch.cuda.stream(side):
        start.record()
        count_slowly[(1,)](x, 100_000)
        doubled = x * 2
        count_slowly[(1,)](x, 100_000)
        end.record()
    torch.cuda.current_stream().wait_event(end)
    assert (x + doubled).item() == 400_000
    assert start.elapsed_time(end) > 0


def test_results_go_into_out_arguments_and_nowhere_else():
    memory = torch.zeros(8, device="cuda")
    torch.add(torch.ones(2, device="cuda"), 1, out=memory[2:4])
    assert memory.tolist() == [0, 0, 2, 2, 0, 0, 0, 0]
    for size in (0, 1, 5):
        out = torch.empty(size, 1, dtype=torch.int64, device="cuda")
        assert torch.nonzero(memory, out=out) is out and out.tolist() == [[2], [3]]
    z = torch.tensor([[1 + 2j]], device="cuda")
    assert (z.conj() @ z).item() == 5 and z.conj().imag.cpu().item() == -2


def test_what_a_card_refuses_is_refused():
    x = torch.ones(4, device="cuda")
    for mistake in (
        lambda: x + torch.ones(4),
        lambda: torch.ones(4).add_(x),
        lambda: x @ torch.ones(4),
    ):
        with pytest.raises(RuntimeError, match="same device"):
            mistake()
    with pytest.raises(RuntimeError, match="single memory location"):
        x[1:].add_(x[:-1])
    with pytest.raises(TypeError, match=r"Use Tensor\.cpu"):
        x.numpy()
    assert (x * torch.tensor(2))[torch.tensor([0, 1])].tolist() == [2, 2]


def test_an_operator_that_cannot_be_served_is_named():
    with pytest.raises(NotImplementedError, match="aten::batch_norm_stats"):
        torch.batch_norm_stats(torch.ones(2, 2, device="cuda"), 1e-5)


def test_compile_makes_triton_kernels():
    from torch._inductor.utils import run_and_get_code

    model = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.LayerNorm(32), nn.Linear(32, 4))
    x = torch.randn(8, 16)
    compiled = torch.compile(copy.deepcopy(model).cuda())
    result, code = run_and_get_code(train, compiled, x.cuda())
    assert "@triton.jit" in code[0]
    assert_close(result, train(model, x), rtol=1e-4, atol=1e-5)


def test_another_release_keeps_its_cpu_device_and_is_named(run, tmp_path):
    package = tmp_path / "torch"
    (package / "lib").mkdir(parents=True)
    (package / "lib/libtorch_cuda.so").touch()
    shutil.copy(Path(torch.__file__).with_name("version.py"), package)
    with (package / "version.py").open("a") as file:
        file.write("\n__version__ = '2.9.1'\n")
    (package / "__init__.py").write_text(
        "from types import SimpleNamespace as S\n_C, cuda = S(), S()"
    )
    done = run("import torch\nprint('imported')\ntorch.cuda._lazy_init()")
    assert done.stdout == "imported\n" and "RuntimeError" in done.stderr
    assert "PyTorch 2.9.1" in done.stderr and "torch==2.16" in done.stderr


def test_sixteen_bit_floats_are_summed_in_thirty_two():
    x = torch.randn(4096, 8, device="cuda").half()
    layer = nn.LayerNorm(8).half().cuda()
    layer(x).sum().backward()
    assert layer.bias.grad.tolist() == [4096] * 8


def test_operators_that_take_unusual_paths():
    x = torch.tensor([1.5, -2.5, 4.0])
    for operator in (
        lambda it: torch.ldexp(it, it.int()),
        lambda it: it.int() % 1.5,
        lambda it: it[:0].put(it[:0].long(), it[:0]),
        lambda it: F.ctc_loss(it.expand(4, 1, 3).log_softmax(2), it[None, :1].long(), [4], [1]),
    ):
        assert_close(operator(x.cuda()).cpu(), operator(x))
    with pytest.raises(NotImplementedError, match="sparse"):
        x.cuda().to_sparse()
