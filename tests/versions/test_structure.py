"""What `check` leaves to the installed TensorFlow, and the targets that it takes."""

import json

import pytest

from opdoc.errors import OpdocError
from opdoc.registry import probing
from opdoc.registry.bundled import release_registry
from opdoc.registry.installed import TensorFlow
from opdoc.registry.op_lists import snapshot_bytes
from opdoc.registry.snapshots import Stamp, encode
from opdoc.versions.check import check_model
from opdoc.versions.check_report import report_lines
from opdoc.versions.models import read_model
from opdoc.versions.targets import find_target
from tests.support import AWKWARD, DATA, opdoc
from tests.versions.support import FLOAT, call, function, library, node

X = node("Placeholder", 0, "x", dtype=FLOAT)
INTEGER = node("Placeholder", 0, "i", dtype="type: DT_INT32")
VECTOR = node("Placeholder", 0, "v", dtype=FLOAT, shape="shape { dim { size: 2 } }")


@pytest.fixture
def check(tmp_path):
    def check(model, against="2.22", *libraries):
        (tmp_path / "model").write_text(model)
        return check_model(read_model(tmp_path / "model"), find_target(str(against), None, libraries))

    return check


def texts(check):
    return [finding.problem.text for finding in check.findings if finding.problem.effect != "note"]


def test_a_graph_that_tensorflow_refuses_runs_on_no_release(check):
    found = check(node("Abs", 1, T=FLOAT))
    assert texts(found) == ["TensorFlow refuses the graph: Node 'n': Unknown input node 'x'"]
    assert (found.outcome, found.runs_on) == ("fails", [])


def test_a_python_type_that_must_be_registered_is_not_judged(check):
    spec = 'type_spec_value { type_spec_class: REGISTERED_TYPE_SPEC type_spec_class_name: "my.Box" }'
    saved = f'concrete_functions {{ key: "f" value {{ output_signature {{ list_value {{ values {{ {spec} }} }} }} }} }}'
    found = check(f"graph_def {{ {X} {library(function('f'))} }} object_graph_def {{ {saved} }}")
    assert (found.outcome, "`my.Box`, a Python type" in texts(found)[0]) == ("unjudged", True)


BODIES = {
    "dangling": (node("Abs", 1, T=FLOAT), "it has no tensor 'x'"),
    "output_name": (X + node("Abs", ["x:other:0"], T=FLOAT), "it has no tensor 'x:other:0'"),
    "output_number": (X + node("Abs", ["x:output:1"], T=FLOAT), "it has no tensor 'x:output:1'"),
    "edge": (INTEGER + node("Abs", ["i:output:0"], T=FLOAT), "was passed int32"),
    "invalid": (node("Placeholder", dtype="type: DT_INVALID"), "invalid DataType"),
    "rank": (VECTOR + node("MatMul", ["v:output:0"] * 2, T=FLOAT), "must be rank 2"),
    "cycle": (node("NoOp", ["^n"]), "cycle"),
    "twice": (X + X, "not unique"),
}


def test_a_function_is_judged_if_something_calls_it(check):
    functions = [function(name + suffix, body) for name, (body, _) in BODIES.items() for suffix in ("", "_uncalled")]
    whole_list = node("IdentityN", ["x:output:0"] * 2, "both", T="list { type: [DT_FLOAT, DT_FLOAT] }")
    functions.append(function("sound", X + whole_list + node("AddN", ["both:output"], T=FLOAT, N="i: 2")))
    found = texts(check("".join(call(name, name) for name in (*BODIES, "sound")) + library(*functions)))
    assert len(found) == len(BODIES), found
    for name, (_, cause) in BODIES.items():
        assert any(f"the function `{name}`" in text and cause in text for text in found), (name, found)


def test_a_fault_that_has_its_own_finding_is_not_reported_twice(check):
    assert texts(check(X + node("Abs", 1))) == ["`T` is required there, and the node does not set it"]


@pytest.mark.slow
def test_an_op_that_the_installed_tensorflow_lacks_is_judged_by_its_definition_there(check):
    inside = call("f", "call") + library(function("f", X + node("RelayoutGrad", ["x:output:0"] * 2, T=FLOAT)))
    assert "refuses" not in str(texts(check(X + node("RelayoutGrad", 2, T=FLOAT) + inside, "2.13")))
    assert "was passed int32" in texts(check(X + INTEGER + node("RelayoutGrad", ["x", "i"], T=FLOAT), "2.13"))[0]


def test_what_was_not_judged_is_no_pass(tmp_path):
    template = function("f", node("Placeholder", dtype='placeholder: "T"')).replace(
        '"f"', '"f" attr { name: "T" type: "type" }'
    )
    (tmp_path / "model").write_text(node("f", T=FLOAT) + library(template))
    report = json.loads(opdoc("check", tmp_path / "model", "--json", status=1).stdout)
    assert (report["verdict"], report["oldest_release"]) == ("unjudged", None)


def test_a_model_that_kills_tensorflow_fails_but_a_lack_of_memory_is_no_finding(check, monkeypatch):
    find_target("installed")  # Before its probe is replaced.
    monkeypatch.setattr(probing, "_run", lambda *_: probing._Failure(-6, probing.probe.INPUT, "", said))
    said = "Check failed: 1 == 2"
    assert texts(check(X)) == [f"TensorFlow cannot read it: it crashed while loading (Aborted): {said}"]
    said = "std::bad_alloc"
    with pytest.raises(OpdocError, match="not enough memory"):
        check(X)


def test_a_snapshot_without_kernels_borrows_those_of_its_release_or_is_no_pass(check, tmp_path, monkeypatch):
    monkeypatch.setattr(TensorFlow, "judge", lambda self, graphs, *_: ([""] * len(graphs), None))
    registry = release_registry("2.15").select(["Const", "Placeholder"])
    (tmp_path / "ops.binpb").write_bytes(snapshot_bytes(registry, "ops.binpb"))
    assert "The kernels consulted are those of TensorFlow 2.15." in report_lines(check(X, tmp_path / "ops.binpb"))
    op_list = type(registry.op_list)(op=map(registry.op_def, registry))
    (tmp_path / "ops.binpb").write_bytes(encode(op_list, Stamp(tensorflow="9.9.0"), as_text=False, compressed=False))
    assert check(X, tmp_path / "ops.binpb").outcome == "unjudged"
    with pytest.raises(OpdocError, match="Give it to --against"):
        check(X, "2.22", tmp_path / "ops.binpb")
    assert find_target(str(AWKWARD)).title.endswith(f"with {AWKWARD}")


@pytest.mark.slow
def test_a_library_or_its_snapshot_supplies_custom_ops(check, tmp_path, custom_op_library):
    snapshot = tmp_path / "demo.pbtxt"
    opdoc("snapshot", "--library", custom_op_library, "-o", snapshot)
    snapshot.write_text(snapshot.read_text(), encoding="utf-8-sig", newline="\r\n")
    constant = node("Const", 0, "x", dtype=FLOAT, value="tensor { dtype: DT_FLOAT }")
    model = constant + node("AddScaled", 2, T=FLOAT)
    for target in (("2.18", custom_op_library), ("2.18", snapshot), (snapshot,)):
        assert check(model, *target).outcome == "same"
        assert "no CPU kernel for `T` = `float64`" in texts(check(model.replace("FLOAT", "DOUBLE"), *target))[0]
    assert "was passed int32" in texts(check(constant + INTEGER + node("AddScaled", ["x", "i"], T=FLOAT), snapshot))[0]
    assert "records no kernels" in texts(check(model, "2.18", DATA / "snapshot-format-1.pbtxt"))[0]
