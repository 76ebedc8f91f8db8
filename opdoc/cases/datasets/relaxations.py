"""Attrs that free a dataset from keeping its order, or hold it to its length."""

from typing import Any

from opdoc.cases.helpers.datasets import NUMBER, NUMBERS, VECTORS, elements, iterator_over, numbers, of_a_number, read
from opdoc.cases.kit import Builder, Graph, case

_SLOPPY, _ANY_ORDER = {"sloppy": True}, {"deterministic": "false"}


def _check_each_once(g: Builder, found: Any, values: Any) -> None:
    g.check("every element comes once", lambda *parts: sorted(x for part in parts for x in part.flat) == values, found)


@case({"ParallelMapDataset": _SLOPPY, "ParallelMapDatasetV2": _ANY_ORDER}, varies="run")
def squares_in_any_order(g: Builder, attrs: dict[str, Any]) -> None:
    squares = g.op(numbers(g, 4), [], 2, f=of_a_number(g, "squared", lambda f, x: f.Square(x)), **attrs, **NUMBERS)
    _check_each_once(g, read(g, squares, 4, NUMBERS)[0], [0, 1, 4, 9])


@case("ParallelBatchDataset", varies="run")
def batches_in_any_order(g: Builder) -> None:
    pairs = g.op(numbers(g, 4), 2, 2, False, deterministic="false", **VECTORS)
    _check_each_once(g, read(g, pairs, 2, VECTORS)[0], [0, 1, 2, 3])


@case(
    {
        "LegacyParallelInterleaveDatasetV2": ([1, 1], _ANY_ORDER),
        "ParallelInterleaveDatasetV2": ([2], _SLOPPY),
        "ParallelInterleaveDatasetV3": ([2], _ANY_ORDER),
        "ParallelInterleaveDatasetV4": ([1, 1, 2], _ANY_ORDER),
    },
    varies="run",
)
def interleaved_in_any_order(g: Builder, row: tuple[list[int], dict[str, Any]]) -> None:
    tuning, attrs = row
    count_to = of_a_number(g, "count_to", numbers)
    mixed = g.op(numbers(g, 4), [], 2, 1, *tuning, f=count_to, **attrs, **NUMBERS)
    _check_each_once(g, elements(g, mixed), [0, 0, 0, 1, 1, 2])


def _first_below(f: Graph, stop: Any) -> Any:
    """Fails with OutOfRange, the error that ends a dataset, if `stop` is zero."""
    return f.IteratorGetNext(iterator_over(f, numbers(f, stop), NUMBERS), **NUMBERS)


_ENDS_EARLY = "Function invocation produced OutOfRangeError"


@case(
    {"MapDataset": [], "ParallelMapDataset": [1], "ParallelMapDatasetV2": [1]},
    dict.fromkeys(("MapAndBatchDataset", "ExperimentalMapAndBatchDataset"), (1, 1, False)),
    refused=_ENDS_EARLY,
)
def function_may_not_end_it(g: Builder, rest: list[Any]) -> None:
    structure = VECTORS if "Batch" in g.op_name else NUMBERS
    function = of_a_number(g, "first_below", _first_below)
    g.fetch(read(g, g.op(numbers(g, 1), [], *rest, f=function, preserve_cardinality=True, **structure), 0, structure))


@case("ScanDataset", "ExperimentalScanDataset", refused=_ENDS_EARLY)
def step_may_not_end_it(g: Builder) -> None:
    step = g.function("step", lambda f, state, x: [state, *_first_below(f, x)], state=NUMBER, x=NUMBER)
    scanned = g.op(numbers(g, 1), [g.constant(0, "int64")], [], f=step, preserve_cardinality=True, **NUMBERS)
    g.fetch(read(g, scanned, 0, NUMBERS))
