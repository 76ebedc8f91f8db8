"""Ops that tune, check, describe or serialize a pipeline, and leave its elements alone."""

from typing import Any

from opdoc.cases.helpers.datasets import (
    NUMBERS,
    and_experimental,
    batches,
    elements,
    expect_numbers,
    iterator_over,
    numbers,
    of_a_number,
)
from opdoc.cases.helpers.messages import parsed, serialized
from opdoc.cases.kit import Builder, case


# The inputs after the dataset.
@case(
    {
        "PrefetchDataset": [2],
        "CacheDataset": [""],
        "OptimizeDataset": [["noop_elimination"]],
        "OptimizeDatasetV2": [["noop_elimination"], [], []],
        "RewriteDataset": ["noop_elimination"],
    },
    dict.fromkeys(and_experimental("MaxIntraOpParallelismDataset", "PrivateThreadPoolDataset", "SleepDataset"), (1,)),
    dict.fromkeys(and_experimental("NonSerializableDataset"), ()),
)
def elements_pass_through(g: Builder, arguments: list[Any]) -> None:
    expect_numbers(g, g.op(numbers(g, 4), *arguments, **NUMBERS), range(4))


@case("ModelDataset", "FinalizeDataset")
def autotuned_through_an_iterator(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 8, start=5), **NUMBERS), [5, 6, 7])


def _prefix(g: Builder) -> str:
    return "Experimental" if g.op_name.startswith("Experimental") else ""


@case(*and_experimental("ThreadPoolDataset", "ThreadPoolHandle"))
def on_a_pool_of_two_threads(g: Builder) -> None:
    pool = g.call(f"{_prefix(g)}ThreadPoolHandle", num_threads=2, display_name="pool", shared_name="pool")
    expect_numbers(g, g.call(f"{_prefix(g)}ThreadPoolDataset", numbers(g, 4), pool, **NUMBERS), range(4))


@case(*and_experimental("ChooseFastestDataset"))
def between_equal_datasets(g: Builder) -> None:
    expect_numbers(g, g.op([numbers(g, 4), numbers(g, 4)], num_experiments=2, **NUMBERS), range(4))


@case("CacheDatasetV2", "DummyMemoryCache")
def second_pass_repeats_the_first(g: Builder) -> None:
    reshuffled = g.ShuffleDataset(numbers(g, 8), 8, 7, 2, **NUMBERS)
    cached = g.CacheDatasetV2(reshuffled, "", g.DummyMemoryCache(), **NUMBERS)
    g.check(
        "a source that reshuffles is read only once",
        lambda x: list(x[:8]) == list(x[8:]) and sorted(x[:8]) == [*range(8)],
        elements(g, g.RepeatDataset(cached, 2, **NUMBERS)),
    )


@case("CacheDataset")
def file_stands_in_for_the_source(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 3), "./cache", **NUMBERS), range(3))
    expect_numbers(g, g.op(numbers(g, 13, start=10), "./cache", **NUMBERS), range(3))


@case("AnonymousMemoryCache")
def makes_a_handle(g: Builder) -> None:
    g.fetch(g.Size(g.op().handle))


_MAKERS = {
    "DeleteMemoryCache": lambda g: g.AnonymousMemoryCache(),
    "DeleteSeedGenerator": lambda g: g.AnonymousSeedGenerator(7, 2, True),
    "DeleteRandomSeedGenerator": lambda g: g.AnonymousSeedGenerator(7, 2, True),
    "AnonymousRandomSeedGenerator": lambda g: g.AnonymousRandomSeedGenerator(7, 2),
}


@case(_MAKERS)
def made_and_deleted(g: Builder, make: Any) -> None:
    (g.op if g.op_name.startswith("Delete") else g.DeleteRandomSeedGenerator)(*make(g))


@case(_MAKERS, not_run="its kernel always fails")
def only_built(g: Builder, make: Any) -> None:
    made_and_deleted(g, make)


@case(*and_experimental("AssertNextDataset"))
def followed_by_a_batch(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 3), ["BatchV2"], **NUMBERS), range(3))


@case("AssertNextDataset", refused="Asserted transformation matching Map")
def followed_by_something_else(g: Builder) -> None:
    g.fetch(elements(g, g.op(numbers(g, 3), ["Map"], **NUMBERS)))


@case("AssertPrevDataset")
def preceded_by_a_range(g: Builder) -> None:
    expect_numbers(g, g.op(numbers(g, 3), ['name: "RangeDataset"'], **NUMBERS), range(3))


