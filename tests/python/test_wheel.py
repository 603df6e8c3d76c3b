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
"""


def test_triton_runs_with_the_shipped_llvm_and_no_clang(run, tmp_path):
    done = run(
        SCRIPT,
        OFFRAMP_CLANG="/absent",
        XDG_CACHE_HOME=str(tmp_path / "cache"),
        LD_DEBUG="files",
        LD_DEBUG_OUTPUT=str(tmp_path / "loader"),
    )
    assert done.stdout == "0.8415\n", done.stderr
    logs = [log.read_text() for log in tmp_path.glob("loader.*")]
    started = [re.findall(r"calling init: (.*)", log) for log in logs if "libLLVM.so.22" in log]
    assert started
    others = {it for files in started for it in files if not it.startswith(sys.prefix)}
    of_the_system = r"/(ld-linux-x86-64|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so"
    assert [it for it in others if not re.search(of_the_system, it)] == []


def test_cuda_source_without_clang_says_what_to_install(tmp_path):
    (tmp_path / "a.cu").write_text("int main() {}")
    command = [f"{sys.prefix}/bin/offramp", "cc", tmp_path / "a.cu"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and "apt install clang-22" in done.stderr
