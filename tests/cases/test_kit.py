import numpy as np
import pytest

from opdoc.cases.kit import Builder, Case, CaseError, NotApplicable, array, close
from opdoc.model import DType, TensorValue
from opdoc.model.program import Input
from opdoc.registry import installed_registry


@pytest.fixture
def g():
    return Builder(installed_registry(), "AddV2", "seed", DType.float32)


def test_arrays_are_fed_once_and_python_values_take_the_dtype_needed(g):
    x = g.sample(2, dtype="int64")
    g.AddV2(g.Mul(x, x), 1)
    product, total = g.nodes.values()
    assert isinstance(product.inputs[0], Input)
    assert product.inputs[0] is product.inputs[1]
    assert total.inputs[1] == TensorValue(DType.int64, (), (1,))


def test_nodes_that_touch_state_run_in_written_order(g):
    handle = g.variable(g.sample(2))
    update = g.AssignAddVariableOp(handle, g.sample(2))
    read = g.ReadVariableOp(handle, dtype="float32")
    assert update.after == ("assign_variable_op",)
    assert g.nodes[read.node].after == (update.name,)


def test_a_node_that_no_output_needs_is_a_target(g):
    fetched, unfetched = g.Neg(g.sample(1)), g.Abs(g.sample(1))
    assert g.program("p", [fetched]).targets == (unfetched.node,)


def test_a_check_is_evidence_only_if_it_follows_from_the_op_under_test(g):
    x = g.sample(1)
    negated = g.Neg(x)
    total = g.AddV2(negated, x)
    g.expect(negated, -x)
    assert g.evidence() == ""
    g.check("it is zero", lambda value: value == 0, g.Abs(total))
    assert g.evidence() == "property"
    g.expect(total, [0])
    assert g.evidence() == "reference"


def test_samples_are_seeded_by_the_case_id_and_distinct():
    def draw(seed):
        return Builder({}, "", seed, DType.float32).sample(3, 4)

    assert np.array_equal(draw("a"), draw("a"))
    assert not np.array_equal(draw("a"), draw("b"))
    assert len(np.unique(draw("a"))) == 12


@pytest.mark.parametrize(
    ("write", "error", "message"),
    [
        (lambda g: g.fetch(g.Neg(g.sample(1))), CaseError, "never calls AddV2"),
        (lambda g: g.AddV2(g.sample(1), g.sample(1, dtype="int32")), CaseError, "y should be float32"),
        (lambda g: g.AddV2(g.sample(1)), CaseError, "needs y"),
        (lambda g: g.fetch(g.OptionalNone()), CaseError, "only a node's data outputs"),
        (lambda g: g.AddV2(1, 2, newer=True), NotApplicable, "AddV2.newer"),
    ],
)
def test_mistakes_are_named(write, error, message):
    with pytest.raises(error, match=message):
        Case("AddV2", "mistake", write).build(installed_registry())


@pytest.mark.parametrize(
    ("actual", "expected", "is_close"),
    [
        (array([1, np.nan, np.inf], "float32"), [1.00001, np.nan, np.inf], True),
        (array([1], "float32"), [1.001], False),
        (array([1], "float64"), [1.00001], False),
        (array([1], "float32"), [np.nan], False),
        (array([1, 1], "float32"), 1, False),
        (array([1], "float32"), [1 + 1j], False),
        (array([2**62], "int64"), [2**62 + 1], False),
        (array([2], "int32"), [2.5], False),
        (array([-128], "int8"), [128], True),
        (array([b"a\0"], "string"), ["a"], False),
        (array([b"\xff\0"], "string"), [b"\xff\0"], True),
    ],
)
def test_close(actual, expected, is_close):
    assert close(actual, expected) is is_close


def test_a_tolerance_is_relative():
    assert not close(array([0], "bfloat16"), [0.04])
    assert not close(array([0, 3], "bfloat16"), [0.04, 3])
    assert not close(np.float32([0]), [1e-6])
    assert close(np.float32([1e-7, 1]), [0, 1])


def test_what_only_comes_back_out_is_a_property():
    def evidence(expected):
        g = Builder(installed_registry(), "QueueDequeueV2", "", DType.float32)
        queue = g.FIFOQueueV2(["float32"])
        g.QueueEnqueueV2(queue, [np.float32([1, 2])])
        g.expect(g.QueueDequeueV2(queue, ["float32"]), [expected])
        return g.evidence()

    assert (evidence([1, 2]), evidence([2, 1])) == ("property", "reference")