@case("AssertCardinalityDataset")
def makes_an_unknown_size_known(g: Builder) -> None:
    unique = g.UniqueDataset(numbers(g, 3), **NUMBERS)
    g.expect(g.DatasetCardinality(unique), -2)
    g.expect(g.DatasetCardinality(g.op(unique, 3, **NUMBERS)), 3)


@case("AssertCardinalityDataset", refused="expected to contain 5 elements but contained only 3")
def too_few_elements(g: Builder) -> None:
    g.fetch(elements(g, g.op(numbers(g, 3), 5, **NUMBERS)))


@case(*and_experimental("DatasetCardinality"))
def number_of_batches(g: Builder) -> None:
    g.expect(g.op(batches(g, numbers(g, 7), 2)), 4)


@case("DatasetCardinality")
def endless_is_minus_one(g: Builder) -> None:
    g.expect(g.op(g.RepeatDataset(numbers(g, 2), -1, **NUMBERS)), -1)


@case("GetElementAtIndex")
def third_of_a_range(g: Builder) -> None:
    g.expect(g.op(numbers(g, 15, start=10), 2, **NUMBERS), [12])


@case("GetElementAtIndex", refused="Index out of range")
def past_the_end(g: Builder) -> None:
    g.fetch(g.op(numbers(g, 3), 3, **NUMBERS))


@case("DatasetFingerprint")
def tells_pipelines_apart(g: Builder) -> None:
    prints = [g.op(numbers(g, stop)) for stop in (3, 3, 4)]
    g.check("only equal pipelines have equal fingerprints", lambda a, again, b: a == again != b, prints)


@case("OptionsDataset", "GetOptions")
def options_are_read_back(g: Builder) -> None:
    deterministic = serialized("tensorflow.data.Options", deterministic=True)
    g.expect(g.GetOptions(g.OptionsDataset(numbers(g, 3), serialized_options=deterministic, **NUMBERS)), deterministic)


@case("WrapDatasetVariant", "UnwrapDatasetVariant")
def wrapped_and_unwrapped(g: Builder) -> None:
    expect_numbers(g, g.UnwrapDatasetVariant(g.WrapDatasetVariant(numbers(g, 3))), range(3))


@case("DatasetToGraph", "DatasetToGraphV2", varies="run")
def graph_of_a_range(g: Builder) -> None:
    def describes_the_pipeline(graph: Any) -> bool:
        nodes = parsed("tensorflow.GraphDef", graph.item()).node
        bounds = [node.attr["value"].tensor.int64_val[0] for node in nodes if node.op == "Const"]
        return bounds == [2, 5, 1] and "RangeDataset" in [node.op for node in nodes]

    g.check("the GraphDef has a RangeDataset and its bounds", describes_the_pipeline, g.op(numbers(g, 5, start=2)))


def _with_state(g: Builder) -> Any:
    draw = of_a_number(g, "draw", lambda f, _: f.RandomUniformInt(f.constant([], "int32"), f.constant(0, "int64"), 9))
    return g.MapDataset(numbers(g, 3), [], f=draw, **NUMBERS)


@case({"DatasetToGraph": {}, "DatasetToGraphV2": {"external_state_policy": 2}}, refused="is stateful")
def of_a_stateful_function(g: Builder, attrs: dict[str, Any]) -> None:
    g.fetch(g.op(_with_state(g), **attrs))


@case({"DatasetToGraph": {"allow_stateful": True}, "DatasetToGraphV2": {"external_state_policy": 1}}, varies="run")
def state_is_let_through(g: Builder, attrs: dict[str, Any]) -> None:
    graph = g.op(_with_state(g), strip_device_assignment=True, **attrs)
    g.check("the function is there", lambda found: b"RandomUniformInt" in found.item(), graph)


@case("SerializeIterator", refused="is stateful")
def with_external_state(g: Builder) -> None:
    g.fetch(g.Size(g.op(iterator_over(g, _with_state(g), NUMBERS), external_state_policy=2)))


@case("DatasetFromGraph")
def serialized_and_rebuilt(g: Builder) -> None:
    expect_numbers(g, g.op(g.DatasetToGraphV2(numbers(g, 5, start=2))), [2, 3, 4])


@case("NonSerializableDataset", refused="does not support serialization")
def cannot_be_serialized(g: Builder) -> None:
    g.fetch(g.DatasetToGraphV2(g.op(numbers(g, 3), **NUMBERS)))
