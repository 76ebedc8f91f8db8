"""A case's graph together with what it must give."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from opdoc.cases.kit import arrays
from opdoc.cases.kit.arrays import Array, DTypeLike
from opdoc.cases.kit.graph import Graph
from opdoc.cases.kit.operands import CaseError, NotApplicable
from opdoc.model import DType, Op
from opdoc.model.program import Output, Program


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

    def evidence(self) -> str:
        relevant = {position for output, position in self.fetched.items() if self.depends_on(output, self.op_name)}
        if any(reference.output in relevant for reference in self.references):
            return "reference"
        return "property" if any(relevant.intersection(claim.outputs) for claim in self.properties) else ""


def _flatten(outputs: Any) -> Iterator[Output]:
    for item in outputs:
        if isinstance(item, list | tuple):
            yield from _flatten(item)
        elif isinstance(item, Output) and not item.dtype.is_handle:
            yield item
        else:
            raise CaseError(f"only a node's data outputs can be fetched, not {item!r:.80}")
