"""Builds the wheel for pip: the command, and in `lib/offramp` what it ships beside itself.

The setting `command=FILE` takes a command that is already built.
"""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from debian_package import ROOT, notices, output
from wheel.wheelfile import WheelFile

METADATA = """\
Metadata-Version: 2.4
Name: offramp
Version: {version}
Summary: Run CUDA, HIP, Triton and PyTorch programs without a GPU
Requires-Python: >=3.10
Description-Content-Type: text/markdown

{readme}"""


def build_command() -> Path:
    if not shutil.which("cargo"):
        raise SystemExit("building offramp from source needs Rust, from https://rustup.rs")
    build = ["cargo", "build", "--locked", "--release", "--package", "offramp-cli"]
    subprocess.run(build, check=True, cwd=ROOT)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/offramp"


def copyright_of(library: str) -> Path | None:
    """The notice of the Debian package that holds a library."""
    if not shutil.which("dpkg-query"):
        return None
    query = ["dpkg-query", "--search", f"*/{Path(library).name}"]
    package = subprocess.run(query, capture_output=True, text=True).stdout.partition(":")[0]
    return Path("/usr/share/doc", package, "copyright") if package else None


def lay_out(tree: Path, command: Path, version: str, tag: str) -> None:
    data, info = tree / f"offramp-{version}.data", tree / f"offramp-{version}.dist-info"
    (data / "scripts").mkdir(parents=True)
    shutil.copy(command, data / "scripts/offramp")
    libraries = output(command, "write-shipped", data / "data/lib/offramp").splitlines()

    licences = info / "licenses"
    licences.mkdir(parents=True)
    for name in ("LICENSE-MIT", "LICENSE-APACHE", "CREDITS.md"):
        shutil.copy(ROOT / name, licences)
    (licences / "crates").write_text(notices(), encoding="utf-8")
    for library in libraries:
        if (notice := copyright_of(library)) and notice.exists():
            shutil.copy(notice, licences / notice.parent.name)
        else:
            print(f"warning: the wheel holds {library}, but not its licence")

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (info / "METADATA").write_text(METADATA.format(version=version, readme=readme), "utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: offramp\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    given = (config_settings or {}).get("command")
    command = Path(given).resolve() if given else build_command()
    version = output(command, "--version").split()[-1]
    tag = f"py3-none-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
    name = f"offramp-{version}-{tag}.whl"
    with tempfile.TemporaryDirectory() as tree:
        lay_out(Path(tree), command, version, tag)
        with WheelFile(Path(wheel_directory, name), "w") as wheel:
            wheel.write_files(tree)
    return name
