#!/usr/bin/env python3
"""Run offramp's cases and benchmarks on this machine's NVIDIA GPU, and write one report.

It needs only Python 3.9 and the driver, and never uses the CPU in the GPU's place. If nvcc is on
PATH, that builds the portable programs too, as the reference for their output and their speed.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import cases
from kit import BENCHMARK_FLAGS, Benchmark, Built, Program, read_manifest

KIT = Path(__file__).resolve().parent
PROGRAMS = KIT / "programs"
STAND_IN = "OFFRAMP_NVIDIA_DRIVER"
SECONDS_FOR_ALL = 570
SECONDS_FOR_ONE = 30
SECONDS_FOR_NVCC = 90
# The part of the time that the cases may take, if there are benchmarks to follow.
CASES_SHARE = 0.7
# What only offramp has, so that nvcc cannot build it.
OWN_FLAGS = {"--auto", "--on-device"}
OWN_HEADERS = ("<offramp/", "<hip/")


class Run:
    """One run of the kit, and its report."""

    def __init__(self, report: TextIO, scratch: Path, nvcc: str | None) -> None:
        self.report, self.scratch, self.nvcc = report, scratch, nvcc
        self.deadline = 0.0
        self.gpus = 0
        self.tally: Counter[str] = Counter()
        self.ratios: list[float] = []
        # Half of the cores build, so that they do not starve the programs that run meanwhile.
        self.builders = ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // 2))
        self.builds: dict[str, Future[cases.Outcome]] = {}

    def say(self, *lines: str) -> None:
        """Add to the report, which is whole up to here if the run is cut short."""
        for file in (sys.stdout, self.report):
            print(*lines, sep="\n", file=file, flush=True)

    def note(self, verdict: str, name: str, *details: str) -> None:
        """Count and report how one program did."""
        self.tally[verdict] += 1
        self.say(f"{verdict:<17}{name}", *(f"    {line}" for line in details))

    def time_left(self) -> float:
        """Give the seconds until the deadline."""
        return max(0.0, self.deadline - time.monotonic())

    def execute(
        self, program: Path, *args: str, env: dict[str, str] | None = None
    ) -> cases.Outcome:
        """Run a program within its limit and the deadline."""
        return cases.execute([str(program), *args], env, min(SECONDS_FOR_ONE, self.time_left()))

    def order_build(self, program: Program, flags: list[str], end: float) -> None:
        """Have nvcc build a program in the background, if it is portable."""
        source = KIT / program.source
        text = source.read_text(encoding="utf-8")
        is_own = OWN_FLAGS & set(flags) or any(header in text for header in OWN_HEADERS)
        if self.nvcc is None or source.suffix != ".cu" or is_own:
            return
        has_target = any(flag.startswith(("-arch", "-gencode")) for flag in flags)
        flags = [f"-I{KIT}/{flag[2:]}" if flag.startswith("-I") else flag for flag in flags]
        command = [self.nvcc, *flags, *([] if has_target else ["-arch=native"]), str(source)]
        command += ["-o", str(self.scratch / program.program)]
        self.builds[program.name] = self.builders.submit(
            lambda: cases.execute(command, None, min(SECONDS_FOR_NVCC, end - time.monotonic()))
        )

    def built_by_nvcc(self, program: Program) -> Path | None:
        """Wait for a build, and report it if it failed."""
        if program.name not in self.builds:
            return None
        outcome = self.builds[program.name].result()
        if outcome.status != 0:
            errors = [line for line in outcome.stderr.splitlines() if "error" in line]
            self.note("nvcc cannot", program.name, *errors[:1])
            return None
        return self.scratch / program.program

    def run_case(self, built: Built) -> None:
        """Run offramp's build of a case."""
        if not self.time_left():
            self.note("NOT RUN", built.name)
            return
        # The stand-in has as many as the case asks for.
        if built.gpus > self.gpus and not os.environ.get(STAND_IN):
            self.note("needs more GPUs", built.name)
            return
        env = {**built.case.env, "OFFRAMP_DEVICE": "" if built.gpus > 1 else "nvidia"}
        outcome = self.execute(PROGRAMS / built.program, *built.case.args, env=env)
        if reasons := cases.judge(built.case, outcome):
            self.note("FAILED", built.name, *reasons, *cases.last_words(outcome))
        else:
            self.note("passed", built.name)

    def run_reference(self, built: Built) -> None:
        """See whether nvcc's build of a case prints what the case expects. Messages differ."""
        if self.time_left() and (program := self.built_by_nvcc(built)):
            outcome = self.execute(program, *built.case.args, env=built.case.env)
            if reasons := cases.judge(replace(built.case, stderr=[]), outcome):
                self.note("nvcc differs", built.name, *reasons, *cases.last_words(outcome))
            else:
                self.note("nvcc agrees", built.name)

    def milliseconds(self, program: Path, answers: Path) -> float | list[str]:
        """Give a benchmark's least time, or why there is none. It checks its own results."""
        outcome = self.execute(program, str(answers))
        if outcome.status != 0:
            return [
                *cases.judge(cases.Case(), replace(outcome, stdout="")),
                *cases.last_words(outcome),
            ]
        return float(
            min(wall for wall, _ in json.loads(outcome.stdout.splitlines()[-1])["samples"])
        )

    def run_benchmark(self, benchmark: Benchmark) -> None:
        """Time offramp's build of a benchmark, and nvcc's."""
        if not self.time_left():
            self.note("NOT RUN", benchmark.name)
            return
        answers = self.scratch / "answers"
        answers.unlink(missing_ok=True)
        ours = self.milliseconds(PROGRAMS / benchmark.reference, answers)
        if isinstance(ours, float):
            ours = self.milliseconds(PROGRAMS / benchmark.program, answers)
        if isinstance(ours, list):
            self.note("FAILED", benchmark.name, *ours)
            return
        figures, program = f"{benchmark.name}: {ours:.4f} ms", self.built_by_nvcc(benchmark)
        theirs = self.milliseconds(program, answers) if program else None
        if isinstance(theirs, float):
            self.ratios.append(ours / theirs)
            figures += f", nvcc {theirs:.4f} ms, ratio {ours / theirs:.3f}"
        elif theirs:
            self.note("nvcc differs", benchmark.name, *theirs)
        self.note("passed", figures)

    def run_all(self, built: list[Built], benchmarks: list[Benchmark], seconds: float) -> bool:
        """Run everything. Tell whether all of offramp's builds ran and passed."""
        start = time.monotonic()
        self.deadline = end = start + seconds
        first = self.execute(PROGRAMS / "devices")
        if first.status != 0:
            self.say("There is no NVIDIA GPU to use, so nothing was run.", first.stderr.rstrip())
            return False
        devices = self.execute(PROGRAMS / "devices", env={"OFFRAMP_DEVICE": ""})
        self.gpus = len(devices.stdout.splitlines())
        if os.environ.get(STAND_IN):
            self.say(
                f"The driver is {os.environ[STAND_IN]}. If that is a stand-in, no GPU is used."
            )
        self.say(devices.stdout.rstrip(), f"nvcc: {self.nvcc or 'not used'}", "")

        for benchmark in benchmarks:
            self.order_build(benchmark, BENCHMARK_FLAGS, end)
        self.deadline = start + seconds * (CASES_SHARE if benchmarks else 1)
        for case in (case for case in built if case.gpus <= self.gpus):
            self.order_build(case, case.case.flags, self.deadline)
        for step in (self.run_case, self.run_reference):
            for case in built:
                step(case)
        self.deadline = end
        # Times are taken on an idle machine.
        self.builders.shutdown()
        for benchmark in benchmarks:
            self.run_benchmark(benchmark)

        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.tally.items())
        self.say("", f"{counts}, in {time.monotonic() - start:.0f} s")
        if self.ratios:
            mean = statistics.geometric_mean(self.ratios)
            self.say(f"offramp's time over nvcc's: {mean:.3f} by geometric mean")
        return not self.tally["FAILED"] and not self.tally["NOT RUN"]


