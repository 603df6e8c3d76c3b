"""What the kit's manifest holds."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from cases import Case

# Paths are from the kit's folder, which is laid out as the repository is.
BENCHMARK_FLAGS = ["-O3", "-std=c++17", "-Ibench/harness"]


@dataclass
class Program:
    """Something that was built from one file."""

    name: str
    source: str

    @property
    def program(self) -> str:
        """The name of its executable."""
        return self.name.replace("/", "-")


@dataclass
class Built(Program):
    """A case, and how many devices it needs."""

    case: Case
    gpus: int


@dataclass
class Benchmark(Program):
    """A benchmark."""

    @property
    def reference(self) -> str:
        """The name of the executable that writes the right answers."""
        return f"{self.program}-reference"


def read_manifest(path: Path) -> tuple[list[Built], list[Benchmark]]:
    """Give the cases and the benchmarks, in the order to run them."""
    manifest = json.loads(path.read_text(encoding="utf-8"))
    built = [Built(**{**it, "case": Case(**it["case"])}) for it in manifest["cases"]]
    return built, [Benchmark(**it) for it in manifest["benchmarks"]]
