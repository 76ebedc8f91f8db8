"""Datasets that pick, join, repeat or reorder the elements of others."""

from typing import Any

from opdoc.cases.helpers.datasets import NUMBERS, and_experimental, elements, expect_numbers, numbers, slices, spec
from opdoc.cases.kit import Array, Builder, case


@case({"TakeDataset": [0, 1], "SkipDataset": [2, 3, 4], "RepeatDataset": [*range(5)] * 2})
def count_of_two(g: Builder, expected: list[int]) -> None:
    expect_numbers(g, g.op(numbers(g, 5), 2, **NUMBERS), expected)


@case("TakeDataset")
def minus_one_takes_all(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 3), -1, **NUMBERS), range(3))


@case("ShardDataset", *and_experimental("AutoShardDataset"))
def second_of_three_shards(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 8), 3, 1, **NUMBERS), [1, 4, 7])


@case("ExperimentalAutoShardDataset", not_run="its kernel fails at random")
def one_of_three_workers(g: Builder) -> None:
    g.op(numbers(g, 8), 3, 1, **NUMBERS)


@case("ShardDataset", refused="Could not apply FILE based sharding")
def fewer_elements_than_shards(g: Builder) -> None:
    g.fetch(elements(g, g.op(numbers(g, 2), 3, 0, require_non_empty=True, **NUMBERS)))


@case("AutoShardDataset")
def policy_turns_sharding_off(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 4), 3, 1, auto_shard_policy=-1, num_replicas=3, **NUMBERS), range(4))


@case("ShardDataset", refused="Index must be between 0 and 2")
def index_past_the_last_shard(g: Builder) -> None:
    g.fetch(g.DatasetCardinality(g.op(numbers(g, 8), 3, 3, **NUMBERS)))


@case("ConcatenateDataset")
def one_after_the_other(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 12, start=10), numbers(g, 3), **NUMBERS), [10, 11, 0, 1, 2])


@case("ZipDataset")
def stops_with_the_shorter(g: Builder) -> None:
    words = g.sample(2, dtype="string")
    pairs = g.op([numbers(g, 5), slices(g, words)], **spec("int64", "string"))
    g.expect(elements(g, pairs, "int64", "string"), [[0, 1], words])


@case(*and_experimental("UniqueDataset"))
def keeps_first_occurrences(g: Builder) -> None:
    expect_numbers(g, g.op(slices(g, g.array([4, 1, 4, 2, 1], "int64")), **NUMBERS), [4, 1, 2])


def _directed(g: Builder, choices: list[int], **attrs: Any) -> Any:
    sources = [numbers(g, 2), numbers(g, 13, start=10)]
    return g.op(slices(g, g.array(choices, "int64")), sources, **NUMBERS, **attrs)


@case(*and_experimental("DirectedInterleaveDataset"))
def selector_picks_the_source(g: Builder) -> None:
    expect_numbers(g, _directed(g, [1, 0, 0, 0, 1]), [10, 0, 1, 11])


@case("DirectedInterleaveDataset")
def stops_at_an_empty_source(g: Builder) -> None:
    expect_numbers(g, _directed(g, [1, 0, 0, 0, 1], stop_on_empty_dataset=True), [10, 0, 1])


@case("WeightedFlatMapDataset")
def takes_in_proportion(g: Builder) -> None:
    mixed = g.op([numbers(g, 6), numbers(g, 16, start=10)], [0.25, 0.75], **NUMBERS)
    expect_numbers(g, mixed, [0, 1, *range(10, 16)])


@case("FilterByLastComponentDataset", not_run="no kernel on this device")
def of_flagged_numbers(g: Builder) -> None:
    g.op(slices(g, g.array([4, 7], "int64"), g.array([True, False], "bool")), **NUMBERS)


@case("SamplingDataset")
def about_half(g: Builder) -> None:
    def is_a_sample(kept: Array) -> bool:
        return 8 <= len(kept) <= 32 and list(kept) == sorted({*kept} & {*range(40)})

    kept = elements(g, g.op(numbers(g, 40), 0.5, 7, 2, **NUMBERS))
    g.check("about half of the elements remain, in order", is_a_sample, kept)


def _check_shuffled(g: Builder, dataset: Any, epochs: int = 1) -> None:
    def is_shuffled(found: Array) -> bool:
        return all(sorted(epoch) == [*range(12)] != list(epoch) for epoch in found.reshape(epochs, 12))

    g.check("each pass has every element once, in a new order", is_shuffled, elements(g, dataset))


@case("ShuffleDataset")
def whole_dataset_in_the_buffer(g: Builder) -> None:
    _check_shuffled(g, g.op(numbers(g, 12), 12, 7, 2, **NUMBERS))


@case("ShuffleDataset")
def buffer_of_one_keeps_the_order(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 5), 1, 7, 2, **NUMBERS), range(5))


@case("ShuffleDatasetV2", "AnonymousSeedGenerator")
def seeds_from_a_generator(g: Builder) -> None:
    generator = g.AnonymousSeedGenerator(7, 2, True)
    _check_shuffled(g, g.ShuffleDatasetV2(numbers(g, 12), 12, generator.handle, **NUMBERS))


@case("ShuffleDatasetV3", "DummySeedGenerator")
def seeds_as_inputs(g: Builder) -> None:
    _check_shuffled(g, g.ShuffleDatasetV3(numbers(g, 12), 12, 7, 2, g.DummySeedGenerator(), **NUMBERS))


@case("GlobalShuffleDataset")
def without_a_buffer(g: Builder) -> None:
    _check_shuffled(g, g.op(numbers(g, 12), 7, 2, g.DummySeedGenerator(), **NUMBERS))


@case("ShuffleAndRepeatDataset", "ShuffleAndRepeatDatasetV2")
def two_passes(g: Builder) -> None:
    generator = [g.DummySeedGenerator()] if g.op_name.endswith("V2") else []
    _check_shuffled(g, g.op(numbers(g, 12), 12, 1, 5, 2, *generator, **NUMBERS), epochs=2)


# The inputs between the dataset and its generator of seeds.
@case(
    {"ShuffleDataset": [8, 7, 2], "ShuffleDatasetV3": [8, 7, 2], "GlobalShuffleDataset": [7, 2]},
    {"ShuffleAndRepeatDataset": [8, 7, 2, 2], "ShuffleAndRepeatDatasetV2": [8, 7, 2, 2]},
)
def same_order_on_each_pass(g: Builder, arguments: list[int]) -> None:
    generator = [g.DummySeedGenerator()] if g.ops[g.op_name].inputs[-1].name == "seed_generator" else []
    shuffled = g.op(numbers(g, 8), *arguments, *generator, reshuffle_each_iteration=False, **NUMBERS)
    twice = elements(g, shuffled if "Repeat" in g.op_name else g.RepeatDataset(shuffled, 2, **NUMBERS))
    g.check("both passes have the same new order", lambda x: list(x[:8]) == list(x[8:]) != [*range(8)], twice)
