"""Python runs this at its start under `offramp exec`, which puts this folder first on its path."""

import os
import sys


def _start() -> None:
    # The hooks need what the frameworks do, but any Python may be a step of a build.
    if sys.version_info[:2] >= (3, 10):  # noqa: UP036
        from offramp import imports

        imports.watch()

    # The module that this one hides still runs.
    from importlib import machinery, util

    own = os.path.realpath(os.path.dirname(__file__))
    others = [folder for folder in sys.path if os.path.realpath(folder) != own]
    spec = machinery.PathFinder.find_spec(__name__, others)
    # Another build's copy of this file, from an outer `exec`, would in turn find this one.
    while spec and spec.origin and spec.origin.endswith("/toolkit/python/sitecustomize.py"):
        others = [it for it in others if os.path.abspath(it) != os.path.dirname(spec.origin)]
        spec = machinery.PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        sys.modules[__name__] = module = util.module_from_spec(spec)
        spec.loader.exec_module(module)


_start()
