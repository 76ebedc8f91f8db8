import json
import re

import pytest
from google.protobuf import text_format

from opdoc.errors import OpdocError
from opdoc.registry.bundled import release_registry
from opdoc.registry.kernels import recorded_kernels
from opdoc.registry.protos import message_class
from opdoc.versions.check import Checker, Target
from opdoc.versions.models import read_model
from tests.support import AWKWARD, DATA, opdoc

TEXT = (DATA / "graph.pbtxt").read_text()
GRAPH = text_format.Parse(TEXT, message_class("GraphDef")())
BINARY = GRAPH.SerializeToString()


def node(op, inputs=0, name="n", **attrs):
    entries = "".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    return f'node {{ name: "{name}" op: "{op}" input: {["x"] * inputs} {entries} }}'


@pytest.fixture
def problems(tmp_path):
    def problems(model, release, device=None):
        (tmp_path / "model").write_text(str(model))
        registry = release_registry(release)
        found = Checker(read_model(tmp_path / "model")).findings(Target(registry, recorded_kernels(registry), device))
        return [f"{item.problem.effect} {item.problem.op}: {item.problem.text}" for item in found]

    return problems


def test_a_newer_attr_at_its_default_is_only_a_note():
    report = opdoc("check", DATA / "graph.pbtxt", "--against", "2.15").stdout
    assert "MatMul: the attr `grad_a` is unknown there (new in 2.16), and harmless at its default `false`" in report
    assert "On TensorFlow 2.15.1 it loads and means the same." in report
    assert report.endswith("The oldest release that would run it unchanged is 2.13.\n")


def test_functions_are_checked_too():
    report = json.loads(opdoc("check", DATA / "graph.pbtxt", "--against", "2.12", "--json", status=1).stdout)
    (finding,) = report["findings"]
    assert (finding["kind"], finding["attr"], finding["nodes"]) == ("unknown-attr", "index_type", ["top in largest"])
    assert (report["verdict"], report["oldest_release"], len(report["notes"])) == ("fails", "2.13", 2)


