"""What `opdoc show` prints for the .NET languages."""

import pytest

from opdoc.languages import language
from opdoc.languages.base import Context, Member
from opdoc.registry import Source, installed_registry, load_registry
from tests.dotnet.support import ALL
from tests.support import AWKWARD, opdoc

# Trailing spaces are part of the published form, and are shown here as dots.
CAST_PAGE = """\
Graph.Cast Method

public Operation Cast(
\tOutput x,
\tDataType DstT,
\tbool Truncate = false,
\tstring opName = "Cast"
)

Public Function Cast (·
\tx As Output,
\tDstT As DataType,
\tOptional Truncate As Boolean = false,
\tOptional opName As String = "Cast"
) As Operation

public:
Operation^ Cast(
\tOutput^ x,·
\tDataType DstT,·
\tbool Truncate = false,·
\tString^ opName = L"Cast"
)

member Cast :·
        x : Output *·
        DstT : DataType *·
        ?Truncate : bool *·
        ?opName : string·
(* Defaults:
        let _Truncate = defaultArg Truncate false
        let _opName = defaultArg opName "Cast"
*)
-> Operation
"""


def test_the_four_languages_share_a_page():
    assert opdoc("show", "Cast", "--page", "--lang", ",".join(ALL)).stdout == CAST_PAGE.replace("·", " ")


@pytest.mark.parametrize(
    ("name", "op", "line"),
    [
        ("csharp", "LeakyRelu", "float alpha = 0.2f"),
        ("csharp", "DebugNumericSummary", "float upper_bound = Single.PositiveInfinity"),
        ("csharp", "SnapshotDataset", "long shard_size_bytes = 10737418240"),
        ("csharp", "Shape", "DataType? out_type = null"),
        ("csharp", "Placeholder", "long[] shape = null"),
        ("csharp", "IteratorV2", "long[][] output_shapes"),
        ("csharp", "Case", "Function[] branches"),
        ("csharp", "GatherNd", "Output parameters"),
        ("csharp", "Assign", "Output reference"),
        ("csharp", "ImportEvent", "Output tfEvent"),
        ("vb", "StridedSlice", "[end] As Output"),
        ("vb", "If", "then_branch As [Function]"),
        ("vb", "Shape", "Optional out_type As DataType? = Nothing"),
        ("cpp", "Shape", "Nullable<DataType> out_type = nullptr"),
        ("cpp", "IteratorV2", "array<array<long long>^>^ output_shapes"),
        ("cpp", "DebugNumericSummary", "float lower_bound = Single::NegativeInfinity"),
        ("cpp", "LRN", "float bias = 1.0f"),
        ("fsharp", "StridedSlice", "``begin`` : Output"),
        ("fsharp", "LeakyRelu", "let _alpha = defaultArg alpha 0.2f"),
    ],
)
def test_parameter(standard, name, op, line):
    lines = standard(name).signature(installed_registry()[op]).splitlines()
    assert line in [each.strip(" \t,*") for each in lines]


@pytest.mark.parametrize("name", ALL)
def test_emgu_differs_only_in_list_inputs_and_functions(standard, name):
    registry = installed_registry()
    emgu = language(name, Context(registry, dialect="emgu"))
    for op in registry.values():
        is_affected = any(arg.is_list for arg in op.inputs) or any(attr.kind == "func" for attr in op.attrs)
        assert (emgu.signature(op) != standard(name).signature(op)) == is_affected, op.name


def test_emgu_drops_functions_and_flattens_lists():
    registry = installed_registry()
    signature = language("csharp", Context(registry, dialect="emgu")).signature(registry["BatchFunction"])
    assert "\tOutput in_tensors,\n\tOutput captured_tensors,\n\tlong num_batch_threads," in signature


def test_tables_say_how_to_reach_each_member(standard):
    op = installed_registry()["ParseSingleExample"]
    assert standard("vb").parameters(op)["dense_shapes"] == Member("dense_shapes", "Long()()")
    assert standard("cpp").outputs(op)["dense_values"] == Member('op->OutputList(L"dense_values")', "array<Output^>^")


def test_only_names_that_collide_change():
    registry = load_registry(Source(ops=str(AWKWARD)))
    csharp, vb = (language(name, Context(registry)) for name in ("csharp", "vb"))

    def names(target, op):
        return " ".join(member.name for member in target.parameters(registry[op]).values())

    assert names(csharp, "Reserved") == "import parameters_ parameters step @base type None template"
    assert names(csharp, "Crowded") == "crowded scope name options opName_ max_len maxLen MaxLen"
    assert names(vb, "Crowded") == "crowded_ scope name options opName_ max_len maxLen MaxLen_"
    twins = [registry[op] for op in ("HTTPCode", "HttpCode", "Lab_Audio_Stretch", "Lab>Audio>Stretch")]
    assert [vb.method(op).name for op in twins] == ["HTTPCode", "HttpCode_", "Lab_Audio_Stretch", "Lab_Audio_Stretch_"]


def test_a_bad_namespace_is_refused(tmp_path):
    done = opdoc("bindings", "--lang", "csharp", "--namespace", "My Ops", "-o", tmp_path, status=2)
    assert "My Ops" in done.stderr
