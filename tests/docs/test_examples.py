"""Which case a page shows."""

import sys

import pytest

from opdoc.conformance.results import Result
from opdoc.docs.examples import Examples
from opdoc.docs.site import Site
from opdoc.languages.base import Context
from opdoc.registry import Source, load_registry
from tests.support import REPOSITORY, run


@pytest.mark.slow
def test_a_guess_is_shown_as_the_search_left_it_and_only_if_it_passed(custom_op_library):
    examples = Examples(Site(Context(load_registry(Source(libraries=(custom_op_library,))))))

    def shown(case, values, status="passed"):
        guess = f"T=float32, x={values}, y={values}"
        row = Result("AddScaled", case, "cpu", "python", status, "shape", outputs=["0.5"], guess=guess)
        return examples.of("AddScaled", [row])

    first, searched = shown("from_schema", "[0.5, 0.25, 0.75]"), shown("from_schema_3", "0.5")
    assert searched.case == "from_schema_3"
    assert searched.outputs == [("sum", "0.5")]
    assert searched.listings[-1].mark.note == "Ran and passed"
    assert searched.listings[-1].code != first.listings[-1].code
    assert shown("from_schema_3", "0.5", "failed") is None
    assert shown("from_schema_3", "[1.0]") is None  # Another opdoc meant other values by that name.


def test_a_binding_that_ran_only_a_graph_does_not_vouch_for_its_eager_example():
    examples = Examples(Site(Context(load_registry(Source(only=("Neg",))))))
    case = examples.of("Neg", []).case

    def note(eager):
        row = Result("Neg", case, "cpu", "csharp", "passed", "reference", eager=eager)
        return examples.of("Neg", [row]).listings[0].mark.note

    assert (note(True), note(False)) == ("Ran and passed", "Ran and passed as a graph; not run eagerly")


@pytest.mark.slow
def test_the_python_examples_run_in_one_notebook(tmp_path):
    done = run(sys.executable, REPOSITORY / "tests/docs/notebook.py", cwd=tmp_path)
    assert "FAILED" not in done.stdout
    assert int(done.stdout.rpartition("RAN")[2]) > 150
