#!/usr/bin/env python3
"""Build each case for an AMD GPU, and check the code object against the case's PTX.

Nothing is run. The metadata must describe the PTX's kernels, and the disassembly must hold what
the PTX's instructions call for.
"""

from __future__ import annotations

import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cases
import run

# One case, which waits in several ways, is built for the other generations too.
WIDE_TARGETS = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"]
TARGETS = {"spin_lock_in_warp.cu": ["gfx1030", "gfx1100", "gfx1201", *WIDE_TARGETS]}
DEFAULT_TARGETS = ["gfx1100", "gfx90a"]

# If the PTX has the first, the machine code must have the second.
COUNTERPARTS = {
    r"\bbar(rier)?\.(sync|red)": r"\bs_barrier",
    r"\bshfl\.|\bwave\.shuffle": r"\bds_bpermute_b32|\bv_readlane_b32",
    r"\b(ld|st)\.shared": r"\bds_",
    r"\batom\.\S*(cas|exch|min|max)": r"_atomic_|\bds_",
    r"\b(add|mul|fma)\.r[zmp]\.f64": r"\bs_round_mode|\bs_setreg\S* hwreg\(HW_REG_MODE",
    r"\bmatch\.": r"\bv_readlane_b32",
}

# The room for the count of a barrier's votes.
TALLY_BYTES = 128

DECLARATION = r"(?:\.align (\d+) )?\.[a-z](\d+) (?:\.ptr .*\.align \d+ )?([\w$]+)(?:\[(\d*)\])?"


@dataclass(frozen=True)
class Kernel:
    """What a launch has to agree with. Each parameter is an offset and a size."""

    parameters: list[tuple[int, int]]
    shared_bytes: int
    wave_size: int


class ToolError(Exception):
    """A command failed or complained."""


def output(*command: str) -> str:
    """Return what a command prints, if it has no complaint."""
    outcome = cases.execute(list(command))
    if outcome.status != 0 or outcome.stderr:
        raise ToolError(f"{Path(command[0]).name} ended with {outcome.status}: {outcome.stderr}")
    return outcome.stdout


def llvm(tool: str, *arguments: str) -> str:
    """Run one of LLVM's tools."""
    return output(shutil.which(f"{tool}-22") or tool, *arguments)


def lay_out(declarations: list[tuple[str, ...]]) -> list[tuple[int, int]]:
    """Give the offset and size of each match of DECLARATION."""
    places, end = [], 0
    for align, bits, _, count in declarations:
        offset = end + -end % int(align or int(bits) // 8)
        places.append((offset, int(bits) // 8 * int(count or 1)))
        end = sum(places[-1])
    return places


def declared_kernels(ptx: str, wave_size: int) -> dict[str, Kernel]:
    """Read the kernels from the PTX, with no help from offramp's own parser."""
    head = r"^[.\w ]*\.(entry|func) +(?:\([^)]*\) )?([\w$]+)(\([^)]*\))[^{;]*^\{(.*?)^\}"
    routines = re.findall(head, ptx, re.MULTILINE | re.DOTALL)
    bodies = {name: body for _, name, _, body in routines}
    kernels = {}
    for kind, name, parameters, _ in routines:
        if kind != "entry":
            continue
        words, pending = {name}, [name]
        while pending:
            found = set(re.findall(r"[\w$]+", bodies.get(pending.pop(), ""))) - words
            words |= found
            pending += found
        shared = re.findall(rf"(\.extern )?\.shared {DECLARATION}", ptx)
        reached = [each for each in shared if each[3] in words]
        end = max(map(sum, lay_out([each[1:] for each in reached if not each[0]])), default=0)
        if any(each[0] for each in reached):
            end += -end % 16
        if any("bar.red" in bodies.get(word, "") for word in words):
            end += TALLY_BYTES
        places = lay_out(re.findall(rf"\.param {DECLARATION}", parameters))
        kernels[name] = Kernel(places, end, wave_size)
    return kernels


def described_kernels(metadata: str) -> dict[str, Kernel]:
    """Read the kernels from the code object's notes."""
    kernels = {}
    for entry in re.split(r"^  - (?=\.)", metadata, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^    \.(\w+): +(\S+)", entry, re.MULTILINE))
        arguments = re.findall(
            r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +by_value", entry
        )
        kernels[fields["name"]] = Kernel(
            [(int(offset), int(size)) for offset, size in arguments],
            int(fields["group_segment_fixed_size"]),
            int(fields["wavefront_size"]),
        )
    return kernels


def compare(ptx: str, code_object: str, target: str) -> list[str]:
    """List the ways in which a code object does not fit its PTX."""
    notes = llvm("llvm-readelf", "--notes", "--dyn-syms", "--wide", code_object)
    code = llvm("llvm-objdump", "--disassemble", code_object)
    wave_size = 64 if target in WIDE_TARGETS else 32
    declared, described = declared_kernels(ptx, wave_size), described_kernels(notes)
    problems = [
        f"{name} is {declared.get(name)} in the PTX, but {described.get(name)} in the metadata"
        for name in declared | described
        if declared.get(name) != described.get(name)
    ]
    variables = re.findall(rf"^[.\w ]*\.(?:global|const) (?:\.attr\S+ )?{DECLARATION}", ptx, re.M)
    symbols = [f"{name}.kd" for name in declared] + [name for _, _, name, _ in variables]
    problems += [f"no symbol {name}" for name in symbols if f" {name}\n" not in notes]
    # No launch is cooperative, so a kernel that waits for its grid is cut short by a trap.
    kept = "".join(part for part in ptx.split(".entry") if "%envreg" not in part)
    problems += [
        f"the PTX has {cause}, but the code has no {effect}"
        for cause, effect in COUNTERPARTS.items()
        if re.search(cause, kept) and not re.search(effect, code)
    ]
    if not declared or code.count("s_endpgm") < len(declared):
        problems.append("a kernel has no code")
    other_mask = r"\bexec\b" if wave_size == 32 else r"saveexec_b32"
    if re.search(rf"<unknown>|\.long|{other_mask}", code):
        problems.append(f"the code has something that is no instruction for {wave_size} lanes")
    if f"amdgcn-amd-amdhsa--{target}\n" not in notes:
        problems.append("the metadata names another target")
    return [f"{target}: {problem}" for problem in problems]


def check(offramp: list[str], path: Path) -> list[str]:
    """Build one case for each of its targets."""
    case = cases.parse(path)
    build = [*offramp, "cc", *case.flags, str(path.resolve())]
    # A case that names its GPU is built for that one.
    named = [flag.partition("=")[2] for flag in case.flags if flag.startswith("--offload-arch=")]
    problems = []
    with tempfile.TemporaryDirectory(prefix="offramp-amd-") as directory:
        code_object = str(Path(directory, "case.hsaco"))
        try:
            ptx = output(*build, "-ptx", "-o", "-")
            for target in named or TARGETS.get(path.name, DEFAULT_TARGETS):
                output(*build, "--genco", f"--offload-arch={target}", "-o", code_object)
                problems += compare(ptx, code_object, target)
        except ToolError as error:
            problems += str(error).splitlines()
    return problems


if __name__ == "__main__":
    sys.exit(run.main(check, __doc__))
