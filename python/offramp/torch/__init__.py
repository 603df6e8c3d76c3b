"""PyTorch's CUDA device, on offramp's CPU device.

Its own kernels are machine code, so its CPU kernels serve for CUDA tensors. It reaches the device
for memory, streams and events, through stand-ins for NVIDIA's libraries.
"""

import os
import runpy
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from . import runtime

RELEASE, CUDA_RELEASE = "2.16", "13"


@contextmanager
def adapt(torch: ModuleType) -> Iterator[None]:
    folder = Path(torch.__file__ or "").parent
    if not (folder / "lib/libtorch_cuda.so").exists():
        yield
        return
    obstacle = unsupported(folder) or runtime.load_stand_ins(
        file for file in folder.glob("lib/lib*.so") if file.is_file()
    )
    if obstacle:
        yield
        withhold_cuda(torch, f"offramp cannot give PyTorch a CUDA device: {obstacle}")
        return

    if runtime.is_checked:
        # Each tensor then has an allocation of its own, whose bounds the checker knows.
        os.environ.setdefault("PYTORCH_NO_CUDA_MEMORY_CACHING", "1")
    yield
    from . import composites, operators

    operators.register()
    composites.register()
    torch._C._has_cudnn = False
    torch._C._set_cudnn_enabled(False)
    # A second thread would bring a second team of OpenMP's, which spins on the same cores.
    torch.autograd.set_multithreading_enabled(False)
    torch.cuda._lazy_call(lambda: runtime.host_offset(0))


def unsupported(folder: Path) -> str | None:
    about = runpy.run_path(str(folder / "version.py"))
    release, cuda = about["__version__"], about["cuda"]
    if release.startswith(f"{RELEASE}.") and str(cuda).startswith(f"{CUDA_RELEASE}."):
        return None
    return (
        f"this is PyTorch {release} for CUDA {cuda}, and only {RELEASE} for CUDA {CUDA_RELEASE} is "
        f"supported; run `pip install 'torch=={RELEASE}.*'`"
    )


def withhold_cuda(torch: ModuleType, reason: str) -> None:
    """PyTorch's CPU device still works, since other frameworks' tests compare with it."""

    def count() -> int:
        warnings.warn(reason, stacklevel=3)
        return 0

    def refuse() -> NoReturn:
        raise RuntimeError(reason)

    torch._C._cuda_getDeviceCount = count
    torch.cuda._lazy_init = refuse


@contextmanager
def adapt_extensions(module: ModuleType) -> Iterator[None]:
    yield
    if "offramp.torch.operators" not in sys.modules:
        return

    def accept(*_compiler: Any) -> None:
        """nvcc would need PyTorch's release of CUDA, and a host compiler that it knows."""

    module.__dict__["_check_cuda_version"] = accept
    folders = [os.environ.get("CPATH"), str(Path(__file__).with_name("include"))]
    os.environ["CPATH"] = os.pathsep.join(filter(None, folders))
