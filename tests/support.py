"""What tests in every folder need."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).with_name("data")
AWKWARD = DATA / "awkward.pbtxt"
REPOSITORY = Path(__file__).parent.parent


def require(found, what):
    """Returns `found`. If it is missing the test is skipped, except in CI, where that would hide it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def opdoc(*arguments, status=0, env=None, **options):
    """Runs the command as a user would, and checks its exit status."""
    done = subprocess.run(
        [sys.executable, "-m", "opdoc", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        **options,
    )
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    if status == 2:
        assert "Traceback" not in done.stderr
    return done
