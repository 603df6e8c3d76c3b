"""Replaces each CUDA kernel of PyTorch's operators with the CPU kernel, run on aliases.

An operator waits for its stream and then runs on the calling thread, so it is in stream order.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload

from . import runtime
from .aliases import CPU, alias, blank, bounded_alias, span

Kernel = Callable[..., Any]

has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
current_stream = torch._C._cuda_getCurrentRawStream
# PyTorch makes this form of a structured operator: it allocates, and calls the `out` form.
STRUCTURED = torch._C.DispatchKey.CompositeExplicitAutogradNonFunctional

# Their CUDA kernels only make views, or calls of the runtime.
KEPT = frozenset(
    [
        "_efficientzerotensor",
        "_local_scalar_dense",
        "_nested_view_from_buffer",
        "_reshape_alias",
        "as_strided",
        "empty",
        "empty_strided",
        "is_set_to",
        "record_stream",
        "resize_",
        "set_",
        "unfold",
        "view",
        "view_as_complex",
        "view_as_real",
    ]
)
# These are one function for all devices, which launches kernels or would choose a slow way.
ADDED = ["copy_", "convolution", "ldexp.Tensor", "ldexp.out", "ldexp_"]
ADDED += [f"_scaled_dot_product_flash_attention_for_cpu{end}" for end in ("", "_backward")]
# The arguments that may be on the CPU. So may any scalar that is only read.
ON_EITHER_DEVICE = {
    "copy_": {"self", "src"},
    **{name: {"indices"} for name in ("index", "_index_put_impl_")},
    **{f"_foreach_addc{op}{end}": {"scalars"} for op in ("mul", "div") for end in ("", "_")},
    **{f"_ctc_loss{end}": {"input_lengths", "target_lengths"} for end in ("", "_backward")},
}

library = torch._C._dispatch_library("IMPL", "aten", "")


def register() -> None:
    names = torch._C._dispatch_get_registrations_for_dispatch_key("CUDA")
    names = [name.removeprefix("aten::") for name in names if name.startswith("aten::")]
    for name in [*names, *ADDED]:
        if name.partition(".")[0] not in KEPT:
            replace(name, lazy_kernel(name))


def replace(name: str, kernel: Kernel, key: str = "CUDA") -> None:
    with warnings.catch_warnings():
        # PyTorch warns once that a kernel is overridden.
        warnings.simplefilter("ignore")
        library.impl(name, key, kernel, False)


def find(name: str) -> OpOverload:
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")


def lazy_kernel(name: str) -> Kernel:
    """Reading every schema would make the import a second longer."""
    chosen: Kernel | None = None

    def kernel(*args: Any, **kwargs: Any) -> Any:
        nonlocal chosen
        chosen = chosen or with_numbers(find(name), choose_kernel(find(name)))
        return chosen(*args, **kwargs)

    return kernel


def with_numbers(op: OpOverload, kernel: Kernel) -> Kernel:
    """A number that PyTorch made a tensor of arrives as a number, which few operators take back."""
    places = [at for at, it in enumerate(op._schema.arguments) if str(it.type) == "Tensor"]
    if len(places) < 2 or torch._C._should_allow_numbers_as_tensors(op._opname):
        return kernel

    def adapted(*args: Any, **kwargs: Any) -> Any:
        for at in places:
            if at < len(args) and isinstance(args[at], int | float | complex):
                others = [it for it in args if isinstance(it, Tensor)]
                dtype = torch.result_type(others[-1], args[at])
                exact = torch.float64 if isinstance(args[at], float) else None
                number = torch.tensor(args[at], dtype=exact, device=CPU).to(dtype)
                args = (*args[:at], number, *args[at + 1 :])
        return kernel(*args, **kwargs)

    return adapted


def choose_kernel(op: OpOverload) -> Kernel:
    name = op.name()
    if has_kernel(name, STRUCTURED) and not op._schema.is_mutable:
        # The result is then computed in place, in the device's memory.
        return partial(op._op_dk, STRUCTURED)
    if torch._C._dispatch_has_computed_kernel_for_dispatch_key(name, "CPU"):
        return OnHost(op).__call__

    from torch._decomp import decomposition_table

    if op not in decomposition_table:
        raise NotImplementedError(
            f"offramp cannot run `{name}`: PyTorch has it only as machine code for a GPU"
        )
    decomposition: Kernel = decomposition_table[op]
    return decomposition


class OnHost:
    """Runs an operator's CPU kernel on CUDA tensors."""

    def __init__(self, op: OpOverload) -> None:
        self.op, self.call, self.name = op, op._op, op.name()
        arguments = op._schema.arguments
        self.names = [it.name for it in arguments]
        self.exempt = ON_EITHER_DEVICE.get(op._opname, set())
        self.written = [it.name for it in arguments if it.alias_info and it.alias_info.is_write]
        # An operator that works in place keeps the shape of its first argument.
        in_place = op._opname.endswith("_")
        self.resizable = set() if in_place else set(self.written)
        self.is_random = "generator" in self.names
        sets = {frozenset(it.alias_info.before_set): it.name for it in arguments if it.alias_info}
        # For each result, the argument that it is.
        self.returned = [
            it.alias_info and sets[frozenset(it.alias_info.before_set)] for it in op._schema.returns
        ]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = dict(zip(self.names, args, strict=False), **kwargs)
        devices: set[int] = set()
        on_host = {name: self.to_host(name, value, devices) for name, value in given.items()}
        if len(devices) > 1 and self.name != "aten::copy_":
            raise mixed_devices(self.name, *(f"cuda:{it}" for it in sorted(devices)[:2]))
        for device in devices:
            if status := runtime.synchronize(current_stream(device)):
                self.fail(status, device)
        if self.is_random:
            on_host["generator"] = host_generator(given.get("generator"), device)

        try:
            results = self.call(**on_host)
        except RuntimeError as error:
            if not self.resizable or "not resizable" not in str(error):
                raise
            for name in self.resizable:
                on_host[name] = each(lambda it: blank(it.dtype), given[name])
            results = self.call(**on_host)

        for name in self.resizable:
            each(adopt, given[name], on_host[name])
        if runtime.is_checked:
            for name in self.written:
                each(mark_written, given.get(name))
        if len(self.returned) == 1:
            return given[name] if (name := self.returned[0]) else to_device(results, device)
        pairs = zip(self.returned, results or (), strict=True)
        return tuple(given[name] if name else to_device(it, device) for name, it in pairs) or None

    def to_host(self, name: str, value: Any, devices: set[int]) -> Any:
        if isinstance(value, Tensor):
            if value.is_cuda:
                if value.layout is not torch.strided:
                    raise NotImplementedError(f"offramp cannot run `{self.name}` on sparse tensors")
                devices.add(value.get_device())
                if name not in self.resizable:
                    return alias(value)
                return bounded_alias(value) if value.numel() else alias(value)
            if name not in self.exempt and (value.dim() > 0 or name in self.written):
                raise mixed_devices(f"argument `{name}` of {self.name}", "cuda", value.device)
        elif type(value) is list and value and not isinstance(value[0], int):
            return [self.to_host(name, item, devices) for item in value]
        elif type(value) is torch.device:
            devices.add(torch.cuda.current_device() if value.index is None else value.index)
            return CPU
        return value

    def fail(self, status: int, device: int) -> None:
        if status in runtime.CAPTURE_ERRORS:
            runtime.library.cudaGetLastError()
            raise NotImplementedError(
                f"offramp cannot capture `{self.name}` in a CUDA graph, since it runs on the host"
            )
        # PyTorch has its own exception for a device's fault.
        torch.cuda.current_stream(device).synchronize()
        raise torch.cuda.CudaError(status)


