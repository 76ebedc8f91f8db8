import json

import pytest
from google.protobuf import text_format

from opdoc.registry import Registry
from opdoc.registry.protos import message_class
from opdoc.versions import compare, release_changes, since, until
from opdoc.versions.callers import broken_callers
from tests.support import opdoc


def test_since_when_ops_and_attrs_exist():
    assert (since("MatMul"), since("MatMul", "transpose_a"), since("MatMul", "grad_a")) == ("2.12", "2.12", "2.16")
    assert (since("Conv"), since("Conv", "groups"), since("Mine"), since("MatMul", "mine")) == (
        "2.14",
        "2.14",
        None,
        None,
    )
    assert (until("RelayoutGrad"), until("MatMul")) == ("2.13", None)


def test_each_release_is_compared_with_the_one_before():
    assert release_changes("2.12").changes == ()
    assert release_changes("2.19").dropped == ["TfLiteSubgraphExecute"]
    assert [change.member for change in release_changes("2.16").changed["MatMul"]] == ["grad_a", "grad_b"]


def test_the_report_for_people():
    report = opdoc("diff", "2.15", "2.22").stdout
    assert report.startswith("From TensorFlow 2.15.1 to TensorFlow 2.22.1: 61 added, 2 dropped, 0 deprecated, ")
    assert "  MatMul\n    new attr `grad_a` (`bool`, default `false`)\n" in report
    assert "Breaks stored graphs\n  CustomAggregator, TfLiteSubgraphExecute, TpuHandleToProtoKey\n" in report


def test_the_report_for_programs_and_its_exit_status():
    report = json.loads(
        opdoc("diff", "2.22", "2.15", "--only", "MatMul", "--json", "--fail-on", "graphs", status=1).stdout
    )
    assert [(change["kind"], change["member"]) for change in report["changes"]] == [
        ("attr-dropped", "grad_a"),
        ("attr-dropped", "grad_b"),
    ]
    assert report["broken_graphs"] == ["MatMul"]
    assert {"op": "MatMul", "language": "java", "reason": "`gradA` is gone", "is_positional": False} in report[
        "broken_callers"
    ]


def test_prose_is_no_difference():
    assert "define the same 1,626 ops" in opdoc("diff", "2.22", "installed", "--fail-on", "callers").stdout


X = 'input_arg { name: "x" type: DT_FLOAT } '
TYPED_X = 'input_arg { name: "x" type_attr: "T" } '
Y = 'output_arg { name: "y" type: DT_FLOAT } '
DOTNET = {"csharp", "vb", "cpp", "fsharp"}
ALL = DOTNET | {"java", "python"}


def attr(name, kind="int", default="", more=""):
    return f'attr {{ name: "{name}" type: "{kind}" {default and f"default_value {{ {default} }}"} {more} }} '


def types(*names, default=""):
    return attr("T", "type", default, f"allowed_values {{ list {{ type: [{', '.join(names)}] }} }}")


def modes(*names):
    return attr("mode", "string", 's: "a"', f"allowed_values {{ list {{ s: {list(names)} }} }}")


K = attr("k", default="i: 1")
# The op before and after; whether stored graphs break; the languages where callers break, and where positional ones do.
CHANGES = {
    "optional attr added": (X, X + K, False, set(), ALL - {"java"}),
    "required attr added": (X, X + attr("k"), True, ALL, ALL - {"java"}),
    "attr dropped": (X + K, X, True, ALL, ALL - {"java"}),
    "attr retyped": (attr("k"), attr("k", "float"), True, ALL, set()),
    "default changed": (K, attr("k", default="i: 2"), True, ALL, set()),
    "default dropped": (K, attr("k"), True, ALL, set()),
    "default added": (attr("k"), K, False, {"java"}, set()),
    "optional attrs swapped": (
        K + attr("j", default="i: 1"),
        attr("j", default="i: 1") + K,
        False,
        set(),
        ALL - {"java"},
    ),
    "required attrs swapped": (attr("k") + attr("j"), attr("j") + attr("k"), False, ALL, set()),
    "minimum raised": (attr("k"), attr("k", more="has_minimum: true minimum: 2"), True, ALL, set()),
    "minimum dropped": (attr("k", more="has_minimum: true minimum: 2"), attr("k"), False, set(), set()),
    "dtype added": (TYPED_X + types("DT_FLOAT"), TYPED_X + types("DT_FLOAT", "DT_HALF"), False, set(), set()),
    "dtype dropped": (TYPED_X + types("DT_FLOAT", "DT_HALF"), TYPED_X + types("DT_FLOAT"), True, ALL, set()),
    "value added": (modes("a"), modes("a", "b"), False, set(), set()),
    "value dropped": (modes("a", "b"), modes("a"), True, ALL, set()),
    "input made generic": (X, TYPED_X + types("DT_FLOAT", "DT_HALF", default="type: DT_FLOAT"), False, set(), set()),
    "input retyped": (X, X.replace("FLOAT", "INT32"), True, ALL, set()),
    "input renamed": (X, X.replace('"x"', '"z"'), False, ALL - {"java", "cpp"}, set()),
    "input added": (X, X + X.replace('"x"', '"z"'), True, ALL, ALL - {"java"}),
    "input made a ref": (X, X.replace("}", "is_ref: true }"), True, ALL, set()),
    "output renamed": (Y, Y.replace('"y"', '"z"'), True, ALL - {"python"}, set()),
    "output added": (Y, Y + Y.replace('"y"', '"z"'), False, {"java", "python"}, set()),
    "output dropped": (Y + Y.replace('"y"', '"z"'), Y, True, ALL, set()),
    "removed before the old release": (X, X + "deprecation { version: 90 }", True, ALL, set()),
    "removed after the old release": (X, X + "deprecation { version: 150 }", False, ALL, set()),
    "to be removed": (X, X + "deprecation { version: 250 }", False, set(), set()),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_each_kind_of_change_breaks(name):
    def registry(body, graph_version):
        op_list = text_format.Parse(f'op {{ name: "Thing" {body} }}', message_class("OpList")())
        return Registry(op_list, graph_version=graph_version)

    old, new, breaks_graphs, callers, positional_callers = CHANGES[name]
    diff = compare(registry(old, 100), registry(new, 200))
    breaks = broken_callers(diff).get("Thing", [])
    assert list(diff.changed) == ["Thing"]
    assert any(change.breaks for change in diff.changes) == breaks_graphs
    assert {item.language for item in breaks if not item.is_positional} == callers
    assert {item.language for item in breaks if item.is_positional} == positional_callers


@pytest.mark.parametrize("op", ["Thing", "Session", "Acme>Thing"])
def test_a_new_type_parameter_breaks_java_whatever_the_class_is_called(op):
    def registry(output):
        text = f'op {{ name: "{op}" input_arg {{ name: "x" type_attr: "T" }} attr {{ name: "T" type: "type" }}'
        text += f' output_arg {{ name: "y" {output} }} }} op {{ name: "Acme_Thing" }}'
        return Registry(text_format.Parse(text, message_class("OpList")()))

    breaks = broken_callers(compare(registry("type: DT_FLOAT"), registry('type_attr: "T"')), ["java"])[op]
    assert "the result has 1 type parameters, where it had 0" in [item.reason for item in breaks]
