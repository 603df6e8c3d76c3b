"""These run under `offramp exec -- pytest`, in an environment that has the wheel."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs a script under an `offramp exec` of its own."""

    def run(source, *options, **variables):
        script = tmp_path / "script.py"
        script.write_text(source)
        command = [f"{sys.prefix}/bin/offramp", "exec", *options, "--", sys.executable, script]
        return subprocess.run(
            command, capture_output=True, text=True, env=os.environ | variables, timeout=600
        )

    return run
