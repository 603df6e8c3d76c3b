"""CPU tensors on the memory of CUDA tensors. They own nothing, and must not outlive a call."""

from functools import lru_cache

import torch
from torch import Tensor

from .runtime import host_offset

CPU = torch.device("cpu")
# Null would mean that a storage has no data.
FIRST_ADDRESS, ADDRESS_SPACE = 4096, 1 << 57

Sizes = tuple[int, ...]
storage_at = torch._C._construct_storage_from_data_pointer
all_memory = storage_at(FIRST_ADDRESS, CPU, ADDRESS_SPACE)


def alias(tensor: Tensor) -> Tensor:
    """For a tensor whose shape the operator keeps. All share a storage, so overlaps are noticed."""
    if not (address := tensor.data_ptr()):
        return torch.empty_like(tensor, device=CPU)
    view = view_at(address, tensor.get_device(), tensor.dtype, tensor.shape, tensor.stride())
    return with_bits(view, tensor) if tensor.is_conj() or tensor.is_neg() else view


def bounded_alias(tensor: Tensor) -> Tensor:
    """For a tensor that the operator may resize. Growing it raises an error."""
    start = tensor.data_ptr() + host_offset(tensor.get_device())
    storage = storage_at(start, CPU, span(tensor))
    return with_bits(blank(tensor.dtype).set_(storage, 0, tensor.shape, tensor.stride()), tensor)


def span(tensor: Tensor) -> int:
    """The bytes from its first element to the end of its last."""
    if tensor.is_contiguous():
        return int(tensor.nbytes)
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    return int((1 + sum((size - 1) * stride for size, stride in steps)) * tensor.itemsize)


def blank(dtype: torch.dtype) -> Tensor:
    return torch.empty(0, dtype=dtype, device=CPU)


@lru_cache(maxsize=1 << 14)
def view_at(address: int, device: int, dtype: torch.dtype, sizes: Sizes, strides: Sizes) -> Tensor:
    """The caching allocator gives a loop the same addresses again and again."""
    start = address + host_offset(device)
    offset, rest = divmod(start - FIRST_ADDRESS, dtype.itemsize)
    storage, offset = (storage_at(start, CPU, ADDRESS_SPACE), 0) if rest else (all_memory, offset)
    # One made in inference mode could not be written outside it.
    with torch.inference_mode(False):
        return blank(dtype).set_(storage, offset, sizes, strides)


def with_bits(view: Tensor, original: Tensor) -> Tensor:
    view = view.conj() if original.is_conj() else view
    return view._neg_view() if original.is_neg() else view
