"""Time the modules that train.py loads, with an empty kernel cache and then with a full one.

A module's time is that of cuModuleLoadData, cuModuleGetFunction and the first cuLaunchKernel, which
is where its kernel is compiled or read from the cache. Run this under `offramp exec`.
"""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from tinygrad.runtime.autogen import cuda
from tinygrad.runtime.ops_cuda import CUDAProgram
from train import train


class Clock:
    """Adds up the time that is spent in the driver's calls."""

    def __init__(self, *names: str) -> None:
        self.seconds = 0.0
        for name in names:
            setattr(cuda, name, self.around(getattr(cuda, name)))

    def around(self, call: Callable[..., int]) -> Callable[..., int]:
        def timed(*arguments: object) -> int:
            start = time.perf_counter()
            status = call(*arguments)
            self.seconds += time.perf_counter() - start
            return status

        return timed


def milliseconds_by_module() -> list[float]:
    """Run the script, charging each program for its making and its first call."""
    clock = Clock("cuModuleLoadData", "cuModuleGetFunction", "cuLaunchKernel")
    seconds: dict[tuple[object, str], float] = {}

    def charge_first(method: str) -> None:
        original = getattr(CUDAProgram, method)

        def charged(program: object, *arguments: object, **options: object) -> object:
            before = clock.seconds
            result = original(program, *arguments, **options)
            seconds.setdefault((program, method), clock.seconds - before)
            return result

        setattr(CUDAProgram, method, charged)

    charge_first("__init__")
    charge_first("__call__")
    train()
    launched = [program for program, method in seconds if method == "__call__"]
    return [1e3 * (seconds[it, "__init__"] + seconds[it, "__call__"]) for it in launched]


def main() -> None:
    """Each run is a process of its own, and they share a new cache."""
    print("| Cache | Modules | Median, ms | Longest, ms | All, ms |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(XDG_CACHE_HOME=cache, DEV="CUDA:PTX")
        for state in ("empty", "full"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                times = process.submit(milliseconds_by_module).result()
            figures = (f"{of(times):.2f}" for of in (statistics.median, max, sum))
            print("|", " | ".join([state, str(len(times)), *figures]), "|")


if __name__ == "__main__":
    main()
