"""The ways in which an op is broken, and which of them cannot change what it does."""

import fnmatch
import itertools
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opdoc.model import Arg, AttrKind, DType, Op
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.model.program import Node
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels

KINDS = ("returns", "swaps", "ignores", "zeroes", "skews", "skips")


@dataclass(frozen=True)
class Mutant:
    op: str
    kind: str
    names: tuple[str, ...] = ()  # Of the inputs, attr or output that it is about.

    def __str__(self) -> str:
        return " ".join([self.op, self.kind, *self.names])

    @property
    def is_equivalent(self) -> bool:
        if self.kind == "ignores" and _has_one_value(installed_registry()[self.op], self.names[0]):
            return True
        change = str(self).partition(" ")[2]
        return any(_matches(self.op, ops) and _matches(change, changes) for ops, changes in _equivalents())


def mutants_of(op: Op, calls: Sequence[Node]) -> Iterator[Mutant]:
    """`calls` are the op's nodes in its cases, which show the dtypes of its outputs."""
    single = [arg for arg in op.inputs if not arg.is_list]
    for arg in single:
        if op.outputs and not op.outputs[0].is_list and _has_type_of(arg, op.outputs[0]):
            yield Mutant(op.name, "returns", (arg.name,))
    for one, other in itertools.pairwise(single):
        if _has_type_of(one, other) and one.is_ref == other.is_ref:
            yield Mutant(op.name, "swaps", (one.name, other.name))
    yield from (Mutant(op.name, "ignores", (attr.name,)) for attr in op.signature.optional)
    for arg in (arg for arg in op.outputs if not arg.is_ref):
        dtypes = {output.dtype for call in calls for output in call.outputs if output.arg == arg.name}
        if data := {dtype for dtype in dtypes if not dtype.is_handle}:
            yield Mutant(op.name, "zeroes", (arg.name,))
        if data - {DType.string, DType.bool}:
            yield Mutant(op.name, "skews", (arg.name,))
    if not op.outputs:
        yield Mutant(op.name, "skips")


def _has_one_value(op: Op, name: str) -> bool:
    """Every other than the default is refused, by the op's declaration or for want of a kernel."""
    attr, kernels = op.attrs_by_name[name], installed_kernels()
    others = [value for value in attr.allowed if value != attr.default]
    if attr.kind is AttrKind.TYPE and not attr.is_list and kernels.supports(op.name, BASELINE.name):
        dtypes = [dtype for dtype in attr.allowed or DType if isinstance(dtype, DType) and dtype != attr.default]
        return not any(kernels.supports(op.name, device, {name: dtype}) for dtype in dtypes for device in DEVICES)
    return bool(attr.allowed) and not others


def _has_type_of(one: Arg, other: Arg) -> bool:
    return (one.dtype, one.type_attr) == (other.dtype, other.type_attr)


def _matches(text: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(text, pattern) for pattern in patterns)


@cache
def _equivalents() -> list[tuple[list[str], list[str]]]:
    entries = tomllib.loads(Path(__file__).with_name("equivalents.toml").read_text(encoding="utf-8"))["equivalent"]
    return [(entry["ops"], entry["mutants"]) for entry in entries]
