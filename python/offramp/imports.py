"""Runs an adapter around the import of its module. Every Python pays for what this imports."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# Each adapter is a context manager that takes the module, before any of its code has run.
ADAPTERS = {
    "torch": ("offramp.torch", "adapt"),
    "torch.utils.cpp_extension": ("offramp.torch", "adapt_extensions"),
    "triton": ("offramp.triton", "adapt"),
}


class Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ADAPTERS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.loader is None or spec.origin is None:
            return spec
        execute = spec.loader.exec_module

        def execute_adapted(module: ModuleType) -> None:
            # One loader may serve many modules.
            if module.__name__ != name:
                return execute(module)
            package, function = ADAPTERS[name]
            with getattr(__import__(package, fromlist=[function]), function)(module):
                return execute(module)

        spec.loader.exec_module = execute_adapted  # type: ignore[method-assign]
        return spec


def watch() -> None:
    sys.meta_path.insert(0, Finder())
