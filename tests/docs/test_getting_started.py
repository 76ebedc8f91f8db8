"""A reader follows the site's first steps, then pastes an op's example over the sample."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from opdoc.cases import cases_by_op
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from tests.docs.support import code_blocks, read, text_of
from tests.support import opdoc, require, require_tool, run

pytestmark = pytest.mark.slow


def tools_for(language):
    if language == "java":
        return require_tool(find_jdk, "JDK 22 or later").java.parent
    return Path(require(shutil.which("dotnet"), "the .NET SDK")).parent


@pytest.mark.linux
@pytest.mark.parametrize("shell", ["bash", "pwsh"])
@pytest.mark.parametrize(("language", "sample"), [("csharp", "Program.cs"), ("java", "Sample.java")])
def test_the_commands_run_a_pasted_example(tmp_path, language, sample, shell):
    path = os.pathsep.join(map(str, (tools_for(language), Path(sys.executable).parent, os.environ["PATH"])))
    (tmp_path / "pyproject.toml").write_text('[tool.opdoc]\nonly = ["ConcatV2", "Const", "Placeholder"]')
    opdoc("site", "-o", "site", cwd=tmp_path)
    section = read(tmp_path, "site/start.html").partition(f'<section data-for="{language}">')[2]
    write, *others = text_of(re.findall("(?s)<pre.*?</pre>", section)[shell == "pwsh"]).splitlines()
    (tmp_path / "example").write_text(code_blocks(read(tmp_path, "site/ops/ConcatV2.html"), "example")[language])

    script = "\n".join([write, f"cp example bindings/{language}/sample/{sample}", *others])
    no_servers = {"MSBUILDDISABLENODEREUSE": "1", "UseSharedCompilation": "false"}
    command = [require(shutil.which(shell), shell), "-ec" if shell == "bash" else "-Command", script]
    done = run(*command, cwd=tmp_path, env=no_servers | {"PATH": path})

    registry = installed_registry()
    (expected,) = cases_by_op(registry)["ConcatV2"][0].build(registry).references
    printed = re.findall(r"-?\d+(?:\.\d+)?", done.stdout.splitlines()[-1])
    assert list(map(float, printed)) == list(np.ravel(expected.value))
