"""Run the sparse-field workloads on offramp and on Taichi's CPU back end, and compare their times.

The two take turns, and each keeps its best median. The exit status is 1 if their results differ.
$OFFRAMP names the command to test, and this interpreter must have Taichi.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKLOADS = ["scatter", "stencil", "life", "pic", "level_set"]
LINE = re.compile(r"^\w+ (checksum=\S+ active=\d+) ms_per_step=([\d.]+)", re.MULTILINE)


def measure(command: list[str]) -> tuple[str, float]:
    """Return a workload's result, and its time for a step in milliseconds."""
    settings = {**os.environ, "TI_SKIP_VERSION_CHECK": "ON"}
    output = subprocess.check_output(command, env=settings, text=True)
    [(result, milliseconds)] = LINE.findall(output)
    return result, float(milliseconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    source = str(HERE.parents[1] / "examples" / "sparse_benchmark.cu")
    ours = [os.environ.get("OFFRAMP", "offramp"), "run", "--device", "cpu", "-O2", source, "--"]
    threads = str(len(os.sched_getaffinity(0)))
    theirs = [sys.executable, str(HERE / "taichi_peer.py"), "--threads", threads, "--only"]

    print("| Workload | offramp, ms | Taichi, ms | Speed-up |\n|---|---|---|---|")
    ratios = []
    for name in WORKLOADS:
        runs = [measure([*command, name]) for _ in range(rounds) for command in (ours, theirs)]
        if len({result for result, _ in runs}) > 1:
            print(f"the results of {name} differ: {runs}", file=sys.stderr)
            return 1
        own, peer = (min(time for _, time in runs[side::2]) for side in (0, 1))
        ratios.append(peer / own)
        print(f"| {name} | {own:.1f} | {peer:.1f} | {peer / own:.1f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.1f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
