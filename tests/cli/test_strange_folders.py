"""Commands run in a folder that someone else filled, such as a downloaded model's."""

import os
import shutil

import pytest

from opdoc.cli.settings import nearest_settings
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.templates import Templates
from opdoc.registry import Source, load_registry
from tests.support import AWKWARD, DATA, opdoc

SETTINGS = '[tool.opdoc]\nonly = "Neg"\n'
ANOTHER_USER = 54321


@pytest.mark.parametrize("settings", ['library = "absent.so"', "not TOML"])
@pytest.mark.parametrize("before", [(), ("--settings", "pyproject.toml")])
def test_check_takes_nothing_from_the_folder(tmp_path, settings, before):
    (tmp_path / "pyproject.toml").write_text(f"[tool.opdoc]\n{settings}")
    (tmp_path / "click.py").write_text("raise SystemExit(9)")
    shutil.copy(DATA / "graph.pbtxt", tmp_path)
    assert opdoc(*before, "check", "graph.pbtxt", "--against", "2.22", cwd=tmp_path).stderr == ""


@pytest.mark.parametrize(
    ("key", "command"),
    [("library", "list"), ("library", "snapshot -o x"), ("templates", "show Neg"), ("cases", "conform Neg")],
)
def test_a_setting_that_loads_code_is_announced_first(tmp_path, key, command):
    (tmp_path / "pyproject.toml").write_text(f'[tool.opdoc]\n{key} = "absent"')
    notice, refusal = opdoc(*command.split(), cwd=tmp_path, status=2).stderr.splitlines()
    assert f"loading code from '{tmp_path}/absent', as `{key}` in '{tmp_path}/pyproject.toml' asks" in notice
    assert "absent" in refusal


@pytest.mark.parametrize("command", ["list", "show --help", "show Neg --templates ."])
def test_a_setting_that_is_not_used_is_not_announced(tmp_path, command):
    (tmp_path / "pyproject.toml").write_text('[tool.opdoc]\ntemplates = "absent"\ncases = "absent"')
    assert opdoc(*command.split(), "--ops", "2.15", cwd=tmp_path).stderr == ""


@pytest.mark.parametrize("make_mark", ["mkdir", "touch"])  # In a git worktree it is a file.
def test_the_search_stops_at_the_repositorys_root(tmp_path, monkeypatch, make_mark):
    (tmp_path / "clone/model").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "clone/model")
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    assert nearest_settings() == tmp_path / "pyproject.toml"
    getattr(tmp_path / "clone/.git", make_mark)()
    assert nearest_settings() is None
    (tmp_path / "clone/pyproject.toml").write_text(SETTINGS)
    assert nearest_settings() == tmp_path / "clone/pyproject.toml"


@pytest.mark.linux
@pytest.mark.parametrize("theirs", ["pyproject.toml", "target"])
def test_another_users_file_is_passed_over(tmp_path, monkeypatch, capsys, theirs):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    (tmp_path / "shared").mkdir()
    monkeypatch.chdir(tmp_path / "shared")
    for path in (tmp_path / "pyproject.toml", tmp_path / "shared/target"):
        path.write_text(SETTINGS)
    os.symlink("target", "pyproject.toml")
    os.lchown(theirs, ANOTHER_USER, -1)
    assert nearest_settings() == tmp_path / "pyproject.toml"
    assert "another user owns" in capsys.readouterr().err


def render(folder, source):
    (folder / "mine.jinja").write_text(source)
    context = Context(load_registry(Source(str(AWKWARD))), Templates(folder))
    return context.templates.render("mine.jinja", context=context, path=folder / "file.txt", lazy=(n for n in "ab"))


@pytest.mark.parametrize(
    "expression",
    [
        "cycler.__init__.__globals__.os.getcwd()",
        "(context | attr('__class__')).__name__",
        "'{0.__class__.__name__}'.format(context)",
        "context['__dict__']",
        "lazy.gi_frame.f_globals",
        "path.write_text('x')",
        "path.parent.joinpath('mine.jinja').read_text()",
        "([path] | map(attribute='touch') | first)()",
        "context.templates.environment",
        "context.templates.copy('..')",
        "context.registry.op_list.DESCRIPTOR",
    ],
)
def test_a_template_cannot_leave_the_sandbox(tmp_path, expression):
    with pytest.raises(OpdocError, match=r"mine\.jinja:1: .*unsafe"):
        render(tmp_path, f"{{{{ {expression} }}}}")
    assert not (tmp_path / "file.txt").exists()


def test_a_template_can_do_what_templates_usually_do(tmp_path):
    source = """{% set seen = [] %}{% set last = namespace(index=0) %}
{% for letter in lazy %}{% set _ = seen.append(letter.upper()) %}{% set last.index = loop.index %}{% endfor %}
{{ seen | join }} {{ last.index }} {{ path.name }} {{ "{:,}".format(1000) }} {{ context.registry.Search.name }}"""
    assert render(tmp_path, source) == "AB 2 file.txt 1,000 Search"
