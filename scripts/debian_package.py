#!/usr/bin/env python3
"""Build a Debian package around a built `offramp` command."""

from __future__ import annotations

import argparse
import gzip
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What the command starts or opens at run time, which dpkg-shlibdeps cannot see.
DEPENDS = "clang-22, libllvm22, libclang1-22, libisl23"
CONTROL = """\
Package: offramp
Version: {version}
Architecture: {architecture}
Maintainer: The offramp project
Installed-Size: {kilobytes}
Depends: {libraries}, {depends}
Suggests: libomp-22-dev, lld-22
Section: devel
Priority: optional
Description: run CUDA and HIP programs with or without a GPU
 offramp builds and runs unmodified CUDA and HIP programs, and any PTX, on the
 CPU or on a GPU. It stands in for nvcc, hipcc and CUDA's driver, and comes
 with a checker and a profiler.
"""


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    """Run a command that must succeed, and give what it prints."""
    return subprocess.run(
        command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout.strip()


def notices() -> str:
    """Give the licences of the crates that are linked in, each text once."""
    listing = ["cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]
    lines = output(*listing, "-p", "offramp-cli", "-p", "offramp-capi").splitlines()
    linked = {tuple(line.split()[:2]) for line in lines if line}
    host = output("rustc", "--print=host-tuple")
    metadata = output("cargo", "metadata", "--format-version=1", f"--filter-platform={host}")
    users: dict[str, list[str]] = {}
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.glob("LICEN[CS]E*"))
            texts = [file.read_text(encoding="utf-8") for file in files if file.is_file()]
            for text in texts or [f"Licensed under {crate['license']}.\n"]:
                users.setdefault(text, []).append(crate["name"])
    return "".join(f"\n== {', '.join(names)} ==\n\n{text}" for text, names in users.items())


def lay_out(command: Path, usr: Path) -> None:
    """Put the package's files under its `usr` folder."""
    (usr / "bin").mkdir(parents=True)
    output("strip", "--strip-debug", command, "-o", usr / "bin/offramp")
    output(command, "write-manuals", usr / "share")
    for page in list(usr.glob("share/man/man1/*.1")):
        page.with_suffix(".1.gz").write_bytes(gzip.compress(page.read_bytes(), mtime=0))
        page.unlink()
    doc = usr / "share/doc/offramp"
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, doc / folder)
    for name in ("README.md", "CREDITS.md"):
        shutil.copy(ROOT / name, doc)
    own = "offramp is under the licence below or, at your option, under the one in\n"
    own += "/usr/share/common-licenses/Apache-2.0.\n\n"
    own += (ROOT / "LICENSE-MIT").read_text(encoding="utf-8")
    (doc / "copyright").write_text(own + notices(), encoding="utf-8")


def libraries(executable: Path, scratch: Path) -> str:
    """Give the packages of the shared libraries that an executable links."""
    (scratch / "debian").mkdir()
    (scratch / "debian/control").touch()
    return output("dpkg-shlibdeps", "-O", executable, cwd=scratch).removeprefix("shlibs:Depends=")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path)
    parser.add_argument("folder", type=Path, help="where the package goes")
    args = parser.parse_args()
    command = args.command.resolve()
    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="offramp-package-") as scratch:
        tree = Path(scratch, "tree")
        lay_out(command, tree / "usr")
        control = CONTROL.format(
            version=output(command, "--version").split()[-1],
            architecture=output("dpkg", "--print-architecture"),
            kilobytes=sum(file.stat().st_size for file in tree.rglob("*")) // 1024,
            libraries=libraries(command, Path(scratch)),
            depends=DEPENDS,
        )
        (tree / "DEBIAN").mkdir()
        (tree / "DEBIAN/control").write_text(control, encoding="utf-8")
        output("chmod", "-R", "u=rwX,go=rX", tree)
        print(output("dpkg-deb", "--root-owner-group", "--build", tree, args.folder.resolve()))


if __name__ == "__main__":
    main()
