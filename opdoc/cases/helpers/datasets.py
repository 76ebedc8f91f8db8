"""Making small datasets and looking at what they hold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opdoc.cases.kit import Array, Builder, Graph
from opdoc.model.program import Program


def spec(*dtypes: Any, shape: Sequence[int | None] | None = ()) -> dict[str, Any]:
    """The attrs that describe a dataset's elements, whose components all have one shape."""
    return {"output_types": list(dtypes), "output_shapes": [shape] * len(dtypes)}


NUMBERS = spec("int64")
VECTORS = spec("int64", shape=[None])
NUMBER = ("int64", ())  # As a function's parameter.


def numbers(g: Graph, stop: Any, start: Any = 0) -> Any:
    return g.RangeDataset(start, stop, 1, **NUMBERS)


def slices(g: Graph, *columns: Array) -> Any:
    return g.TensorSliceDataset(columns, output_shapes=[column.shape[1:] for column in columns])


def batches(g: Graph, dataset: Any, size: int) -> Any:
    """Of a dataset of numbers."""
    return g.BatchDatasetV2(dataset, size, False, **VECTORS)


def iterator_over(g: Graph, dataset: Any, structure: Mapping[str, Any]) -> Any:
    """Making an iterator serializes and rewrites the pipeline, which DatasetToSingleElement does not."""
    iterator = g.AnonymousIteratorV3(**structure)
    g.MakeIterator(dataset, iterator)
    return iterator


def read(g: Graph, dataset: Any, count: int, structure: Mapping[str, Any]) -> tuple[list[Any], Any]:
    """The components of each of the first `count` elements, and whether there is another."""
    iterator = iterator_over(g, dataset, structure)
    found = [g.IteratorGetNext(iterator, **structure) for _ in range(count)]
    return found, g.OptionalHasValue(g.IteratorGetNextAsOptional(iterator, **structure))


def elements(g: Graph, dataset: Any, *dtypes: Any, shape: Sequence[int | None] = (), most: int = 100) -> Any:
    """Each component of all the elements, stacked, so that a missing or extra element shows. The default is int64."""
    stacked = spec(*dtypes or ["int64"], shape=[None, *shape])
    return g.IteratorGetNext(iterator_over(g, g.BatchDatasetV2(dataset, most, False, **stacked), stacked), **stacked)


def expect_numbers(g: Builder, dataset: Any, values: Any) -> None:
    g.expect(elements(g, dataset), [list(values)])


def expect_each(g: Builder, dataset: Any, values: Sequence[Any], structure: Mapping[str, Any] = VECTORS) -> None:
    """One element at a time: for those that differ in shape, and for a map, which would be fused with a batch."""
    found, has_more = read(g, dataset, len(values), structure)
    g.expect(found, values if len(structure["output_types"]) > 1 else [[value] for value in values])
    g.expect(has_more, False)


def of_a_number(g: Graph, name: str, body: Callable[[Graph, Any], Any]) -> Program:
    return g.function(name, body, x=NUMBER)


def and_experimental(*names: str) -> tuple[str, ...]:
    """Many dataset ops keep an older twin under this prefix."""
    return (*names, *(f"Experimental{name}" for name in names))
