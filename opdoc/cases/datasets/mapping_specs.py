"""Datasets that apply a function to each element."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from opdoc.cases.datasets.reading import LENGTH, everything, holding
from opdoc.cases.helpers.datasets import NUMBER, NUMBERS, numbers, of_a_number
from opdoc.cases.kit import Builder, OneOf, Size, Tensor, spec
from opdoc.model.program import Program

_AMOUNT = Tensor("", dtype="int64", special="none")
_CALLS = OneOf(2, 1, 5, -1)
_IN_ORDER = OneOf("default", "true")


def _subtract(g: Builder) -> Program:
    return g.function("subtract", lambda f, a, b: f.Sub(a, b), a=NUMBER, b=NUMBER)


spec(
    "MapDataset",
    domain={"n": LENGTH, "amount": _AMOUNT},
    build=lambda g, n, amount, attrs: everything(g, g.op(numbers(g, n), [amount], f=_subtract(g), **attrs, **NUMBERS)),
    reference=lambda n, amount: holding(np.arange(n) - amount),
    accuracy="copied",
)

spec(
    "ParallelMapDatasetV2",
    domain={"n": LENGTH, "amount": _AMOUNT, "calls": _CALLS, "deterministic": _IN_ORDER},
    build=lambda g, n, amount, calls, attrs: everything(
        g, g.op(numbers(g, n), [amount], calls, f=_subtract(g), **attrs, **NUMBERS)
    ),
    reference=lambda n, amount: holding(np.arange(n) - amount),
    accuracy="copied",
)


def _filtered(g: Builder, n: int, divisor: int, remainder: int) -> list[Any]:
    leaves = of_a_number(g, "leaves", lambda f, x: f.Equal(f.FloorMod(x, divisor), remainder))
    return everything(g, g.op(numbers(g, n), [], predicate=leaves, **NUMBERS))


spec(
    "FilterDataset",
    domain={"n": LENGTH, "divisor": OneOf(2, 1, 3), "remainder": OneOf(0, 1)},
    build=_filtered,
    reference=lambda n, divisor, remainder: holding([x for x in range(n) if x % divisor == remainder]),
    accuracy="copied",
)


def _scanned(g: Builder, n: int, amount: Any, attrs: dict[str, Any]) -> list[Any]:
    step = g.function("step", lambda f, state, x: [f.Sub(state, x), state], state=NUMBER, x=NUMBER)
    return everything(g, g.op(numbers(g, n), [amount], [], f=step, **attrs, **NUMBERS))


spec(
    "ScanDataset",
    domain={"n": LENGTH, "amount": _AMOUNT},
    build=_scanned,
    reference=lambda n, amount: holding(amount - np.cumsum(np.arange(n)) + np.arange(n)),
    accuracy="copied",
)

spec(
    "ReduceDataset",
    domain={"n": LENGTH, "amount": _AMOUNT},
    build=lambda g, n, amount, attrs: g.op(numbers(g, n), [amount], [], f=_subtract(g), **attrs, **NUMBERS),
    reference=lambda n, amount: amount - sum(range(n)),
    accuracy="copied",
)


def _expanded(g: Builder, n: int, *arguments: Any, **attrs: Any) -> list[Any]:
    """Each number becomes a dataset of up to four, or of none, as `_parts` has them."""
    part = of_a_number(
        g, "part", lambda f, x: numbers(f, f.AddV2(f.Mul(x, 10), f.FloorMod(f.Mul(x, 3), 5)), f.Mul(x, 10))
    )
    return everything(g, g.op(numbers(g, n), [], *arguments, f=part, **attrs, **NUMBERS))


def _parts(n: int) -> Iterator[Iterator[int]]:
    return (iter(range(10 * x, 10 * x + 3 * x % 5)) for x in range(n))


def _interleaved(n: int, cycle_length: int, block_length: int) -> Iterator[int]:
    """A part that runs out loses the rest of its turn, and the next part takes its place for the turn after."""
    waiting = _parts(n)
    slots: list[Iterator[int] | None] = [None] * cycle_length
    for turn in range(5 * n * cycle_length):
        if part := slots[turn % cycle_length] or next(waiting, None):
            block = list(itertools.islice(part, block_length))
            slots[turn % cycle_length] = part if len(block) == block_length else None
            yield from block


_FEW_PARTS = OneOf(7, Size(high=67))
_CYCLE = {"n": _FEW_PARTS, "cycle_length": OneOf(2, 1, 3, 9), "block_length": OneOf(2, 1, 3)}

spec(
    "FlatMapDataset",
    domain={"n": _FEW_PARTS},
    build=lambda g, n: _expanded(g, n),
    reference=lambda n: holding(list(itertools.chain(*_parts(n)))),
    accuracy="copied",
)

spec(
    "InterleaveDataset",
    domain=_CYCLE,
    build=lambda g, n, cycle_length, block_length: _expanded(g, n, cycle_length, block_length),
    reference=lambda n, cycle_length, block_length: holding(list(_interleaved(n, cycle_length, block_length))),
    accuracy="copied",
)

spec(
    "ParallelInterleaveDatasetV4",
    domain={**_CYCLE, "calls": OneOf(1, -1), "ahead": OneOf(-1, 1), "deterministic": _IN_ORDER},
    build=lambda g, n, cycle_length, block_length, ahead, calls, attrs: _expanded(
        g, n, cycle_length, block_length, ahead, ahead, calls, **attrs
    ),
    reference=lambda n, cycle_length, block_length: holding(list(_interleaved(n, cycle_length, block_length))),
    accuracy="copied",
)
