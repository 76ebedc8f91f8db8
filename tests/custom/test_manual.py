"""The examples in custom-ops.md, versions.md and check.md. test_build.py runs the one that builds everything."""

import shlex
import shutil

import pytest

from tests.support import DATA, blocks, opdoc


@pytest.fixture
def folder(tmp_path, custom_op_library):
    (tmp_path / custom_op_library.name).symlink_to(custom_op_library)
    shutil.copy(DATA / "graph.pbtxt", tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", ["custom-ops.md", "versions.md", "check.md"])
def test_the_commands_run(page, folder):
    commands = [shlex.split(line)[1:] for block in blocks(page, "sh") for line in block.splitlines()]
    assert commands
    for arguments in commands:
        if arguments[0] != "build":
            opdoc(*arguments, cwd=folder)


@pytest.mark.slow
def test_the_settings_and_the_api_def_apply(folder):
    (folder / "pyproject.toml").write_text(*blocks("custom-ops.md", "toml"))
    (folder / "api_defs").mkdir()
    (folder / "api_defs/a.pbtxt").write_text(*blocks("custom-ops.md", ""))
    assert opdoc("list", cwd=folder).stdout.split() == ["AddScaled", "SplitSigns"]
    assert "A vector, such as" in opdoc("show", "SplitSigns", "--page", cwd=folder).stdout
