"""Time the nests of nests.c as clang builds them, with Polly, and with `offramp cc --auto`.

The three take turns, and each keeps its best time. The exit status is 1 if their results differ.
$OFFRAMP names the command to test.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "nests.c"
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
COMPILERS = {
    "plain": ["clang-22", *FLAGS],
    "polly": ["clang-22", *FLAGS, "-mllvm", "-polly", "-mllvm", "-polly-parallel", "-lgomp"],
    "auto": [os.environ.get("OFFRAMP", "offramp"), "cc", "--auto", "-Xcompiler", ",".join(FLAGS)],
}


def run(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, text=True).split()


def compare(programs: list[Path], rounds: int) -> int:
    print("| Nest | clang, ms | Polly, ms | offramp, ms | Speed against clang |")
    print("|---|--:|--:|--:|--:|")
    rows = []
    for name in run(programs[0]):
        runs = [[run(program, name) for program in programs] for _ in range(rounds)]
        if len({digest for turn in runs for digest, _ in turn}) > 1:
            print(f"the results of {name} differ: {runs}", file=sys.stderr)
            return 1
        rows.append([min(float(time) for _, time in own) for own in zip(*runs, strict=True)])
        print_row(f"`{name}`", rows[-1])
    print_row("Geometric mean", list(map(statistics.geometric_mean, zip(*rows, strict=True))))
    return 0


def print_row(name: str, times: list[float]) -> None:
    plain, polly, auto = times
    print(f"| {name} | {plain:.0f} | {polly:.0f} | {auto:.0f} | {plain / auto:.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory(prefix="offramp-bench-") as folder:
        for name, compiler in COMPILERS.items():
            run(*compiler, SOURCE, "-lm", "-o", Path(folder, name))
        return compare([Path(folder, name) for name in COMPILERS], rounds)


if __name__ == "__main__":
    sys.exit(main())
