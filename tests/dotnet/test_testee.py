"""Cases rendered as C#, VB and F#: run by `opdoc conform`, and as the programs that pages show."""

import json
from pathlib import Path

import pytest

from opdoc.cases import cases_by_op
from opdoc.registry import installed_registry
from opdoc.shipped import TEMPLATES
from tests.dotnet.support import COMPILED
from tests.support import opdoc

pytestmark = pytest.mark.slow

EDGE_CASES = Path(__file__).with_name("edge_cases.py")
CUSTOM_CASE = """
from opdoc.cases.kit import case

@case("SplitSigns")
def mixed(g):
    scaled = g.AddScaled(g.array([3, -1], "int32"), g.Neg([1, 1]), scale=1.0)
    g.expect(g.SplitSigns(scaled), ([-2], [2]))
"""
CPP_EXAMPLE = """\
#include "Graph.h"

using namespace System;
using namespace OpDoc::TensorFlow;

public ref struct Sample { static void Run(); };

void Sample::Run()
{
    Graph^ graph = gcnew Graph();
    Output^ a = graph->Placeholder(DataType::Float, gcnew array<long long> { 2, 2 }, L"a")[0];
    Operation^ matMul = graph->MatMul(a, a, true);

    Session^ session = gcnew Session(graph, SessionOptions::Unoptimized);
    array<Tensor^>^ results = session->Run(
        gcnew array<Output^> { a },
        gcnew array<Tensor^> {
            gcnew Tensor(gcnew array<float, 2> { { 1.0f, 2.0f }, { 3.0f, 4.0f } })
        },
        gcnew array<Output^> { matMul[0] },
        nullptr
    );
    delete session;
    for each (Object^ result in results) Console::WriteLine(result);
}"""


def conform(tmp_path, *arguments, status=0):
    results = tmp_path / "results.json"
    opdoc("conform", *arguments, "--lang", ",".join(COMPILED), "--json", results, status=status)
    return json.loads(results.read_text(encoding="utf-8"))["results"]


def plant(folder, template, right, wrong):
    text = (TEMPLATES / template).read_text(encoding="utf-8")
    assert right in text
    (folder / template).parent.mkdir(parents=True)
    (folder / template).write_text(text.replace(right, wrong), encoding="utf-8")


@pytest.fixture(scope="module")
def product():
    registry = installed_registry()
    (case,) = (case for case in cases_by_op(registry, [EDGE_CASES])["MatMul"] if case.name == "edge_optional_attr")
    return case.build(registry).program


def test_awkward_values_survive_every_language(sdk, tmp_path):
    rows = conform(tmp_path, "Identity", "MatMul", "--cases", EDGE_CASES, "--case", "edge_*")
    assert [row for row in rows if row["status"] != "passed"] == []
    assert sorted(row["evidence"] for row in rows) == ["built"] * 3 + ["reference"] * 15


def test_a_planted_fault_fails_its_language_alone(sdk, tmp_path):
    templates = tmp_path / "templates"
    plant(templates, "vb/ops.jinja", "in method.members", "in method.members if not parameter.default")
    plant(templates, "fsharp/eager.jinja", "in method.members", "in method.members if not parameter.default")
    # This one does not compile, and only for the case that has no session.
    plant(templates, "csharp/example.jinja", "{% elif example.run %}", "{% elif not example.run %}oops{% else %}")
    selection = ["--cases", EDGE_CASES, "--case", "edge_optional_attr", "--case", "edge_built"]
    rows = conform(tmp_path, "Identity", "MatMul", *selection, "--templates", templates, status=1)
    failures = {(row["language"], row["case"]): row["reason"] for row in rows if row["status"] != "passed"}
    assert failures.keys() == {("vb", "edge_optional_attr"), ("fsharp", "edge_optional_attr"), ("csharp", "edge_built")}
    assert failures["fsharp", "edge_optional_attr"].startswith("eagerly: ")
    assert "does not compile: error CS" in failures["csharp", "edge_built"]
    assert len(rows) == 6


def test_bindings_that_do_not_compile_fail_every_case(sdk, tmp_path):
    plant(tmp_path / "templates", "csharp/ops.jinja", "using System;", "using System")
    selection = ["--cases", EDGE_CASES, "--case", "edge_optional_attr", "--templates", tmp_path / "templates"]
    done = opdoc("conform", "MatMul", *selection, "--lang", "csharp", status=1)
    assert "Graph.cs: error CS1002" in done.stderr


def test_custom_ops_run_beside_standard_ones(sdk, tmp_path, custom_op_library):
    (tmp_path / "mine.py").write_text(CUSTOM_CASE)
    rows = conform(tmp_path, "SplitSigns", "--library", custom_op_library, "--cases", tmp_path / "mine.py")
    assert [(row["status"], row["evidence"]) for row in rows] == [("passed", "reference")] * 3


def test_a_missing_sdk_says_how_to_install_it(tmp_path):
    done = opdoc("conform", "MatMul", "--lang", "vb", status=2, env={"PATH": str(tmp_path), "DOTNET_ROOT": ""})
    assert "conda-forge dotnet-sdk=10" in done.stderr


@pytest.mark.parametrize("name", COMPILED)
def test_a_pages_example_is_a_whole_program(standard, compile_program, launch, product, name):
    for example in (standard(name).example(product), standard(name).eager_example(product)):
        assert launch(compile_program(standard(name), example)) == "[[10, 14], [14, 20]]\n"


def test_the_cpp_example_passes_every_argument_by_position(standard, product):
    assert standard("cpp").example(product) == CPP_EXAMPLE
