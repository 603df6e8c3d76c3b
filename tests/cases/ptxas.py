#!/usr/bin/env python3
"""Check that NVIDIA's assembler accepts the PTX of each case.

That is every module that the case loads, as a GPU's driver is given it: linked with the host-call
client and the C library. A case that loads none is compiled with `offramp cc -ptx`.

ptxas comes from the nvidia-cuda-nvcc-cu12 package; `make test` installs it.
"""

from __future__ import annotations

import re
import sys
import sysconfig
import tempfile
from pathlib import Path

import cases
import run

PTXAS = Path(sysconfig.get_path("purelib"), "nvidia/cuda_nvcc/bin/ptxas")


def failure(command: list[str]) -> list[str]:
    """Run a command. Return the lines that explain its failure, or none."""
    outcome = cases.execute(command)
    if outcome.status == 0:
        return []
    return [f"{Path(command[0]).name} ended with {outcome.status}", *outcome.stderr.splitlines()]


def assemble(ptx: Path) -> list[str]:
    """Assemble a file for the target that it names."""
    text = ptx.read_text(encoding="utf-8")
    target = re.search(r"^\.target (\w+)", text, re.MULTILINE)
    if target is None:
        return [f"the PTX names no target: {text[:200]}"]
    # These have instructions of offramp's own, and no NVIDIA driver is given them.
    if re.search(r"^\.target .*\bwave64\b", text, re.MULTILINE):
        return []
    # A case may load a module that lacks a function, to see it refused.
    linking = ["-c"] if ".extern .func" in text else []
    return failure([str(PTXAS), f"-arch={target[1]}", "-O0", *linking, str(ptx)])


def check(offramp: list[str], path: Path) -> list[str]:
    """Run one case, and assemble what it loads."""
    if path.suffix == ".sh":
        return run.check(offramp, path)
    case = cases.parse(path)
    with tempfile.TemporaryDirectory(prefix="offramp-ptxas-") as directory:
        env = {**case.env, "OFFRAMP_INTERNAL_KEEP_PTX": directory}
        reasons = cases.judge(case, cases.execute(run.command_for(offramp, path, case), env))
        kept = {ptx.read_bytes(): ptx for ptx in Path(directory).iterdir()}
        files = list(kept.values())
        # A case that loads nothing and is meant to fail may not compile.
        if not files and path.suffix not in {".c", ".cpp"} and case.status == 0:
            files = [Path(directory, "case.ptx")]
            source = str(path.resolve())
            reasons += failure([*offramp, "cc", "-ptx", *case.flags, source, f"-o={files[0]}"])
        return reasons or [reason for ptx in files for reason in assemble(ptx)]


if __name__ == "__main__":
    sys.exit(run.main(check, __doc__))
