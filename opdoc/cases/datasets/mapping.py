"""Datasets that apply a function to each element."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import (
    NUMBER,
    NUMBERS,
    VECTORS,
    and_experimental,
    elements,
    expect_each,
    expect_numbers,
    numbers,
    of_a_number,
    slices,
)
from opdoc.cases.kit import Builder, Graph, case
from opdoc.model.program import Program


def _squared(g: Builder) -> Program:
    return of_a_number(g, "squared", lambda f, x: f.Square(x))


@case({"MapDataset": [], "ParallelMapDataset": [2], "ParallelMapDatasetV2": [2]})
def squares(g: Builder, calls: list[int]) -> None:
    expect_each(g, g.op(numbers(g, 4, start=2), [], *calls, f=_squared(g), **NUMBERS), [4, 9], NUMBERS)


@case("MapDataset")
def never_made_parallel(g: Builder) -> None:
    """By default an iterator may put ParallelMapDatasetV2 in its place."""
    mapped = g.op(numbers(g, 4, start=2), [], f=_squared(g), force_synchronous=True, **NUMBERS)
    expect_each(g, mapped, [4, 9], NUMBERS)


@case("MapDataset")
def with_a_captured_argument(g: Builder) -> None:
    subtract = g.function("subtract", lambda f, x, amount: f.Sub(x, amount), x=NUMBER, amount=NUMBER)
    expect_numbers(g, g.op(numbers(g, 3), [g.array(10, "int64")], f=subtract, **NUMBERS), [-10, -9, -8])


@case("ExperimentalMapDataset", not_run="no kernel on this device")
def of_squares(g: Builder) -> None:
    g.op(numbers(g, 4), [], f=_squared(g), **NUMBERS)


@case(*and_experimental("MapAndBatchDataset"))
def squares_in_pairs(g: Builder) -> None:
    expect_each(g, g.op(numbers(g, 5), [], 2, 1, False, f=_squared(g), **VECTORS), [[0, 1], [4, 9], [16]])


def _below_five(g: Builder, *calls: int) -> Any:
    source = slices(g, g.array([3, 1, 8, 2], "int64"))
    return g.op(source, [], *calls, predicate=of_a_number(g, "below_five", lambda f, x: f.Less(x, 5)), **NUMBERS)


@case({"FilterDataset": [], "ParallelFilterDataset": [2]})
def keeps_small_numbers(g: Builder, calls: list[int]) -> None:
    expect_numbers(g, _below_five(g, *calls), [3, 1, 2])


@case("FilterDataset", refused="must return a scalar bool")
def predicate_that_is_not_boolean(g: Builder) -> None:
    g.fetch(elements(g, g.op(numbers(g, 3), [], predicate=_squared(g), **NUMBERS)))


@case(*and_experimental("TakeWhileDataset"))
def stops_at_the_first_large_number(g: Builder) -> None:
    expect_numbers(g, _below_five(g), [3, 1])


def _expanded(g: Builder, *arguments: Any) -> Any:
    """Each of 10, 20 and 30 becomes a dataset of three numbers that counts up from it."""
    count_up = of_a_number(g, "count_up", lambda f, x: numbers(f, f.AddV2(x, 3), start=x))
    return g.op(g.RangeDataset(10, 40, 10, **NUMBERS), [], *arguments, f=count_up, **NUMBERS)


@case("FlatMapDataset")
def three_numbers_from_each(g: Builder) -> None:
    expect_numbers(g, _expanded(g), [10, 11, 12, 20, 21, 22, 30, 31, 32])


# The inputs after cycle_length and block_length, which tune speed and leave the order alone.
@case(
    {
        "InterleaveDataset": [],
        "ParallelInterleaveDataset": [False, 1, 1],
        "ExperimentalParallelInterleaveDataset": [False, 1, 1],
        "LegacyParallelInterleaveDatasetV2": [1, 1],
        "ParallelInterleaveDatasetV2": [3],
        "ParallelInterleaveDatasetV3": [3],
        "ParallelInterleaveDatasetV4": [1, 1, 2],
    }
)
def blocks_of_two_from_three_sources(g: Builder, tuning: list[Any]) -> None:
    expect_numbers(g, _expanded(g, 3, 2, *tuning), [10, 11, 20, 21, 30, 31, 12, 22, 32])


@case("IndexFlatMapDataset")
def two_numbers_from_each(g: Builder) -> None:
    flat = g.op(
        numbers(g, 4, start=1),
        [],
        [],
        6,
        map_func=of_a_number(g, "both_signs", lambda f, x: f.Mul(x, [1, -1])),
        index_map_func=of_a_number(g, "element_and_offset", lambda f, x: [f.FloorDiv(x, 2), f.FloorMod(x, 2)]),
        **NUMBERS,
    )
    expect_numbers(g, flat, [1, -1, 2, -2, 3, -3])


def _add(g: Graph) -> Program:
    return g.function("add", lambda f, total, x: f.AddV2(total, x), total=NUMBER, x=NUMBER)


@case("ReduceDataset")
def sum_from_a_start(g: Builder) -> None:
    g.expect(g.op(numbers(g, 5), [g.array(100, "int64")], [], f=_add(g), **NUMBERS), [110])


@case(*and_experimental("ScanDataset"))
def total_before_each_element(g: Builder) -> None:
    step = g.function("step", lambda f, total, x: [f.AddV2(total, x), total], total=NUMBER, x=NUMBER)
    totals = g.op(numbers(g, 5, start=1), [g.array(100, "int64")], [], f=step, **NUMBERS)
    expect_numbers(g, totals, np.cumsum([100, 1, 2, 3]))


@case(*and_experimental("GroupByReducerDataset"))
def negated_sums_by_parity(g: Builder) -> None:
    sums = g.op(
        numbers(g, 6),
        [],
        [],
        [],
        [],
        key_func=of_a_number(g, "parity", lambda f, x: f.FloorMod(x, 2)),
        init_func=of_a_number(g, "zero", lambda f, _: f.constant(0, "int64")),
        reduce_func=_add(g),
        finalize_func=of_a_number(g, "negate", lambda f, x: f.Neg(x)),
        **NUMBERS,
    )
    expect_numbers(g, sums, [-(0 + 2 + 4), -(1 + 3 + 5)])


@case(*and_experimental("IgnoreErrorsDataset"))
def skips_what_does_not_parse(g: Builder) -> None:
    parse = g.function("parse", lambda f, text: f.StringToNumber(text, out_type="int64"), text=("string", []))
    parsed = g.MapDataset(slices(g, g.array(["4", "oak", "7"], "string")), [], f=parse, **NUMBERS)
    expect_numbers(g, g.op(parsed, **NUMBERS), [4, 7])


@case("ChooseFastestBranchDataset")
def two_ways_to_double(g: Builder) -> None:
    def branch(name: str, double: Any) -> Program:
        def body(f: Graph, source: Any) -> Any:
            return f.MapDataset(source, [], f=of_a_number(f, name, double), **NUMBERS)

        return g.function(f"by_{name}", body, source="variant")

    branches = [branch("sum", lambda f, x: f.AddV2(x, x)), branch("product", lambda f, x: f.Mul(x, 2))]
    attrs = {"num_elements_per_branch": 2, "branches": branches, "other_arguments_lengths": [0, 0]}
    expect_numbers(g, g.op(numbers(g, 6), 1, 1, [], **attrs, **NUMBERS), range(0, 12, 2))
