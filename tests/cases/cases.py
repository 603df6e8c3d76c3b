"""Reading a case, running a command, and judging what it did. run.py describes the format."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

SUFFIXES = {".c", ".cpp", ".cu", ".hip", ".sh"}
TIMEOUT_SECONDS = 90
STDERR_LINES_SHOWN = 10
DIRECTIVE = re.compile(r"// (run|args|env|exit|stdout|stderr|cpu-stderr):(?: (.*))?")


@dataclass
class Case:
    """What to run and what to expect. `status` is None for `nonzero`."""

    flags: list[str] = field(default_factory=list)
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    status: int | None = 0
    stdout: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    """What a run did. `status` is None if it timed out."""

    status: int | None
    stdout: str
    stderr: str


def parse(path: Path) -> Case:
    """Read the directives in a file's leading comment."""
    case, on_cpu = Case(), []
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("//"):
            break
        match = DIRECTIVE.fullmatch(line)
        if match is None:
            continue
        name, value = match[1], match[2] or ""
        if name == "run":
            case.flags += shlex.split(value)
        elif name == "args":
            case.args += shlex.split(value)
        elif name == "env":
            for setting in shlex.split(value):
                variable, contents = setting.split("=", 1)
                case.env[variable] = contents
        elif name == "exit":
            case.status = None if value.strip() == "nonzero" else int(value)
        elif name == "stdout":
            case.stdout.append(value + "\n")
        elif name == "stderr":
            case.stderr.append(value)
        else:
            on_cpu.append(value)
    # No other device has the checker, or runs wavefronts of 64 lanes.
    if "--check" in case.flags or is_wide(case):
        case.env["OFFRAMP_DEVICE"] = "cpu"
    if {**os.environ, **case.env}.get("OFFRAMP_DEVICE") == "cpu":
        case.stderr += on_cpu
    return case


def is_wide(case: Case) -> bool:
    """Tell whether the case is built for wavefronts of 64 lanes."""
    return any(flag.startswith("--offload-arch=gfx9") for flag in case.flags)


def execute(
    command: list[str], env: dict[str, str] | None = None, seconds: float = TIMEOUT_SECONDS
) -> Outcome:
    """Run a command in an empty directory, and end it and its children on timeout."""
    with (
        tempfile.TemporaryDirectory(prefix="offramp-case-") as directory,
        subprocess.Popen(
            command,
            cwd=directory,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process,
    ):
        status: int | None
        try:
            out, err = process.communicate(timeout=seconds)
            status = process.returncode
        except subprocess.TimeoutExpired as expired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            out, err, status = expired.stdout or b"", expired.stderr or b"", None
    return Outcome(status, out.decode(errors="replace"), err.decode(errors="replace"))


def judge(case: Case, outcome: Outcome) -> list[str]:
    """Return each way in which the outcome differs from what the case expects."""
    if outcome.status is None:
        return ["timed out"]
    reasons = []
    if outcome.status < 0:
        reasons.append(f"killed by signal {-outcome.status}")
    elif case.status is None and outcome.status == 0:
        reasons.append("exit status 0, expected nonzero")
    elif case.status is not None and outcome.status != case.status:
        reasons.append(f"exit status {outcome.status}, expected {case.status}")
    pairs = itertools.zip_longest(outcome.stdout.splitlines(keepends=True), case.stdout)
    for number, (got, want) in enumerate(pairs, start=1):
        if got != want:
            reasons.append(f"stdout line {number}: got {quote(got)}, expected {quote(want)}")
            break
    reasons += [f"stderr lacks {text!r}" for text in case.stderr if text not in outcome.stderr]
    return reasons


def quote(line: str | None) -> str:
    """Show a line of output, or its absence."""
    return "nothing" if line is None else repr(line)


def last_words(outcome: Outcome) -> list[str]:
    """Show the end of stderr."""
    return [f"| {line}" for line in outcome.stderr.splitlines()[-STDERR_LINES_SHOWN:]]


def find_cases(paths: list[Path]) -> list[Path]:
    """Expand folders into their cases. Other paths are kept, so a missing one fails."""
    cases: list[Path] = []
    for path in paths:
        if path.is_dir():
            cases += sorted(p for p in path.rglob("*") if p.suffix in SUFFIXES and p.is_file())
        else:
            cases.append(path)
    return list(dict.fromkeys(cases))
