import json
import re

import pytest
from google.protobuf import text_format

from opdoc.errors import OpdocError
from opdoc.registry.bundled import release_registry
from opdoc.registry.protos import message_class
from opdoc.versions import added_attrs, release_changes, releases, stablehlo
from opdoc.versions.changes import Kind
from opdoc.versions.check import Checker
from opdoc.versions.models import read_model
from opdoc.versions.targets import find_target
from opdoc.versions.uses import graphs_of
from tests.support import AWKWARD, DATA, opdoc
from tests.versions.support import FLOAT, call, function, library, node

TEXT = (DATA / "graph.pbtxt").read_text()
GRAPH = text_format.Parse(TEXT, message_class("GraphDef")())
BINARY = GRAPH.SerializeToString()


@pytest.fixture
def problems(tmp_path):
    def problems(model, release, device=None):
        (tmp_path / "model").write_text(str(model))
        found = Checker(graphs_of(read_model(tmp_path / "model"))).findings(find_target(release, device))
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


INT8 = "type: DT_INT8"
SHORT = 'tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } tensor_content: "1234" }'
INVERSE = node("BatchMatrixInverse", 1, T=FLOAT)
GATHER = node("GatherNd", 2, Tparams=FLOAT, Tindices="type: DT_INT32", bad_indices_policy='s: "%s"')
PROBLEMS = {
    "new op": (node("Conv"), "2.13", "fails Conv: unknown op: it is new in 2.14"),
    "dropped op": (node("RelayoutGrad"), "2.15", "fails RelayoutGrad: .*the last release with it is 2.13"),
    "custom op": (node("Mine"), "2.22", "fails Mine: .*pass --library"),
    "removed op": (INVERSE + "versions { producer: 13 }", "2.22", "fails .*removed .* 13: Use MatrixInverse"),
    "removed since": (
        INVERSE + "versions { producer: 12 }",
        "2.22",
        "fails .*a session, but not through `wrap_function`",
    ),
    "dtype": (
        node("AsString", 1, T="type: DT_STRING"),
        "2.12",
        "fails AsString: `T` is `string`, which is not allowed",
    ),
    "new dtype": (node("Placeholder", dtype="type: DT_INT4"), "2.14", "fails .*`int4`, which does not exist there"),
    "ignored": (GATHER % "IGNORE", "2.16", 'changes GatherNd: .*value `"IGNORE"` is ignored'),
    "harmless value": (GATHER % "ERROR", "2.16", "note GatherNd: .*harmless: the CPU refuses"),
    "harmless attr": (node("MatMul", 2, T=FLOAT, grad_a="b: true"), "2.15", "note MatMul: .*harmless: it only"),
    "same name elsewhere": (node("Abs", 1, T=FLOAT, grad_a="b: true"), "2.15", "changes Abs"),
    "callback": (
        node("PyFunc", token='s: "a"', Tin="list {}", Tout="list {}"),
        "2.22",
        "fails PyFunc: it calls Python",
    ),
    "short constant": (node("Const", dtype=FLOAT, value=SHORT), "2.22", "fails Const: its value does not fit"),
    "other constant": (node("Const", dtype=INT8, value="tensor { dtype: DT_FLOAT }"), "2.22", "fails Const: its value"),
    "no function": (call("f"), "2.22", "fails PartitionedCall: it calls `f`, which the model lacks"),
    "other function": (
        call("f") + library(function("f", takes="DT_INT8")),
        "2.22",
        r"fails .*`f` takes `\(int8\)`, .*`\(\)`",
    ),
    "uncalled": (
        node("NoOp") + library(function("f", node("Mine"))),
        "2.22",
        "note Mine: .*a function that nothing calls",
    ),
    "called": (call("f") + library(function("f", node("Mine"))), "2.22", "fails Mine: unknown op"),
    "garbled device": ('node { name: "n" op: "NoOp" device: "/a b" }', "2.22", "fails NoOp: `/a b` is not the name"),
    "other device": ('node { name: "n" op: "NoOp" device: "/gpu:0" }', "2.22", "unjudged NoOp: .*soft placement"),
    "never known": (node("Abs", 1, T=FLOAT, mine="i: 1"), "2.22", "changes Abs: .*no default that opdoc knows"),
    "missing attr": (node("Abs", 1), "2.22", "fails Abs: `T` is required there"),
    "attr type": (node("MatMul", 2, T=FLOAT, transpose_a="i: 1"), "2.22", "fails .*must be of type `bool`"),
    "value": (node("BiasAdd", 2, T=FLOAT, data_format='s: "WHAT"'), "2.22", 'fails .*`"WHAT"`, which is not allowed'),
    "minimum": (node("AddN", 0, T=FLOAT, N="i: 0"), "2.22", "fails AddN: `N` must be at least 1"),
    "inputs": (node("AddN", 3, T=FLOAT, N="i: 2"), "2.22", "fails AddN: it takes 2 inputs there, and gets 3"),
    "consumer": (node("NoOp") + "versions { min_consumer: 1700 }", "2.15", "fails : .*needs 1700 or later"),
    "bad consumer": (node("NoOp") + "versions { bad_consumers: 1645 }", "2.15", "fails : .*rules that one out"),
    "no kernel anywhere": (
        node("Round", 1, T="type: DT_COMPLEX64"),
        "2.15",
        "unjudged Round: no CPU kernel for `T` = ",
    ),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_kind_of_problem(problems, name):
    model, release, expected = PROBLEMS[name]
    found = [problem for problem in problems(model, release) if "kernel" in name or "kernel" not in problem]
    assert len(found) == 1 and re.match(expected, found[0]), found


# The attrs added since 2.12 that can change a result, at some value.
MATTER = """cardinality_options config resize_if_index_out_of_bounds Tk index_type shape_type Tshape T mesh platforms
function_list has_token_input_output disabled_checks use_shardy_partitioner calibration_method initial_num_bins num_bins
min_percentile max_percentile bad_indices_policy num_sparsecores_per_device"""


def test_every_attr_that_a_release_added_has_been_decided_on():
    changes = (change for release in releases() for change in release_changes(release).changes)
    added = {change.member for change in changes if change.kind is Kind.ATTR_ADDED}
    assert sorted(added) == sorted([*added_attrs.HARMLESS, *MATTER.split()])


@pytest.mark.parametrize("marked", ["call", "function", None])
@pytest.mark.parametrize("is_needed", [True, False])
def test_what_a_compiled_function_needs_must_have_an_xla_kernel(problems, marked, is_needed):
    mark = 'attr { key: "_XlaMustCompile" value { b: true } }'
    needs = 'control_ret { key: "n" value: "n" }'
    model = call("outer", **{"_XlaMustCompile": "b: true"} if marked == "call" else {})
    outer = function("outer", call("inner"), needs + mark * (marked == "function"))
    body = node("Placeholder", 0, "x", dtype=FLOAT) + node("StringLower", 1)
    model += library(outer, function("inner", body, needs * is_needed))
    lacking = "fails StringLower: no XLA kernel, and it is in a function with `jit_compile=True`"
    found = [problem for problem in problems(model, "2.22") if "Placeholder" not in problem]
    assert found == [lacking] * bool(marked and is_needed)


STRING = "type: DT_STRING"
WORD = node("Const", 0, "word", dtype=STRING, value="tensor { dtype: DT_STRING }")
SOURCES = {
    "constant": WORD + node("Identity", ["word"], "x", T=STRING),
    "default": WORD + node("PlaceholderWithDefault", ["word"], "x", dtype=STRING, shape="shape {}"),
    "placeholder": node("Placeholder", 0, "x", dtype=STRING),
}
COMPILED = 'control_ret { key: "n" value: "n" } attr { key: "_XlaMustCompile" value { b: true } }'


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("form", ["graph", "signature", "saved function"])
def test_a_call_with_only_constant_arguments_is_not_compiled(problems, source, form):
    lists = {"Tin": f"list {{ {STRING} }}", "Tout": "list {}"}
    model = SOURCES[source] + node("PartitionedCall", 1, f='func { name: "f" }', **lists)
    model += library(function("f", node("StringLower", 1), COMPILED, takes="DT_STRING"))
    if form != "graph":
        around = 'signature_def { key: "run" value { outputs { key: "out" value { name: "n:0" } } } }'
        around += 'object_graph_def { concrete_functions { key: "f" } }' * (form == "saved function")
        model = f"meta_graphs {{ graph_def {{ {model} }} {around} }}"
    is_folded = (source, form) in {("constant", "graph"), ("constant", "signature"), ("default", "signature")}
    assert [found[:24] for found in problems(model, "2.22")] == ["fails StringLower: no XL"] * (not is_folded)


def test_channels_first_is_not_judged_for_the_cpu_alone(problems):
    attrs = {"ksize": "list { i: [1, 1, 1, 1] }", "strides": "list { i: [1, 1, 1, 1] }", "padding": 's: "VALID"'}
    model = node("MaxPool", 1, data_format='s: "NCHW"', **attrs)
    assert problems(model, "2.22")[0].startswith("unjudged MaxPool: TensorFlow's own CPU kernel refuses channels first")
    assert problems(model, "2.22", "xla") == problems(model.replace("NCHW", "NHWC"), "2.22") == []


CUSTOM_CALLS = {
    "": [],
    "custom_call_v1 shape_assertion": [],
    "custom_call_v1 shape_assertion lapack_sgetrf_ffi": ["`lapack_sgetrf_ffi`"],
    "custom_call_v1 mine": ["code"],
}


def call_module(strings="", **attrs):
    """Not a real module. Real ones are in the corpus."""
    module = f" {strings} ".replace(" ", r"\000")
    lists = dict.fromkeys(("Tin", "Tout", "Sout"), "list {}")
    return node("XlaCallModule", version="i: 9", module=f's: "{module}"', **lists, **attrs)


@pytest.mark.parametrize("strings", CUSTOM_CALLS)
def test_stablehlo_that_is_unreadable_or_calls_other_code_is_not_judged(problems, strings):
    *calls, last = problems(call_module(strings), "2.16")
    assert [re.match("unjudged .* calls (.*) from outside", one)[1] for one in calls] == CUSTOM_CALLS[strings]
    assert last == "unjudged XlaCallModule: its module does not say which StableHLO it is written in"


def test_stablehlo_runs_only_where_it_was_exported_for(problems):
    model = call_module(platforms='list { s: "TPU" }')
    assert problems(model, "2.22")[0] == "fails XlaCallModule: it was exported for `TPU`, and not the CPU"
    assert "exported" not in str(problems(model, "2.22", "tpu"))
    assert list(stablehlo.NEWEST) == list(releases()[2:])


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


def test_every_form_of_a_model_reads_alike(tmp_path):
    def summary(path):
        (graph,) = graphs_of(read_model(path))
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
        graphs_of(read_model(tmp_path / name))


def test_a_folder_with_no_model_gives_status_2(tmp_path):
    assert "no saved_model.pb is in this folder" in opdoc("check", tmp_path, status=2).stderr


def test_of_numbered_versions_the_largest_is_read(tmp_path):
    for name in ("9", "10", "11.tmp"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "saved_model.pbtxt").write_text(f"meta_graphs {{ graph_def {{ {node('NoOp')} }} }}")
    assert opdoc("check", tmp_path).stdout.startswith(f"{tmp_path / '10'}: 1 node")
    (tmp_path / "12").mkdir()
    with pytest.raises(OpdocError, match="12: no saved_model"):
        read_model(tmp_path)


def test_large_weights_are_dropped_unless_they_are_damaged(tmp_path):
    graph = message_class("GraphDef")()
    for name, size in (("whole", 1 << 25), ("short", 1 << 20)):
        tensor = {"dtype": 1, "tensor_shape": {"dim": [{"size": 1 << 23}]}, "tensor_content": bytes(size)}
        graph.node.add(name=name, op="Const", attr={"dtype": {"type": 1}, "value": {"tensor": tensor}})
    (tmp_path / "frozen.pb").write_bytes(graph.SerializeToString())
    model = read_model(tmp_path / "frozen.pb")
    assert model.file.message.ByteSize() < 1 << 21
    assert [finding.nodes for finding in Checker(graphs_of(model)).findings(find_target("2.22"))] == [["short"]]
