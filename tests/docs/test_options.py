"""Other sources of ops, customising, and the output folder."""

import re

import pytest

from opdoc.docs import build_site
from opdoc.docs.history import History
from opdoc.languages.base import Context
from opdoc.registry import Source, load_registry
from opdoc.versions import release_registry, releases
from tests.awkward_ops import awkward_op_list
from tests.docs.support import code_blocks, dead_links, marks, read, text_of
from tests.support import AWKWARD, opdoc


def build(folder, source, **choices):
    build_site(Context(load_registry(source), **choices), folder)
    assert dead_links(folder) == []


def test_an_older_release_shows_its_own_ops_and_no_later_history(tmp_path):
    build(tmp_path, Source("2.15", only=("MatMul",)))
    page = read(tmp_path, "ops/MatMul.html")
    assert "transpose_a" in page
    assert "grad_a" not in page
    assert sorted(file.stem for file in (tmp_path / "releases").iterdir()) == ["2.13", "2.14", "2.15", "index"]


def test_since_is_the_start_of_an_unbroken_run_of_releases():
    known = releases()[: releases().index("2.20") + 1]
    history = History(release_registry("2.20"))
    for op in release_registry("2.20").values():
        versions = [release_registry(release).get(op.name) for release in known]
        for attr in ("", *op.attrs_by_name):
            gaps = [at for at, one in enumerate(versions) if not one or (attr and attr not in one.attrs_by_name)]
            assert history.since(op.name, attr) == (known[gaps[-1] + 1] if gaps else f"{known[0]} or earlier")


def test_the_emgu_dialect_shows_the_published_form(tmp_path):
    build(tmp_path, Source(only=("BatchFunction",)), dialect="emgu")
    signature = code_blocks(read(tmp_path, "ops/BatchFunction.html"), "signature")["csharp"]
    assert "Output in_tensors" in signature
    assert "Function f" not in signature


@pytest.mark.slow
def test_a_library_gets_a_site_of_its_own_ops(tmp_path, custom_op_library):
    build(tmp_path, Source(libraries=(custom_op_library,)))
    assert {file.stem for file in (tmp_path / "ops").iterdir()} == {
        "AddScaled",
        "Demo_RepeatText",
        "SplitSigns",
        "index",
    }
    page = read(tmp_path, "ops/AddScaled.html")
    assert (marks(page, "float32")[0], marks(page, "float64")[0]) == ("registered", "unsupported")
    assert "--library libdemo_ops.so" in read(tmp_path, "start.html")


@pytest.mark.slow
def test_made_up_ops_keep_their_pages_whole_and_the_same_in_any_run(tmp_path):
    (tmp_path / "ops.pbtxt").write_text(awkward_op_list(seed=7, count=140), encoding="utf-8")
    arguments = ("site", "--ops", tmp_path / "ops.pbtxt", "-o", tmp_path / "site")
    opdoc(*arguments, env={"PYTHONHASHSEED": "1"})
    assert dead_links(tmp_path / "site") == []
    for file in (tmp_path / "site").rglob("*.html"):
        body = file.read_text(encoding="utf-8").partition("<body>")[2]
        assert "<script" not in body
        for tag in ("div", "p", "code", "span", "a", "table", "pre"):
            assert len(re.findall(f"<{tag}[ >]", body)) == body.count(f"</{tag}>"), (file, tag)
    assert "(0 of " in opdoc(*arguments, env={"PYTHONHASHSEED": "2", "LC_ALL": "C"}).stderr


def test_stale_pages_go_and_the_users_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    build(tmp_path, Source(str(AWKWARD)))
    before = (tmp_path / "_static/base.css").stat().st_mtime_ns
    build(tmp_path, Source(str(AWKWARD), exclude=("EveryAttr",)))
    assert not (tmp_path / "ops/EveryAttr.html").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert (tmp_path / "_static/base.css").stat().st_mtime_ns == before


@pytest.mark.slow
def test_title_logo_templates_and_styles_can_be_changed(tmp_path):
    (tmp_path / "mine/site/static").mkdir(parents=True)
    (tmp_path / "mine/site/static/custom.css").write_text(":root { --accent: teal; }")
    layout = tmp_path / "mine/site/layout.html"
    layout.write_text('{% extends "!site/layout.html" %}\n{% block footer %}{{ super() }}<p>Ask us.</p>{% endblock %}')
    (tmp_path / "acme.png").write_bytes(b"an image")
    arguments = ("site", "--ops", AWKWARD, "-o", "out", "--templates", "mine")
    opdoc(*arguments, "--title", "Acme <ops>", "--logo", "acme.png", cwd=tmp_path)
    for page in ("index.html", "ops/Hostile.html"):
        assert all(part in read(tmp_path / "out", page) for part in ("Acme &lt;ops&gt;", "logo.png", "Ask us."))
    assert (tmp_path / "out/_static/logo.png").read_bytes() == b"an image"
    assert "teal" in read(tmp_path / "out", "_static/custom.css")
    assert "Made by opdoc" in text_of(read(tmp_path / "out", "index.html"))

    layout.write_text("\n{{ no_such_thing }}")
    assert "layout.html:2: 'no_such_thing' is undefined" in opdoc(*arguments, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(("option", "name"), [("--logo", "absent.svg"), ("--logo", AWKWARD), ("--results", AWKWARD)])
def test_a_wrong_file_is_named_and_nothing_is_written(tmp_path, option, name):
    assert str(name) in opdoc("site", "--ops", AWKWARD, "-o", tmp_path / "out", option, name, status=2).stderr
    assert not (tmp_path / "out").exists()
