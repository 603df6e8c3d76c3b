#!/usr/bin/env python3
"""Check that NVIDIA's assembler accepts the PTX that offramp makes for each case.

ptxas comes from the nvidia-cuda-nvcc-cu12 package; `make test` installs it.
"""

from __future__ import annotations

import re
import sys
import sysconfig
import tempfile
from pathlib import Path

import run

PTXAS = Path(sysconfig.get_path("purelib"), "nvidia/cuda_nvcc/bin/ptxas")


def failure(command: list[str]) -> list[str]:
    """Run a command. Return the lines that explain its failure, or none."""
    outcome = run.execute(command)
    if outcome.status == 0:
        return []
    return [f"{Path(command[0]).name} ended with {outcome.status}", *outcome.stderr.splitlines()]


def check(offramp: list[str], path: Path) -> list[str]:
    """Compile one case and assemble it for the target that it names."""
    flags = run.parse(path).flags
    with tempfile.TemporaryDirectory(prefix="offramp-ptxas-") as directory:
        ptx = Path(directory, "case.ptx")
        if reasons := failure([*offramp, "cc", "-ptx", *flags, str(path.resolve()), f"-o={ptx}"]):
            return reasons
        target = re.search(r"^\.target (\w+)", ptx.read_text(encoding="utf-8"), re.MULTILINE)
        if target is None:
            return ["the PTX names no target"]
        return failure([str(PTXAS), f"-arch={target[1]}", "-O0", str(ptx)])


if __name__ == "__main__":
    sys.exit(run.main(check, __doc__))
