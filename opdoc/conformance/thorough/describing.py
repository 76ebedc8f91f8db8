"""A finding in words, with a few lines of plain TensorFlow that show it."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opdoc.cases.generated.corruptions import values_of
from opdoc.cases.generated.programs import with_values
from opdoc.cases.generated.sample import Sample
from opdoc.conformance.messages import array_text, one_above_the_other, with_shape
from opdoc.conformance.results import Example
from opdoc.conformance.thorough.findings import Finding
from opdoc.languages.python import Python
from opdoc.languages.python.plain import plain_source
from opdoc.model import DType, Op, Shape
from opdoc.model.program import Program

_MOST_SHOWN = 24


def describe(finding: Finding, op: Op, python: Python, ops: Mapping[str, Op]) -> Example:
    run, subject = finding.run, finding.subject
    complaint = f"{run.manner}: {finding.complaint}" if run.manner else finding.complaint
    sides = ["", ""]
    if mismatch := finding.mismatch:
        expected, actual = mismatch.expected, mismatch.actual
        if mismatch.wrong is not None and actual.size > _MOST_SHOWN:
            at = np.unravel_index(np.argmax(mismatch.wrong), actual.shape)
            complaint += f" in {mismatch.wrong.sum():,} of {actual.size:,} elements, the first at {list(map(int, at))}"
            expected, actual = np.asarray(expected[at]), np.asarray(actual[at])
        sides = [with_shape(side, _precision(actual), _MOST_SHOWN) for side in (expected, actual)]
    program = with_values(subject, ops) if isinstance(subject, Sample) else subject
    program = replace(program, needs="xla" if run.setup.device.compiles else "" if run.is_eager else "graph")
    environment = {} if run.setup.onednn is None else {"TF_ENABLE_ONEDNN_OPTS": str(int(run.setup.onednn))}
    given = _drawn(subject) if isinstance(subject, Sample) else dict(_written(program, op))
    inputs = {name: _text(value) for name, value in given.items()}
    return Example("", finding.kind, complaint, inputs, sides[0], sides[1], plain_source(python, program, environment))


def as_text(example: Example) -> str:
    lines = [example.why, example.complaint]
    lines += [one_above_the_other(example.expected, example.actual)] if example.expected else []
    lines.append(textwrap.indent(example.script, "    ") or "  The inputs are too large to print.")
    return "\n".join(filter(None, lines))


def _drawn(sample: Sample) -> dict[str, Any]:
    """A spec that builds its own graph may have tensors that are no parameter of the op."""
    return {key: values for key, (_, values) in sample.tensors.items() if sample.spec.build} | sample.arguments


def _written(program: Program, op: Op) -> Iterator[tuple[str, Any]]:
    for node in [node for node in program.nodes if node.op.name == op.name][:1]:
        for arg, given in zip(op.inputs, node.inputs, strict=True):
            items = [values_of(operand) for operand in (given if isinstance(given, tuple) else [given])]
            if all(item is not None for item in items):
                yield arg.name, items if arg.is_list else items[0]
        yield from node.attrs.items()


def _text(value: Any) -> str:
    match value:
        case np.ndarray():
            write = array_text if 0 < value.size <= _MOST_SHOWN else with_shape
            return write(value, _precision(value), _MOST_SHOWN)
        case list() | tuple():
            return f"[{', '.join(map(_text, value))}]"
        case DType() | Program():
            return value.name
        case Shape():
            return "unknown" if value.dims is None else _text(value.dims)
        case bytes():
            return repr(value).removeprefix("b")
    return repr(value.item() if isinstance(value, np.generic) else value)


def _precision(values: np.ndarray[Any, Any]) -> int:
    return 16 if values.dtype in (np.float64, np.complex128) else 8
