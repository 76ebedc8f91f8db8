"""The examples that pages show, run as they are."""

import pytest

from opdoc.cases import cases_by_op
from opdoc.languages.base import Context
from opdoc.languages.python import Python
from opdoc.registry import installed_registry

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("op", ["MatMul", "TopKV2", "If", "AssignVariableOp", "MapDataset"])
def test_an_example_prints_the_same_values_eagerly_and_as_a_graph(op):
    registry = installed_registry()
    python, program = Python(Context(registry)), cases_by_op(registry)[op][0].build(registry).program
    eagerly, in_graph = [], []
    exec(python.eager_example(program), {"print": lambda *values: eagerly.extend(each.numpy() for each in values)})
    exec(python.example(program), {"print": lambda *values: in_graph.extend(values)})
    assert "Session" not in python.eager_example(program)
    assert "Session" in python.example(program)
    assert [each.tolist() for each in eagerly] == [each.tolist() for each in in_graph] != []
