#!/usr/bin/env python3
"""Compare HIP's wavefronts of 64 lanes with warps of 32, on the kernels that compare.py runs."""

from __future__ import annotations

import argparse
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check import run
from compare import HERE, Failure, build, comma_list, compile_command, execute

TARGETS = ("gfx1100", "gfx90a")
SUITES = (".", "more", "tuned", "wavefronts")
ROUNDS = 3


def suits_both(source: Path) -> bool:
    """A mask of 32 bits does not compile for 64 lanes, and a launch's latency has no lanes."""
    has_masks = re.search(r"__(shfl\w*|ballot)_sync", source.read_text(encoding="utf-8"))
    return not has_masks and not source.stem.startswith("launch_")


def build_for(target: str, source: Path, scratch: Path) -> Path:
    program = scratch / f"{source.stem}-{target}"
    compiler, word, *rest = compile_command("offramp", source)
    execute([compiler, word, "-x", "hip", f"--offload-arch={target}", *rest, "-o", program])
    return program


def measure(sources: list[Path], scratch: Path) -> None:
    print("| Kernel | 32 lanes, ms | 64 lanes, ms | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for source in sources:
        with ThreadPoolExecutor() as pool:
            builds = [pool.submit(build_for, target, source, scratch) for target in TARGETS]
        reference = scratch / "reference"
        execute([build("native", source, scratch), reference])
        rounds = [
            [run(job.result(), reference, checked=False).ms for job in builds]
            for _ in range(ROUNDS)
        ]
        reference.unlink()
        narrow, wide = map(min, zip(*rounds, strict=True))
        ratios.append(wide / narrow)
        print(f"| `{source.stem}` | {narrow:.1f} | {wide:.1f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=comma_list, metavar="A,B", help="default: all")
    only = parser.parse_args().only
    sources = [path for suite in SUITES for path in sorted((HERE / suite).glob("*.cu"))]
    sources = [path for path in sources if suits_both(path) and path.stem in (only or [path.stem])]
    with tempfile.TemporaryDirectory(prefix="offramp-bench-") as folder:
        try:
            measure(sources, Path(folder))
        except Failure as failure:
            print(failure, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
