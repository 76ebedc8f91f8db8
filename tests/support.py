"""What tests in every folder need."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from opdoc.errors import OpdocError

DATA = Path(__file__).with_name("data")
AWKWARD = DATA / "awkward.pbtxt"
REPOSITORY = Path(__file__).parent.parent


def require(found, what):
    """Returns `found`. If it is missing the test is skipped, except in CI, where that would hide it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def require_tool(find, what):
    """Likewise for what `find` returns, or says is missing."""
    try:
        return find()
    except OpdocError:
        return require(None, what)


def run(*command, status=0, env=None, **options):
    """Runs a program with `env` added to the environment, checks its exit status, and returns the finished process."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options
    )
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done


def opdoc(*arguments, status=0, **options):
    """Runs the command as a user would."""
    done = run(sys.executable, "-m", "opdoc", *arguments, status=status, **options)
    if status == 2:
        assert "Traceback" not in done.stderr
    return done


def observations(output):
    """The .NET and Java test programs print a name, a tab and what they saw."""
    return dict(line.split("\t", 1) for line in output.splitlines() if "\t" in line)


def blocks(page, language):
    """The code blocks in `language` of a page in docs/, or of the Markdown file at an absolute path."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return [body for name, body in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text) if name == language]


def readme_figure(words):
    """The number that follows `words` in the README."""
    text = " ".join((REPOSITORY / "README.md").read_text(encoding="utf-8").split())
    return int(re.search(rf"{re.escape(words)} (\d[\d,]*)", text)[1].replace(",", ""))
