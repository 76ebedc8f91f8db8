"""Samples as programs. Many calls share one program, and their tensors travel beside it as data."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.generated.sample import Sample
from opdoc.cases.kit import Array, Builder, array
from opdoc.model import Arg, DType, Op
from opdoc.model.program import Input, Output, Program

# TensorFlow marks these stateful, but nothing of one call reaches the next. A variable is assigned in each run.
_WITHOUT_MEMORY = {"DeepCopy", "CheckNumerics", "CheckNumericsV2", "Assert", "Empty"}
_WITHOUT_MEMORY |= {"VarHandleOp", "AssignVariableOp", "ReadVariableOp"}


class _Feeder(Builder):
    """Keeps arrays out of the program, in the order of its inputs."""

    def __init__(self, ops: Mapping[str, Op], sample: Sample) -> None:
        super().__init__(ops, sample.op.name, "", sample.subject.dtype)
        self.feeds: list[Array] = []

    def _feed(self, value: Any, dtype: DType, arg: Arg) -> Input:
        self.feeds.append(array(value, dtype))
        return self.placeholder(dtype, value.shape, arg.name)


@dataclass(frozen=True)
class Call:
    """One sample's part of a program."""

    sample: Sample
    feeds: Sequence[Array]
    output_dtypes: Sequence[DType]
    structure: Hashable  # Equal for calls that differ only in their feeds.
    is_alone: bool  # Its state would reach other calls, or its next run.
    needs_a_graph: bool = True  # Else it runs only eagerly, if it can.


def call_of(sample: Sample, ops: Mapping[str, Op]) -> Call:
    g = _Feeder(ops, sample)
    program = _finished(g, sample, _write(g, sample))
    stateful = {node.op.name for node in program.nodes if node.op.is_stateful}
    is_alone = bool(sample.spec.build) and not stateful <= _WITHOUT_MEMORY
    return Call(sample, g.feeds, [output.dtype for output in program.outputs], _structure(program), is_alone)


def packed(samples: Sequence[Sample], ops: Mapping[str, Op]) -> tuple[Program, list[slice]]:
    """One program for all, and where each one's outputs are."""
    g = _Feeder(ops, samples[0])
    outputs: list[Output] = []
    places = []
    for sample in samples:
        own = _write(g, sample)
        places.append(slice(len(outputs), len(outputs) + len(own)))
        outputs += own
    return _finished(g, samples[0], outputs), places


def with_values(sample: Sample, ops: Mapping[str, Op]) -> Program:
    """A program that holds its own inputs, as a written case's does."""
    g = Builder(ops, sample.op.name, "", sample.subject.dtype)
    return _finished(g, sample, _write(g, sample))


def _finished(g: Builder, sample: Sample, outputs: Sequence[Output]) -> Program:
    return g.finish(f"{sample.op.name}/{sample.recipe.inputs}", outputs, sample.spec.needs)


def _write(g: Builder, sample: Sample) -> list[Output]:
    g.type = sample.subject.dtype
    if sample.spec.build:
        with np.errstate(all="ignore"):
            returned = sample.call(sample.spec.build, lambda name, value: value, g=g)
        return list(_data_outputs(returned))
    variables: list[tuple[Output, DType]] = []

    def operand(arg: Arg, value: Any) -> Any:
        dtype = sample.input_dtype(arg.name)
        if dtype and (arg.is_ref or arg.dtype is DType.resource):
            value = array(value, dtype)
            variable = g.Assign(g.VariableV2(value.shape, dtype), value) if arg.is_ref else g.variable(value)
            variables.append((variable, dtype))
            return variable
        is_fed = isinstance(value, np.ndarray) and arg.name != sample.recipe.constant
        return value if is_fed or not dtype else g.constant(value, dtype)

    inputs = [
        [operand(arg, item) for item in value] if arg.is_list else operand(arg, value)
        for arg, value in ((arg, sample.arguments[arg.name]) for arg in sample.op.inputs)
    ]
    returned = g.op(*inputs, **sample.attrs)
    if any(not arg.is_ref for arg in sample.op.outputs):
        return list(_data_outputs(returned))
    return [
        g.ReadVariableOp(variable, dtype=dtype) if variable.dtype is DType.resource else g.Identity(variable)
        for variable, dtype in variables
    ]


def _data_outputs(returned: Any) -> Iterator[Output]:
    if isinstance(returned, list | tuple):
        for item in returned:
            yield from _data_outputs(item)
    elif isinstance(returned, Output) and not returned.dtype.is_handle:
        yield returned


def _structure(value: Any) -> Hashable:
    if isinstance(value, Program):
        nodes = ((node.op.name, node.inputs, _structure(tuple(node.attrs.items()))) for node in value.nodes)
        return (*nodes, value.outputs)
    return tuple(map(_structure, value)) if isinstance(value, tuple) else value
