"""`opdoc build --library`, and the cases that it works out from schemas."""

import json
import os
from pathlib import Path

import pytest

from opdoc.languages.base import Context
from opdoc.languages.dotnet import CSharp
from opdoc.languages.java import Java
from opdoc.languages.python import Python
from opdoc.registry import Source, load_registry
from tests.support import opdoc, require

HERE = Path(__file__).parent


def rows(path):
    return json.loads(path.read_text())["results"]


@pytest.mark.slow
def test_one_command_gives_bindings_results_and_a_site(custom_op_library, tmp_path):
    opdoc("build", "--library", custom_op_library, "--api-defs", HERE / "api_defs", "-o", tmp_path)
    results = {row["op"]: row for row in rows(tmp_path / "conformance.json")}
    assert {op: (row["status"], row["evidence"]) for op, row in results.items()} == dict.fromkeys(
        ["AddScaled", "Demo>RepeatText", "SplitSigns"], ("passed", "shape")
    )
    assert results["AddScaled"]["outputs"] == ["[1.5 , 0.75, 2.25]"]
    for part in ("bindings/csharp", "bindings/java", "bindings/python", "site"):
        files = (file for file in (tmp_path / part).rglob("*") if file.is_file())
        assert any(b"Parts the negative elements from the rest." in file.read_bytes() for file in files), part


@pytest.fixture
def tensorflow_text():
    """OPDOC_TEST_TENSORFLOW_TEXT is a folder that `pip install --no-deps --target` put tensorflow-text 2.22 in."""
    return Path(require(os.environ.get("OPDOC_TEST_TENSORFLOW_TEXT"), "OPDOC_TEST_TENSORFLOW_TEXT"), "tensorflow_text")


@pytest.mark.slow
def test_bindings_for_several_libraries_are_not_named_after_one(tensorflow_text):
    def names(*libraries):
        context = Context(load_registry(Source(libraries=libraries)))
        return CSharp(context).class_name, Java(context).api.facade, Python(context).package_name

    assert names(tensorflow_text) == ("TensorflowTextOps", "TensorflowTextOps", "tensorflow_text_ops")
    assert names(*tensorflow_text.glob("python/ops/_wh*.so")) == ("CustomOps", "CustomOps", "custom_ops")


@pytest.mark.slow
def test_a_librarys_summary_is_a_whole_sentence(tensorflow_text):
    registry = load_registry(Source(libraries=(tensorflow_text,)))
    # The second one's description is indented.
    for name, last_word in (("NormalizeUTF8", "rules."), ("FastWordpieceTokenizeWithOffsets", "algorithm.")):
        assert registry[name].summary.endswith(last_word)
        assert last_word not in registry[name].description.partition("\n")[0]


@pytest.mark.slow
def test_every_op_of_tensorflow_text_is_executed(tensorflow_text, tmp_path):
    options = ("--library", tensorflow_text, "--cases", HERE / "text_cases.py")
    opdoc("conform", *options, "--workers", "1", "--json", tmp_path / "results.json")
    results = rows(tmp_path / "results.json")
    assert [row for row in results if row["status"] != "passed" or row["evidence"] == "built"] == []
    assert len({row["op"] for row in results}) == 38
