"""A case's graph together with what it must give."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from opdoc.cases.kit import arrays
from opdoc.cases.kit.arrays import Array, DTypeLike
from opdoc.cases.kit.graph import Graph
from opdoc.cases.kit.operands import CaseError, NotApplicable
from opdoc.model import DType, Op, TensorValue
from opdoc.model.program import Input, Output, Program


@dataclass(frozen=True)
class Reference:
    output: int  # A position in `Program.outputs`.
    value: Any


@dataclass(frozen=True)
class Property:
    claim: str
    holds: Callable[..., Any]
    outputs: tuple[int, ...]


@dataclass(frozen=True)
class Scenario:
    program: Program
    dtypes: Mapping[str, DType]  # The type attrs of the op under test.
    references: tuple[Reference, ...]
    properties: tuple[Property, ...]
    evidence: str  # "reference", "property" or empty: the best check of an output that follows from the op under test.


class Builder(Graph):
    """What a case's function is handed: a Graph, seeded samples, and ways to say what the results must be."""

    def __init__(self, ops: Mapping[str, Op], op_name: str, seed: str, dtype: DType) -> None:
        super().__init__(ops)
        self.op_name = op_name
        self.type = dtype
        self.fetched: dict[Output, int] = {}
        self.references: list[Reference] = []
        self.properties: list[Property] = []
        self._seed = zlib.crc32(seed.encode())

    @property
    def dtype(self) -> np.dtype[Any]:
        """`type` as NumPy's dtype."""
        return arrays.numpy_dtype(self.type)

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def op(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Calls the op under test."""
        return self.call(self.op_name, *arguments, **keywords)

    def sample(
        self, *shape: int, low: float | None = None, high: float | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Readable, uneven values: quarters from -4 to 4, integers from -9 to 9, or words."""
        return arrays.sample(self.random, shape, arrays.as_dtype(dtype or self.type), low, high)

    def array(self, values: object, dtype: DTypeLike | None = None) -> Array:
        return arrays.array(values, dtype or self.type)

    def skip(self, reason: str) -> None:
        """For a dtype of a sweep that the case has no sensible values for."""
        raise NotApplicable(reason)

    def fetch(self, *outputs: Any) -> tuple[int, ...]:
        """Checks only dtypes and shapes. Lists and tuples of outputs are taken apart."""
        return tuple(self.fetched.setdefault(output, len(self.fetched)) for output in _flatten(outputs))

    def expect(self, outputs: Any, values: Any) -> None:
        """An output must equal a value worked out without TensorFlow. A list or tuple of outputs takes one each."""
        if isinstance(outputs, Output):
            self.references.append(Reference(self.fetch(outputs)[0], values))
        else:
            for output, value in zip(outputs, values, strict=True):
                self.expect(output, value)

    def check(self, claim: str, holds: Callable[..., Any], *outputs: Any) -> None:
        """`holds`, given the outputs as arrays, must return true (all through, if it returns an array)."""
        if not outputs:
            raise CaseError("a property must be about at least one output")
        self.properties.append(Property(claim, holds, self.fetch(*outputs)))

    def finish(self, name: str, outputs: Sequence[Output], needs: str) -> Program:
        program = self.program(name, outputs)
        if not program.calls(self.op_name):
            raise CaseError(f"the case never calls {self.op_name}")
        has_refs = any(arg.is_ref for node in program.nodes for arg in (*node.op.inputs, *node.op.outputs))
        return replace(program, needs="xla" if needs == "xla" else "graph" if has_refs or needs else "")

    def evidence(self) -> str:
        relevant = {
            position: output for output, position in self.fetched.items() if self.depends_on(output, self.op_name)
        }
        values = [(relevant[each.output], each.value) for each in self.references if each.output in relevant]
        if not all(self._is_given_back(output, value) for output, value in values):
            return "reference"
        return "property" if values or any(relevant.keys() & claim.outputs for claim in self.properties) else ""

    def _is_given_back(self, output: Output, value: Any) -> bool:
        """Whether it went into another op and is to come out unchanged, as from a queue or from a codec."""
        if output.dtype is DType.bool or not (earlier := self.ancestors(output)):
            return False
        expected = arrays.to_value(arrays.array(value, output.dtype)).elements
        given = [operand for node in earlier for operand in node.operands if operand.dtype is output.dtype]
        tensors = [operand.value if isinstance(operand, Input) else operand for operand in given]
        stream = tuple(element for tensor in tensors if isinstance(tensor, TensorValue) for element in tensor.elements)
        return bool(expected) and any(stream[at : at + len(expected)] == expected for at in range(len(stream)))


def _flatten(outputs: Any) -> Iterator[Output]:
    for item in outputs:
        if isinstance(item, list | tuple):
            yield from _flatten(item)
        elif isinstance(item, Output) and not item.dtype.is_handle:
            yield item
        else:
            raise CaseError(f"only a node's data outputs can be fetched, not {item!r:.80}")
