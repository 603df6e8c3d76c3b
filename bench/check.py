#!/usr/bin/env python3
"""Measure what the checker costs in time and memory, on the kernels that compare.py runs."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compare import HERE, Failure, build_all, comma_list, execute

SUITES = [".", "more", "tuned"]


@dataclass(frozen=True)
class Cost:
    """The least time of a repetition, and the peak resident memory of the process."""

    ms: float
    mib: float
    launches: int  # zero except in latency benchmarks


def run(program: Path, reference: Path, *, checked: bool) -> Cost:
    """Fails on a wrong result, and on anything that the checker says."""
    env = {**os.environ, "OFFRAMP_DEVICE": "cpu", "OFFRAMP_CHECK": str(int(checked))}
    with subprocess.Popen(
        [program, reference], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or len(output.splitlines()) != 1:
        raise Failure(f"{program.name} failed:\n{output}")
    report = json.loads(output)
    return Cost(min(ms for ms, _ in report["samples"]), usage.ru_maxrss / 1024, report["launches"])


def measure(sources: list[Path], scratch: Path) -> None:
    print("| Kernel | Unchecked, ms | Checked, ms | Time | Memory |\n|---|--:|--:|--:|--:|")
    times, memories = [], []
    for name, row in build_all(sources, ["native", "offramp"], scratch).items():
        native, program = row["native"].program, row["offramp"].program
        if not (native and program):
            raise Failure(f"{name} did not build: {row['native'].error or row['offramp'].error}")
        reference = scratch / f"{name}.reference"
        execute([native, reference])
        plain, checked = (run(program, reference, checked=on) for on in (False, True))
        reference.unlink()
        if not plain.launches:
            times.append(checked.ms / plain.ms)
            memories.append(checked.mib / plain.mib)
            costs = f"{plain.ms:.1f} | {checked.ms:.1f} | {times[-1]:.1f} | {memories[-1]:.2f}"
            print(f"| `{name}` | {costs} |", flush=True)
    if times:
        time, memory = map(statistics.geometric_mean, (times, memories))
        print(f"| Geometric mean | | | {time:.1f} | {memory:.2f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=comma_list, metavar="A,B", help="default: all")
    only = parser.parse_args().only
    every = [source for suite in SUITES for source in sorted((HERE / suite).glob("*.cu"))]
    if unknown := set(only or []) - {source.stem for source in every}:
        parser.error(f"no such kernel: {', '.join(sorted(unknown))}")
    sources = [source for source in every if not only or source.stem in only]
    with tempfile.TemporaryDirectory(prefix="offramp-bench-") as folder:
        try:
            measure(sources, Path(folder))
        except Failure as failure:
            print(failure, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
