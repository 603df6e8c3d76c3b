"""Triton gets offramp's assembler, math library and driver in place of those that it bundles."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from . import DATA_FOLDER, TOOLKIT


@contextmanager
def adapt(_triton: ModuleType) -> Iterator[None]:
    asked = subprocess.run([f"{DATA_FOLDER}/offramp", "libdevice"], capture_output=True)
    if asked.returncode != 0:
        # An ImportError would be taken to mean that Triton is not installed.
        raise RuntimeError(f"cannot make Triton's math library: {os.fsdecode(asked.stderr)}")
    os.environ.update(
        TRITON_PTXAS_PATH=f"{TOOLKIT}/bin/ptxas",
        TRITON_PTXAS_BLACKWELL_PATH=f"{TOOLKIT}/bin/ptxas",
        TRITON_LIBDEVICE_PATH=os.fsdecode(asked.stdout).removesuffix("\n"),
        TRITON_LIBCUDA_PATH=DATA_FOLDER,
    )
    yield
