"""One seed of generated inputs, for every op on the CPU and under XLA."""

import pytest

from opdoc.conformance.fault_examples import only_examples, shipped_examples
from opdoc.conformance.results import CLASSES, read_results
from tests.support import opdoc
from tools.attr_coverage import coverage

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    file = tmp_path_factory.mktemp("seed") / "results.json"
    opdoc("conform", "--thorough", "--device", "cpu,xla", "--json", file, timeout=3600)
    return read_results(file)


def test_how_many_ops_are_checked(results):
    passes = [row for row in results.rows if row.inputs and row.is_executed]
    assert len({row.op for row in passes if row.evidence in ("reference", "property")}) >= 900
    assert {(row.inputs, row.device) for row in results.rows if row.inputs} == {
        (inputs, device) for inputs in CLASSES for device in ("cpu", "xla")
    }


def test_each_wrong_value_has_a_shipped_example(results):
    def wrong_values(rows):
        return {example.why for row in rows for example in row.examples if example.kind == "wrong value"}

    missing = wrong_values(only_examples(results).rows) - wrong_values(shipped_examples())
    assert not missing, "Run `python -m tools.fault_examples`."


def test_nine_in_ten_optional_attrs_are_set():
    is_set = coverage()
    assert sum(is_set.values()) >= 0.9 * len(is_set)
