"""Cases rendered as Java: run by `opdoc conform`, and as the programs that pages show."""

import json

import pytest

from opdoc.cases import cases_by_op
from opdoc.languages.java.testee import class_path
from opdoc.registry import installed_registry
from tests.dotnet.test_testee import CUSTOM_CASE, EDGE_CASES, plant
from tests.support import opdoc

pytestmark = pytest.mark.slow

EDGES = ("Identity", "MatMul", "--cases", EDGE_CASES)


def conform(tmp_path, *arguments, languages="java", status=0):
    results = tmp_path / "results.json"
    opdoc("conform", *arguments, "--lang", languages, "--json", results, status=status)
    return json.loads(results.read_text(encoding="utf-8"))["results"]


def test_awkward_values_survive(jdk, tmp_path):
    rows = conform(tmp_path, *EDGES, "--case", "edge_*")
    assert [row for row in rows if row["status"] != "passed"] == []
    assert {row["evidence"] for row in rows} == {"built", "reference"}


def test_a_planted_fault_fails_java_alone(jdk, tmp_path):
    templates = tmp_path / "templates"
    plant(
        templates,
        "java/class.jinja",
        "if (options != null)",
        'if (options != null && !"{{ c.name }}".equals("MatMul"))',
    )
    # This one does not compile, and only for the case that has no session.
    (templates / "java/example.jinja").write_text(
        "{% if not example.is_run %}oops{% endif %}{% extends '!java/example.jinja' %}"
    )
    selection = [
        "--case",
        "edge_optional_attr",
        "--case",
        "edge_built",
        "--case",
        "edge_state",
        "--templates",
        templates,
    ]
    rows = conform(tmp_path, *EDGES, *selection, languages="python,java", status=1)
    failures = {(row["language"], row["case"]): row["reason"] for row in rows if row["status"] != "passed"}
    assert failures.keys() == {("java", "edge_optional_attr"), ("java", "edge_built")}
    assert "does not compile" in failures["java", "edge_built"]
    assert len(rows) == 6


def test_a_fault_in_the_eager_run_alone_fails_the_case(jdk, tmp_path):
    plant(tmp_path, "java/testee/eager-case.jinja", '{{ example.results | join(", ") }}', "")
    selection = ["--case", "edge_optional_attr", "--templates", tmp_path]
    (row,) = conform(tmp_path, *EDGES, *selection, status=1)
    assert row["reason"].startswith("eagerly: expected 1 outputs")


def test_custom_ops_run_beside_standard_ones(jdk, tmp_path, custom_op_library):
    (tmp_path / "mine.py").write_text(CUSTOM_CASE)
    selection = ["SplitSigns", "--library", custom_op_library, "--cases", tmp_path / "mine.py", "--package", "com.acme"]
    assert [(row["status"], row["evidence"]) for row in conform(tmp_path, *selection)] == [("passed", "reference")]


def test_a_missing_jdk_says_how_to_install_it(tmp_path):
    done = opdoc("conform", "MatMul", "--lang", "java", status=2, env={"PATH": str(tmp_path), "JAVA_HOME": ""})
    assert "conda-forge openjdk=25" in done.stderr


@pytest.mark.parametrize("mode", ["example", "eager_example"])
def test_a_pages_example_is_a_whole_program(mode, standard, bindings, launch, tmp_path):
    registry = installed_registry()
    (case,) = (case for case in cases_by_op(registry, [EDGE_CASES])["MatMul"] if case.name == "edge_optional_attr")
    (tmp_path / "Example.java").write_text(getattr(standard, mode)(case.build(registry).program), encoding="utf-8")
    done = launch("-cp", class_path(tmp_path, bindings), tmp_path / "Example.java")
    assert done.stdout == "[[10.0, 14.0], [14.0, 20.0]]\n"
