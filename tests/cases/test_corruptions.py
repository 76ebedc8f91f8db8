"""What the class `invalid` does to a sound program, and what it leaves alone."""

import pytest

from opdoc.cases import cases_by_op
from opdoc.cases.generated.corruptions import Sound
from opdoc.model import DType, TensorValue
from opdoc.model.program import Input
from opdoc.registry import installed_registry


def sound(op):
    ops = installed_registry()
    program = cases_by_op(ops.select([op]))[op][0].build(ops).program
    return Sound(program, next(node for node in program.nodes if node.op.name == op), ops)


def texts(program):
    operands = (each for node in program.nodes for each in node.operands)
    tensors = (each.value if isinstance(each, Input) else each for each in operands)
    strings = (each for each in tensors if isinstance(each, TensorValue) and each.dtype is DType.string)
    attrs = (value for node in program.nodes for value in node.attrs.values() if isinstance(value, bytes))
    return {text for each in strings for text in each.elements}.union(attrs)


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("GatherV2", {"params is a scalar", "indices is huge", "batch_dims is negative", "every tensor is empty"}),
        ("Conv2D", {"strides is zero", "strides is shorter", "strides is past 32 bits", "filter is NaN"}),
        ("ConcatV2", {"values lacks an item", "values[0] has rank 9", "axis is huge"}),
        ("ResourceApplyAdam", {"var holds another dtype", "v holds nothing", "lr is empty"}),
        ("TensorListStack", {"input_handle is empty", "element_dtype is another dtype"}),
        ("DecodeWav", {"contents is cut short"}),
    ],
)
def test_each_kind_of_parameter_is_spoiled(op, words):
    program = sound(op)
    corruptions = list(program.corruptions())
    assert words <= set(map(str, corruptions))
    assert all(each.program != program.program for each in corruptions)


@pytest.mark.parametrize(
    "op", ["WriteFile", "SaveV2", "MergeV2Checkpoints", "SnapshotDataset", "CreateSummaryFileWriter"]
)
def test_a_path_that_is_written_to_never_changes(op):
    program = sound(op)
    spoiled = {text for each in program.corruptions() for text in texts(each.program)}
    assert spoiled - {b"a"} == texts(program.program)  # That is what an empty tensor is filled with.


def test_only_programs_that_keep_no_state_share_a_run():
    assert sound("QueueEnqueueV2").opened is None
    program = sound("ResourceApplyAdam")
    wanted = {each.name for each in program.opened.open_inputs}
    assert {frozenset(each.feeds) for each in program.corruptions() if each.feeds} == {frozenset(wanted)}
