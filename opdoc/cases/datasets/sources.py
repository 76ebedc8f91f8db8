"""Datasets made from tensors, ranges, functions and random numbers."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import (
    NUMBERS,
    and_experimental,
    elements,
    expect_each,
    expect_numbers,
    numbers,
    of_a_number,
    spec,
)
from opdoc.cases.kit import Builder, case


@case("RangeDataset")
def every_third_number(g: Builder) -> None:
    expect_numbers(g, g.op(2, 12, 3, **NUMBERS), range(2, 12, 3))


@case("RangeDataset")
def counting_down(g: Builder) -> None:
    expect_numbers(g, g.op(5, 0, -2, **NUMBERS), [5, 3, 1])


@case("RangeDataset", refused="step must be a non-zero integer")
def step_of_zero(g: Builder) -> None:
    g.fetch(g.DatasetCardinality(g.op(0, 5, 0, **NUMBERS)))


@case("TensorDataset", "DatasetToSingleElement")
def one_element_of_two_components(g: Builder) -> None:
    pair, structure = [g.sample(2), g.sample(2, dtype="string")], spec("float32", "string", shape=[2])
    dataset = g.TensorDataset(pair, output_shapes=[[2], [2]])
    if g.op_name == "TensorDataset":
        expect_each(g, dataset, [pair], structure)
    else:
        g.expect(g.op(dataset, **structure), pair)


@case("DatasetToSingleElement", refused="more than one element")
def of_two_elements(g: Builder) -> None:
    g.fetch(g.op(numbers(g, 2), **NUMBERS))


@case("TensorSliceDataset")
def one_element_a_row(g: Builder) -> None:
    rows, labels = g.sample(2, 3), g.sample(2, dtype="string")
    structure = {"output_types": ["float32", "string"], "output_shapes": [[3], []]}
    expect_each(g, g.op([rows, labels], output_shapes=[[3], []]), list(zip(rows, labels, strict=True)), structure)


@case("TensorSliceDataset", refused="must have the same size in the 0th dimension")
def components_of_different_lengths(g: Builder) -> None:
    g.fetch(g.DatasetCardinality(g.op([g.sample(3), g.sample(2)], output_shapes=[[], []])))


@case("ListDataset")
def one_element_a_tensor(g: Builder) -> None:
    items = [g.sample(2), g.sample(2), g.sample(2)]
    g.expect(elements(g, g.op(items, **spec("float32", shape=[2])), "float32", shape=[2]), [items])


@case("SparseTensorSliceDataset", dtype="float32", sweep="Tvalues")
def rows_of_a_sparse_matrix(g: Builder) -> None:
    values = g.sample(3)
    row = {"output_types": ["int64", g.dtype, "int64"], "output_shapes": [[None, 1], [None], [1]]}
    rows = g.op([[0, 1], [0, 3], [1, 0]], values, [2, 4])
    expect_each(g, rows, [[[[1], [3]], values[:2], [4]], [[[0]], values[2:], [4]]], row)


@case("GeneratorDataset")
def next_is_given_the_state(g: Builder) -> None:
    endless = g.op(
        [g.array(3, "int64")],
        [],
        [],
        init_func=of_a_number(g, "start", lambda f, x: f.AddV2(x, 1)),
        next_func=of_a_number(g, "produce", lambda f, x: f.Mul(x, 10)),
        finalize_func=of_a_number(g, "finish", lambda f, x: f.Identity(x)),
        **NUMBERS,
    )
    expect_numbers(g, g.TakeDataset(endless, 2, **NUMBERS), [40, 40])


@case(*and_experimental("RandomDataset"), "RandomDatasetV2")
def seeds_decide_the_numbers(g: Builder) -> None:
    def draw(seed: int) -> Any:
        generator = [g.DummySeedGenerator()] if g.op_name.endswith("V2") else []
        return elements(g, g.TakeDataset(g.op(seed, 2, *generator, **NUMBERS), 3, **NUMBERS))

    g.check(
        "the same seeds give the same three numbers, and other seeds give others",
        lambda first, again, other: np.array_equal(first, again) and len({*first, *other}) == 6,
        *map(draw, [7, 7, 8]),
    )


@case("RandomDatasetV2")
def new_numbers_on_each_pass(g: Builder) -> None:
    endless = g.op(7, 2, g.DummySeedGenerator(), rerandomize_each_iteration=True, **NUMBERS)
    twice = g.RepeatDataset(g.TakeDataset(endless, 2, **NUMBERS), 2, **NUMBERS)
    g.check("the two passes have no number in common", lambda found: len({*found}) == 4, elements(g, twice))


@case("ExperimentalRandomDataset", not_run="its kernel fails at random")
def from_two_seeds(g: Builder) -> None:
    g.op(7, 2, **NUMBERS)


@case(*and_experimental("SqlDataset"))
def rows_of_a_query(g: Builder) -> None:
    rows = g.op("sqlite", ":memory:", "SELECT 'ash', 2 + 3 UNION ALL SELECT 'elm', 7", **spec("string", "int32"))
    g.expect(elements(g, rows, "string", "int32"), [["ash", "elm"], [5, 7]])


@case("WindowOp")
def dataset_of_its_inputs(g: Builder) -> None:
    items = [g.array(4, "int64"), g.array(-2, "int64")]
    expect_numbers(g, g.op(items, **NUMBERS), items)
