"""The wheel needs nothing of the system's LLVM."""

import re
import subprocess
import sys

SCRIPT = """
import torch, triton, triton.language as tl

@triton.jit
def sine(x):
    tl.store(x + tl.arange(0, 64), tl.extra.cuda.libdevice.sin(tl.load(x + tl.arange(0, 64))))

x = torch.ones(64, device="cuda")
sine[(1,)](x)
print(f"{x.mean():.4f}")

# The libraries of the process that compiled it, which waits for more.
import contextlib, os, pathlib
for process in pathlib.Path("/proc").glob("[0-9]*"):
    with contextlib.suppress(OSError):
        is_ours = os.environb[b"XDG_CACHE_HOME"] in (process / "environ").read_bytes()
        if is_ours and b"serve-compiler" in (process / "cmdline").read_bytes():
            print((process / "maps").read_text())
"""


def test_triton_runs_with_the_shipped_llvm_and_no_clang(run, tmp_path):
    done = run(SCRIPT, OFFRAMP_CLANG="/absent", XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert done.stdout.startswith("0.8415\n"), done.stderr
    libraries = set(re.findall(r"/.*\.so[.0-9]*$", done.stdout, re.MULTILINE))
    assert any("libLLVM" in it for it in libraries)
    others = {it for it in libraries if not it.startswith(sys.prefix)}
    of_the_system = r"/(ld-linux-x86-64|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so"
    assert [it for it in others if not re.search(of_the_system, it)] == []


def test_cuda_source_without_clang_says_what_to_install(tmp_path):
    (tmp_path / "a.cu").write_text("int main() {}")
    command = [f"{sys.prefix}/bin/offramp", "cc", tmp_path / "a.cu"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and "apt install clang-22" in done.stderr