def main() -> int:
    """Run the part of the kit that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="the start of a name, as `card` or `bench/scan`")
    add("--list", action="store_true", help="print the names, and run nothing")
    add("--report", default="gpu-kit-report.txt", metavar="FILE", help="default: %(default)s")
    add("--seconds", type=float, default=SECONDS_FOR_ALL, help="for all (default: %(default)s)")
    add("--nvcc", metavar="PATH", help="the reference compiler, or an empty string for none")
    args = parser.parse_args()

    built, benchmarks = read_manifest(KIT / "manifest.json")
    names = [program.name for program in [*built, *benchmarks]]
    for part in args.parts:
        if not any(name.startswith(part) for name in names):
            parser.error(f"no name starts with {part!r}; --list prints them")
    parts = tuple(args.parts or [""])
    if args.list:
        print(*(name for name in names if name.startswith(parts)), sep="\n")
        return 0
    # nvcc's programs are only for NVIDIA's own driver.
    usual = None if os.environ.get(STAND_IN) else shutil.which("nvcc")
    nvcc = usual if args.nvcc is None else shutil.which(args.nvcc)
    if args.nvcc and not nvcc:
        parser.error(f"cannot run {args.nvcc}")

    for name in ("OFFRAMP_CHECK", "OFFRAMP_PROFILE", "OFFRAMP_TRACE"):
        os.environ.pop(name, None)
    os.environ.update(OFFRAMP_DEVICE="nvidia", OFFRAMP_NO_FALLBACK="1")
    if os.environ.get(STAND_IN):
        # Programs run in folders of their own.
        os.environ[STAND_IN] = os.path.abspath(os.environ[STAND_IN])
    try:
        with (
            open(args.report, "w", encoding="utf-8") as report,
            tempfile.TemporaryDirectory(prefix="gpu-kit-") as scratch,
        ):
            passed = Run(report, Path(scratch), nvcc and os.path.abspath(nvcc)).run_all(
                [case for case in built if case.name.startswith(parts)],
                [benchmark for benchmark in benchmarks if benchmark.name.startswith(parts)],
                args.seconds,
            )
    except OSError as error:
        sys.exit(f"{parser.prog}: {error}")
    print(f"The report is in {args.report}.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