def each(function: Callable[..., Any], *values: Any) -> Any:
    """Applies a function to tensors, or to the tensors at each place in lists."""
    if isinstance(values[0], list):
        return [each(function, *items) for items in zip(*values, strict=True)]
    return None if values[0] is None else function(*values)


def mixed_devices(where: str, first: object, second: object) -> RuntimeError:
    return RuntimeError(
        "Expected all tensors to be on the same device, but found at least two devices, "
        f"{first} and {second}! (when checking {where})"
    )


def host_generator(generator: torch.Generator | None, device: int) -> torch.Generator:
    """A CUDA generator's state is a seed and an offset, which each operator advances."""
    generator = generator or torch.cuda.default_generators[device]
    if generator.device.type != "cuda":
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
    offset = generator.get_offset()
    generator.set_offset(offset + 4)
    # Only 32 bits of this seed count. With an odd factor, no two offsets share them.
    seed = hash((generator.initial_seed(), 0)) + offset // 4 * 0x9E3779B1
    return torch.Generator(CPU).manual_seed(seed % (1 << 32))


def to_device(result: Any, device: int) -> Any:
    if isinstance(result, list):
        return [to_device(item, device) for item in result]
    if not isinstance(result, Tensor):
        return result
    if result.layout is not torch.strided:
        raise NotImplementedError("offramp cannot make sparse CUDA tensors")
    tensor = torch.empty_like(result, device=device)
    fill(tensor, result)
    return tensor


def adopt(tensor: Tensor, result: Tensor) -> None:
    """Gives an `out` argument what the operator made of its alias."""
    if result.shape != tensor.shape or result.stride() != tensor.stride():
        tensor.resize_(span(result) // result.itemsize).as_strided_(result.shape, result.stride())
    if result.untyped_storage().resizable():
        fill(tensor, result)


def fill(tensor: Tensor, result: Tensor) -> None:
    alias(tensor).copy_(result)
    if runtime.is_checked:
        mark_written(tensor)


def mark_written(tensor: Tensor) -> None:
    if tensor.is_cuda and tensor.numel():
        device = tensor.get_device()
        runtime.mark_written(tensor.data_ptr(), span(tensor), device, current_stream(device))
