"""Time the whole programs in programs/ as clang builds them, and with `offramp cc --auto`.

The two take turns, and each keeps its best time. The exit status is 1 if their outputs differ.
$OFFRAMP names the command to test.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCES = sorted((Path(__file__).resolve().parent / "programs").iterdir())
FLAGS = ["-O3", "-march=native"]
AUTO = [os.environ.get("OFFRAMP", "offramp"), "cc", "--auto", "-Xcompiler", ",".join(FLAGS)]


def run(program: Path) -> tuple[bytes, float]:
    start = time.perf_counter()
    return subprocess.check_output(program), (time.perf_counter() - start) * 1e3


def print_row(name: str, times: list[float]) -> None:
    plain, auto = times
    print(f"| {name} | {plain:.0f} | {auto:.0f} | {plain / auto:.2f} |", flush=True)


def compare(programs: list[Path], rounds: int) -> int:
    print("| Program | clang, ms | offramp, ms | Speed against clang |")
    print("|---|--:|--:|--:|")
    rows = []
    for source in SOURCES:
        clang = ["clang-22" if source.suffix == ".c" else "clang++-22", *FLAGS]
        for compiler, program in zip([clang, AUTO], programs, strict=True):
            subprocess.check_call([*compiler, str(source), "-lm", "-o", str(program)])
        runs = [[run(program) for program in programs] for _ in range(rounds)]
        if len({output for turn in runs for output, _ in turn}) > 1:
            print(f"the outputs of {source.name} differ: {runs}", file=sys.stderr)
            return 1
        rows.append([min(time for _, time in own) for own in zip(*runs, strict=True)])
        print_row(f"`{source.name}`", rows[-1])
    print_row("Geometric mean", list(map(statistics.geometric_mean, zip(*rows, strict=True))))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory(prefix="offramp-bench-") as folder:
        return compare([Path(folder, "plain"), Path(folder, "auto")], rounds)


if __name__ == "__main__":
    sys.exit(main())
