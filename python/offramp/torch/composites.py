"""The operators whose CUDA kernels do what no CPU kernel does, written in terms of the others."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .operators import Kernel, lazy_kernel, replace

aten = torch.ops.aten
KERNELS: dict[str, Kernel] = {}


def register() -> None:
    for name, kernel in KERNELS.items():
        replace(name, kernel)
    # It chooses among kernels that have their own derivatives, so it comes before autograd.
    for key in ("AutogradCUDA", "CUDA"):
        replace("scaled_dot_product_attention", attention, key)


def serves(name: str) -> Callable[[Kernel], Kernel]:
    return lambda kernel: KERNELS.setdefault(name, kernel)


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if mask is not None and mask.dtype == torch.bool:
        mask = torch.zeros_like(mask, dtype=query.dtype).masked_fill(~mask, -torch.inf)
    operands = (query, key, value)
    is_fused = (
        dropout == 0
        and all(it.dim() == 4 and it.stride(-1) == 1 and it.numel() > 0 for it in operands)
        and query.dtype == key.dtype == value.dtype
        and key.shape == value.shape
        and (query.shape[:2], query.shape[3]) == (key.shape[:2], key.shape[3])
        and (mask is None or (mask.dim() in (2, 4) and not mask.requires_grad and not is_causal))
    )
    if is_fused:
        fused = aten._scaled_dot_product_flash_attention_for_cpu
        return fused(*operands, 0.0, is_causal, attn_mask=mask, scale=scale)[0]
    return aten._scaled_dot_product_attention_math(
        *operands, mask, dropout, is_causal, scale=scale, enable_gqa=enable_gqa
    )[0]


@serves("native_dropout")
def dropout(tensor: Tensor, chance: float, is_training: bool | None) -> tuple[Tensor, Tensor]:
    """The CPU kernel would draw from the CPU's generator."""
    if is_training is False:
        return tensor.clone(), torch.ones_like(tensor, dtype=torch.bool)
    kept = torch.empty_like(tensor, dtype=torch.bool).bernoulli_(1 - chance)
    return (tensor * kept).mul_(0 if chance == 1 else 1 / (1 - chance)), kept


@serves("_use_cudnn_ctc_loss")
@serves("_use_cudnn_ctc_loss.Tensor")
@serves("_use_miopen_ctc_loss")
@serves("_use_miopen_ctc_loss.Tensor")
def uses_library(*_args: Any) -> bool:
    return False


def add_softmax(name: str) -> None:
    """Under autocast, only CUDA's kernels take 16 bits and give 32."""
    forward = lazy_kernel(name)
    backward = lazy_kernel(f"{name}_backward_data")

    @serves(name)
    def softmax(tensor: Tensor, axis: int, widens: bool) -> Any:
        return forward(tensor.float() if widens else tensor, axis, False)

    @serves(f"{name}_backward_data")
    def derivative(grad: Tensor, output: Tensor, axis: int, dtype: torch.dtype) -> Any:
        return backward(grad, output.to(grad.dtype), axis, grad.dtype).to(dtype)


def add_widening(name: str) -> None:
    """A product with `out_dtype`."""

    @serves(f"{name}.dtype")
    def product(*args: Any, **kwargs: Any) -> Any:
        *operands, dtype = args
        return getattr(aten, name)(*(it.to(dtype) for it in operands), **kwargs)

    @serves(f"{name}.dtype_out")
    def into(*args: Any, out: Tensor, **kwargs: Any) -> Tensor:
        result = product(*args, **kwargs)
        return out.resize_(result.shape).copy_(result)


def add_in_float(name: str, narrowed: int) -> None:
    """Only CUDA's kernel sums 16-bit floats in 32 bits. The first results get 16 again."""
    kernel = lazy_kernel(name)

    @serves(name)
    def widened(first: Tensor, *args: Any) -> Any:
        if first.dtype not in (torch.float16, torch.bfloat16):
            return kernel(first, *args)
        is_short = [isinstance(it, Tensor) and it.dtype == first.dtype for it in args]
        rest = (it.float() if widens else it for it, widens in zip(args, is_short, strict=True))
        results = kernel(first.float(), *rest)
        if isinstance(results, Tensor):
            return results.to(first.dtype)
        short = (None if it is None else it.to(first.dtype) for it in results[:narrowed])
        return (*short, *results[narrowed:])


for name in ("native_layer_norm", "embedding_dense_backward"):
    add_in_float(name, 1)
add_in_float("native_layer_norm_backward", 3)
for name in ("_softmax", "_log_softmax"):
    add_softmax(name)
for name in ("mm", "addmm", "bmm", "baddbmm"):
    add_widening(name)


def biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


@serves("_thnn_fused_lstm_cell")
def lstm_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, ...]:
    i, f, g, o = (biased(from_input, input_bias) + biased(from_hidden, hidden_bias)).chunk(4, 1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    cell = f * cell + i * g
    return o * cell.tanh(), cell, torch.cat([i, f, g, o], 1)


@serves("_thnn_fused_lstm_cell_backward_impl")
def lstm_cell_backward(
    d_hidden: Tensor | None,
    d_cell: Tensor | None,
    old: Tensor,
    new: Tensor,
    saved: Tensor,
    has_bias: bool,
) -> tuple[Tensor | None, ...]:
    i, f, g, o = saved.chunk(4, 1)
    squashed = new.tanh()
    d_hidden = torch.zeros_like(new) if d_hidden is None else d_hidden
    d_cell = biased(aten.tanh_backward(d_hidden * o, squashed), d_cell)
    parts = [
        aten.sigmoid_backward(d_cell * g, i),
        aten.sigmoid_backward(d_cell * old, f),
        aten.tanh_backward(d_cell * i, g),
        aten.sigmoid_backward(d_hidden * squashed, o),
    ]
    d_gates = torch.cat(parts, 1)
    return d_gates, d_cell * f, d_gates.sum(0) if has_bias else None


@serves("_thnn_fused_gru_cell")
def gru_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, ...]:
    input_r, input_z, input_n = biased(from_input, input_bias).chunk(3, 1)
    hidden_r, hidden_z, hidden_n = biased(from_hidden, hidden_bias).chunk(3, 1)
    r, z = (input_r + hidden_r).sigmoid(), (input_z + hidden_z).sigmoid()
    n = (input_n + r * hidden_n).tanh()
    return n + z * (hidden - n), torch.cat([r, z, n, hidden, hidden_n], 1)


@serves("_thnn_fused_gru_cell_backward")
def gru_cell_backward(grad: Tensor, saved: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    r, z, n, hidden, hidden_n = saved.chunk(5, 1)
    d_n = aten.tanh_backward(grad * (1 - z), n)
    d_r = aten.sigmoid_backward(d_n * hidden_n, r)
    d_z = aten.sigmoid_backward(grad * (hidden - n), z)
    d_gates = torch.cat([d_r, d_z, d_n], 1), torch.cat([d_r, d_z, d_n * r], 1)
    return *d_gates, grad * z, *(it.sum(0) if has_bias else None for it in d_gates)
