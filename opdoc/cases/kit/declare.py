"""Declaring cases."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from opdoc.cases.kit.arrays import as_dtype
from opdoc.cases.kit.scenario import Builder, Scenario
from opdoc.model import DType, Op

# What a sweep tries where the OpDef allows any dtype.
_EVERYDAY_DTYPES = tuple(dtype for dtype in DType if dtype.is_ordinary and not dtype.is_handle)


@dataclass(frozen=True)
class Case:
    op: str
    name: str
    write: Callable[[Builder], None]
    module: str = ""  # The last part of the name of the module that declares it.
    # A case that names a dtype works for any, through `g.sample`, `g.array` and `g.dtype`. `--dtypes all` then
    # repeats it for each dtype that the type attr `sweep` allows.
    dtype: DType | None = None
    sweep: str = "T"
    # "graph" cannot run eagerly (ref inputs imply it). "xla" and "tpu" run only there, and are just built elsewhere.
    needs: Literal["", "graph", "xla", "tpu"] = ""
    not_run: str = ""  # Why the graph is only built, such as "would open a socket".
    not_on: Mapping[str, str] = field(default_factory=dict)  # Devices to skip, with the reason; "xla" covers TPUs.
    refused: str = ""  # The inputs are wrong, and TensorFlow's error must match this regular expression.
    varies: Literal["", "device", "run"] = ""  # Outputs may rightly differ between devices, or between any two runs.
    tolerance: float = 0.0  # For an op that approximates; see `close`.
    is_guess: bool = False  # The inputs come from the schema alone, so a refusal proves nothing.
    is_variant: bool = False  # Made by a sweep.

    @property
    def id(self) -> str:
        return f"{self.op}/{self.name}"

    def variants(self, op: Op) -> Iterator["Case"]:
        """The case again for each other dtype of its sweep."""
        if self.dtype is not None and not self.refused and self.sweep in op.attrs_by_name:
            for dtype in op.attrs_by_name[self.sweep].allowed or _EVERYDAY_DTYPES:
                if isinstance(dtype, DType) and dtype is not self.dtype and not dtype.is_handle:
                    yield replace(self, name=f"{self.name}-{dtype.name}", dtype=dtype, is_variant=True)

    def build(self, ops: Mapping[str, Op]) -> Scenario:
        """Raises NotApplicable if `ops` lacks something that the case needs."""
        g = Builder(ops, self.op, self.id, self.dtype or DType.float32)
        with np.errstate(all="ignore"):
            self.write(g)
        program = g.finish(self.id, tuple(g.fetched), self.needs)
        program = replace(program, is_run=not self.not_run and self.needs not in ("xla", "tpu"))
        calls = [g.attrs_of[node.name] for node in program.nodes if node.op.name == self.op]
        dtypes = {name: value for attrs in calls[-1:] for name, value in attrs.items() if isinstance(value, DType)}
        return Scenario(program, dtypes, tuple(g.references), tuple(g.properties), g.evidence())


# Each case with the name of its module, in the order that Python met them.
declared: list[tuple[str, Case]] = []


def case(
    *ops: str | Mapping[str, Any], dtype: str | None = None, **options: Any
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Declares the decorated function as a case, named after it, of each of `ops`. `options` are Case's fields.

    The function takes a Builder. If the ops are the keys of a table, it also takes that op's value.
    """

    def declare(function: Callable[..., None]) -> Callable[..., None]:
        module = function.__module__.rpartition(".")[2]
        for entry in ops:
            for op in [entry] if isinstance(entry, str) else entry:
                write = function if isinstance(entry, str) else functools.partial(_with_row, function, entry[op])
                name = function.__name__.strip("_")
                made = Case(op, name, write, module, as_dtype(dtype) if dtype else None, **options)
                declared.append((function.__module__, made))
        return function

    return declare


def _with_row(function: Callable[..., None], row: object, g: Builder) -> None:
    function(g, row)
