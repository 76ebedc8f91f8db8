"""`opdoc build --library`, and the cases that it works out from schemas."""

import json
import os
from pathlib import Path

import pytest
from google.protobuf import text_format

from opdoc.cases import callable_ops
from opdoc.cases.derived import MAX_LOSSES, Refusal, derived_cases, guess_named, search
from opdoc.languages.base import Context
from opdoc.languages.dotnet import CSharp
from opdoc.languages.java import Java
from opdoc.languages.python import Python
from opdoc.registry import Registry, Source, installed_registry, load_registry
from opdoc.registry.protos import message_class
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


def guess_for(op):
    case, *_ = derived_cases(installed_registry()[op], installed_registry())
    return case, callable_ops(installed_registry())


def test_the_search_follows_a_complaint_and_its_name_gives_the_same_case_again():
    case, ops = guess_for("MatMul")

    def attempt(candidate):
        ranks = [len(given.shape.dims) for given in candidate.build(ops).program.inputs]
        return next((Refusal(f"Shape must be rank 2 but is rank {rank}") for rank in ranks if rank != 2), None)

    found = search(case, ops, attempt)
    assert attempt(case) and not attempt(found)
    assert guess_named(case, found.name).build(ops) == found.build(ops)


def test_the_search_gives_up_on_an_op_that_keeps_crashing():
    case, ops = guess_for("MatMul")
    tried = []
    assert search(case, ops, lambda candidate: tried.append(candidate) or Refusal("killed", is_loss=True)) is case
    assert len(tried) == MAX_LOSSES


def test_an_address_is_never_made_up_and_used():
    text = 'op { name: "Fetch" input_arg { name: "server_url" type: DT_STRING } is_stateful: true }'
    registry = Registry(text_format.Parse(text, message_class("OpList")()))
    (case,) = derived_cases(registry["Fetch"], registry)
    assert not case.build(registry).program.is_run
