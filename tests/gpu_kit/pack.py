#!/usr/bin/env python3
"""Build every case and benchmark that a card can run, and pack them with their runner.

Usage: pack.py OFFRAMP ARCHIVE
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.append(str(ROOT / "tests/cases"))

import cases  # noqa: E402
from kit import BENCHMARK_FLAGS, Benchmark, Built  # noqa: E402

MAX_BYTES = 30 << 20

# The most telling come first. Other folders follow these.
ORDER = ["card", "streams", "hostcalls", "kernels", "runtime", "driver", "loops", "sparse"]
SUITES = ["bench", "bench/tuned", "bench/more"]

# A case that sets one of these is about the CPU device.
CPU_SETTINGS = {
    "CUDA_VISIBLE_DEVICES",
    "OFFRAMP_COMPUTE_CAPABILITY",
    "OFFRAMP_DEVICE",
    "OFFRAMP_LLVM",
}
# Options of `offramp run`, and the variables that a built program reads in their place.
RUN_OPTIONS = {"--profile": "OFFRAMP_PROFILE"}
# For any x86-64, since it only gives the right answers.
REFERENCE_FLAGS = ["-x", "c++", "-DBENCH_NATIVE", "-Xcompiler", "-fopenmp"]


def rank(path: Path) -> int:
    """Give a case's folder its place in the order."""
    return ORDER.index(path.parent.name) if path.parent.name in ORDER else len(ORDER)


def build_case(offramp: str, path: Path, programs: Path) -> Built | None:
    """Build a case, unless it is not for a card or is meant not to compile."""
    case, name = cases.parse(path), f"{path.parent.name}/{path.stem}"
    if CPU_SETTINGS & case.env.keys():
        return None
    case.env |= {RUN_OPTIONS[flag]: "1" for flag in case.flags if flag in RUN_OPTIONS}
    case.flags = [flag for flag in case.flags if flag not in RUN_OPTIONS]
    wanted = re.search(r"OFFRAMP_CPU_DEVICES\W+(\d+)", path.read_text(encoding="utf-8"))
    built = Built(name, str(path.relative_to(ROOT)), case, int(wanted[1]) if wanted else 1)
    command = [offramp, "cc", *case.flags, str(path), "-o", str(programs / built.program)]
    outcome = cases.execute(command, case.env)
    if outcome.status == 0:
        # What the compiler was to say has been said.
        case.stderr = [text for text in case.stderr if text not in outcome.stderr]
        return built
    if cases.judge(case, outcome):
        sys.exit(f"{path} does not build:\n{outcome.stderr}")
    return None


def build_benchmark(offramp: str, path: Path, programs: Path) -> Benchmark:
    """Build a benchmark, and the C++ version that it is checked against."""
    source = path.relative_to(ROOT)
    benchmark = Benchmark(str(source.with_suffix("")), str(source))
    for flags, program in (([], benchmark.program), (REFERENCE_FLAGS, benchmark.reference)):
        output = str(programs / program)
        command = [offramp, "cc", *BENCHMARK_FLAGS, *flags, str(source), "-o", output]
        subprocess.run(command, cwd=ROOT, check=True)
    return benchmark


def fill(offramp: str, kit: Path, programs: Path) -> None:
    """Make the kit's folder."""
    paths = [path for path in cases.find_cases([ROOT / "tests/cases"]) if path.suffix != ".sh"]
    sources = [path for suite in SUITES for path in sorted((ROOT / suite).glob("*.cu"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = pool.map(lambda it: build_case(offramp, it, programs), sorted(paths, key=rank))
        benchmarks = pool.map(lambda it: build_benchmark(offramp, it, programs), sources)
        manifest = {
            "cases": [asdict(case) for case in built if case],
            "benchmarks": [asdict(benchmark) for benchmark in benchmarks],
        }
    subprocess.run([offramp, "cc", HERE / "devices.cu", "-o", programs / "devices"], check=True)
    bundle: list[str | Path] = [offramp, "bundle", "--no-compiler", *programs.iterdir()]
    subprocess.run([*bundle, "-o", kit / "programs"], check=True)

    (kit / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    shutil.copy(HERE / "run_kit.py", kit / "run.py")
    for script in (HERE / "kit.py", ROOT / "tests/cases/cases.py"):
        shutil.copy(script, kit)
    for folder in ("tests/cases", "bench"):
        shutil.copytree(ROOT / folder, kit / folder, ignore=shutil.ignore_patterns("*.py*", "__*"))


def main(offramp: str, archive: str) -> None:
    """Write the archive."""
    os.environ.pop("OFFRAMP_DEVICE", None)
    Path(archive).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="offramp-kit-") as scratch:
        kit, programs = Path(scratch, "gpu-kit"), Path(scratch, "programs")
        programs.mkdir()
        fill(os.path.abspath(offramp), kit, programs)
        with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
            packed.add(kit, kit.name)
    size = Path(archive).stat().st_size
    print(f"{archive}: {size / (1 << 20):.1f} MiB")
    if size > MAX_BYTES:
        sys.exit(f"the kit may have {MAX_BYTES >> 20} MiB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