FLOAT, INT8 = "type: DT_FLOAT", "type: DT_INT8"
INVERSE = node("BatchMatrixInverse", 1, T=FLOAT)
PROBLEMS = {
    "new op": (node("Conv"), "2.13", "fails Conv: unknown op: it is new in 2.14"),
    "dropped op": (node("RelayoutGrad"), "2.15", "fails RelayoutGrad: .*the last release with it is 2.13"),
    "custom op": (node("Mine"), "2.22", "fails Mine: .*pass --library"),
    "removed op": (INVERSE + "versions { producer: 13 }", "2.22", "fails .*removed .* 13: Use MatrixInverse"),
    "removed since": (INVERSE + "versions { producer: 12 }", "2.22", "note .*accepted from this graph's 12"),
    "dtype": (
        node("AsString", 1, T="type: DT_STRING"),
        "2.12",
        "fails AsString: `T` is `string`, which is not allowed",
    ),
    "new dtype": (node("Placeholder", dtype="type: DT_INT4"), "2.14", "fails .*`int4`, which does not exist there"),
    "ignored": (node("MatMul", 2, T=FLOAT, grad_a="b: true"), "2.15", "changes MatMul: .*value `true` is ignored"),
    "never known": (node("Abs", 1, T=FLOAT, mine="i: 1"), "2.22", "changes Abs: .*no default that opdoc knows"),
    "missing attr": (node("Abs", 1), "2.22", "fails Abs: `T` is required there"),
    "attr type": (node("MatMul", 2, T=FLOAT, transpose_a="i: 1"), "2.22", "fails .*must be of type `bool`"),
    "value": (node("BiasAdd", 2, T=FLOAT, data_format='s: "WHAT"'), "2.22", 'fails .*`"WHAT"`, which is not allowed'),
    "minimum": (node("AddN", 0, T=FLOAT, N="i: 0"), "2.22", "fails AddN: `N` must be at least 1"),
    "inputs": (node("AddN", 3, T=FLOAT, N="i: 2"), "2.22", "fails AddN: it takes 2 inputs there, and gets 3"),
    "consumer": (node("NoOp") + "versions { min_consumer: 1700 }", "2.15", "fails : .*needs 1700 or later"),
    "bad consumer": (node("NoOp") + "versions { bad_consumers: 1645 }", "2.15", "fails : .*rules that one out"),
    "no kernel anywhere": (node("Round", 1, T="type: DT_COMPLEX64"), "2.15", "note Round: no CPU kernel for `T` = "),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_kind_of_problem(problems, name):
    model, release, expected = PROBLEMS[name]
    found = [problem for problem in problems(model, release) if "kernel" in name or "kernel" not in problem]
    assert len(found) == 1 and re.match(expected, found[0]), found


def test_internal_ops_are_known(problems):
    assert problems(node("_Arg", T=FLOAT, index="i: 0"), "2.12") == []


def test_a_saved_model_is_held_against_the_defaults_that_it_was_written_with(problems):
    model = text_format.Parse(
        f"meta_graphs {{ graph_def {{ {node('LeakyRelu', 1)} }} }}", message_class("SavedModel")()
    )
    written = model.meta_graphs[0].meta_info_def.stripped_op_list.op
    written.append(release_registry("2.22").op_def("LeakyRelu"))
    assert problems(model, "2.22") == []
    written[0].attr[0].default_value.f = 0.5
    assert problems(model, "2.22") == [
        "changes LeakyRelu: `alpha` is left at its default, which is `0.2` there, not `0.5`"
    ]


def test_a_device_is_asked_about_ops_and_dtypes(problems, tmp_path):
    model = node("Cumsum", 2, T=INT8) + node("Cumsum", 2, "m", T="type: DT_INT32") + node("StringLower", 1, "s")
    assert problems(model, "2.22", "cpu") == []
    assert problems(model, "2.22", "xla") == [
        "fails Cumsum: no XLA kernel for `T` = `int8`",
        "fails StringLower: no XLA kernel",
    ]
    report = opdoc("check", tmp_path / "model", "--device", "tpu", status=1).stdout
    assert "StringLower: no TPU kernel\n    1 node: s\n" in report and "tensorflow-tpu" in report


def test_a_device_is_not_asked_about_what_no_signature_reaches(problems):
    graph = node("Placeholder", 0, "x", dtype=FLOAT) + node("Abs", 1, "y", T=FLOAT) + node("StringLower", 1, "saver")
    signature = 'signature_def { key: "run" value { outputs { key: "out" value { name: "%s:0" } } } }'
    assert problems(f"meta_graphs {{ graph_def {{ {graph} }} {signature % 'y'} }}", "2.22", "xla") == []
    assert len(problems(f"meta_graphs {{ graph_def {{ {graph} }} {signature % 'saver'} }}", "2.22", "xla")) == 1


@pytest.mark.slow
def test_a_library_supplies_custom_ops(tmp_path, custom_op_library):
    (tmp_path / "model").write_text(node("AddScaled", 2, T="type: DT_DOUBLE"))
    arguments = ("check", tmp_path / "model", "--against", "2.18", "--library", custom_op_library)
    assert "it comes from `libdemo_ops.so`" in opdoc(*arguments).stdout
    assert "no CPU kernel for `T` = `float64`" in opdoc(*arguments, "--device", "cpu", status=1).stdout


def test_every_form_of_a_model_reads_alike(tmp_path):
    def summary(path):
        (graph,) = read_model(path)
        return {op: [(use.attrs, use.inputs, use.nodes) for use in uses] for op, uses in graph.uses.items()}

    saved = message_class("SavedModel")(meta_graphs=[{"graph_def": GRAPH}])
    forms = {
        "modèle un/saved_model.pb": saved.SerializeToString(),
        "modèle deux/saved_model.pbtxt": str(saved).encode(),
        "model.meta": saved.meta_graphs[0].SerializeToString(),
        "graph.pb": BINARY,
        "windows.txt": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    }
    for name, content in forms.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
        assert summary(tmp_path / name.partition("/")[0]) == summary(DATA / "graph.pbtxt")


FAULTS = {
    "empty.pb": (b"", ": the file is empty"),
    "cut.pb": (BINARY[:-9], ": not a GraphDef or a SavedModel, or cut short"),
    "cut.pbtxt": (TEXT[: TEXT.index("DT_INT64")].encode(), ":23: not a GraphDef, or cut short"),
    "ops.pbtxt": (AWKWARD.read_bytes(), ": this is an OpList, not a GraphDef"),
    "ops.pb": (release_registry("2.15").op_list.SerializeToString(), ": this is an OpList, not a GraphDef"),
    "no_nodes.pbtxt": (b"versions { producer: 1 }", ": the model has no nodes"),
    "no_op.pbtxt": (b'\nnode { name: "x" }', ":2: the node 'x' has no name, or no valid op"),
    "model.keras": (b"PK\3\4", ": this is a Keras archive. Export a SavedModel"),
    "deep.pbtxt": (b"node { attr { value { " + b"func { attr { value { " * 9000, ": nested more than 100"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name):
    content, message = FAULTS[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OpdocError, match=re.escape(name + message)):
        read_model(tmp_path / name)


def test_a_folder_with_no_model_gives_status_2(tmp_path):
    assert "no saved_model.pb is in this folder" in opdoc("check", tmp_path, status=2).stderr
