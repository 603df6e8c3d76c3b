"""The calls of libofframp.so that the adapter makes itself."""

import ctypes
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .. import DATA_FOLDER

HOST_TO_DEVICE = 1
CAPTURE_ERRORS = range(900, 911)

library = ctypes.CDLL(f"{DATA_FOLDER}/libofframp.so")
library.offrampLoadStandIns.restype = ctypes.c_char_p

synchronize = library.cudaStreamSynchronize
synchronize.argtypes = [ctypes.c_void_p]

is_checked = bool(library.offrampIsChecked())


def load_stand_ins(files: Iterable[Path]) -> str | None:
    """Stands in for NVIDIA's libraries, as far as the files import them, or returns why not."""
    names = [os.fsencode(file) for file in files]
    array = (ctypes.c_char_p * len(names))(*names)
    reason: bytes | None = library.offrampLoadStandIns(array, ctypes.c_size_t(len(names)))
    return None if reason is None else os.fsdecode(reason)


@cache
def host_offset(device: int) -> int:
    """What the host adds to an address of the device's memory to reach it."""
    offset = ctypes.c_int64()
    if library.offrampHostOffset(ctypes.byref(offset), device) != 0:
        library.cudaGetLastError()
        raise RuntimeError(
            "offramp runs PyTorch only on its CPU device. "
            "Pass `--device cpu`, or run it on the GPU without `offramp exec`."
        )
    return offset.value


def mark_written(address: int, size: int, device: int, stream: int) -> None:
    """Tells the checker that the host has written these bytes, by copying them onto themselves."""
    pointer = ctypes.c_void_p
    source = pointer(address + host_offset(device))
    library.cudaMemcpyAsync(
        pointer(address), source, ctypes.c_size_t(size), HOST_TO_DEVICE, pointer(stream)
    )
    synchronize(stream)
