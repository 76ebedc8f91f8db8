import shutil

import pytest

from opdoc.cli.settings import read_settings
from opdoc.errors import OpdocError
from tests.support import AWKWARD, opdoc

SETTINGS = """[project]
name = "mine"

[tool.opdoc]
ops = "défs/my ops.pbtxt"  # Relative to this file.
only = ["H*", "Object"]
exclude = "Hostile"
namespace = "Acme.Ops"
lang = ["csharp"]
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "défs").mkdir()
    shutil.copy(AWKWARD, tmp_path / "défs/my ops.pbtxt")
    (tmp_path / "pyproject.toml").write_text(SETTINGS, encoding="utf-8")
    return tmp_path


def test_settings_apply_from_any_folder_of_the_project(project):
    assert opdoc("list", cwd=project / "défs").stdout.split() == ["HTTPCode", "HttpCode", "Object"]


def test_the_command_line_wins(project):
    assert opdoc("list", "--only", "Search", cwd=project).stdout == "Search\n"
    assert opdoc("--no-settings", "list", "MatMul", "--ops", "2.15", cwd=project).stdout == "MatMul\n"


@pytest.mark.slow
def test_settings_reach_the_bindings(project):
    opdoc("--settings", project / "pyproject.toml", "bindings", "-o", project / "out")
    assert [folder.name for folder in (project / "out").iterdir()] == ["csharp"]
    assert "namespace Acme.Ops" in (project / "out/csharp/Graph.cs").read_text(encoding="utf-8")


def test_a_broken_file_that_says_nothing_to_opdoc_is_ignored(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project\n")
    assert opdoc("list", "Abs", "--ops", "2.15", cwd=tmp_path).stdout == "Abs\n"


def test_crlf_and_a_bom_change_nothing(project):
    path = project / "pyproject.toml"
    clean = read_settings(path)
    path.write_text(SETTINGS, encoding="utf-8-sig", newline="\r\n")
    assert read_settings(path) == clean


def test_a_release_is_not_taken_for_a_path(tmp_path):
    (tmp_path / "s.toml").write_text('[tool.opdoc]\nops = "2.15"\napi-defs = "installed"')
    assert read_settings(tmp_path / "s.toml") == {"ops": "2.15", "api-defs": ["installed"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("api_defs = 'x'", r":3: .* no setting 'api_defs'. Did you mean api-defs\?"),
        ("zzz = 1", ":3: .* The settings are api-defs, "),
        ("ops = 2.20", ":3: ops must be a string, in quotes"),
        ("only = ['A', 1]", ":3: only must be a string or a list of strings"),
        ("package = ['a']", ":3: package must be a string,"),
        ("lang = 'rust'", ":3: lang: 'rust' is unknown"),
        ("only = ['A", ":3: not TOML"),
        ("only = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:16],
)
def test_mistakes_name_the_line(tmp_path, line, message):
    (tmp_path / "s.toml").write_text(f"# api_defs = 1\n[tool.opdoc]\n{line}")
    with pytest.raises(OpdocError, match=message):
        read_settings(tmp_path / "s.toml")


def test_a_named_file_must_have_the_table(tmp_path):
    (tmp_path / "s.toml").write_text("only = 'A'")
    assert "no [tool.opdoc] table" in opdoc("--settings", tmp_path / "s.toml", "list", status=2).stderr


@pytest.mark.parametrize(("option", "language"), [("--namespace", "csharp"), ("--package", "java")])
def test_a_namespace_or_package_must_be_one(tmp_path, option, language):
    done = opdoc("bindings", "--ops", AWKWARD, "--lang", language, option, "../x", "-o", tmp_path, status=2)
    assert "'../x' is not a" in done.stderr
