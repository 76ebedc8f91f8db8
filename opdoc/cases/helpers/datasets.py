"""Making small datasets and looking at what they hold."""

from collections.abc import Callable, Sequence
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


def elements(g: Graph, dataset: Any, *dtypes: Any, shape: Sequence[int | None] = ()) -> Any:
    """Each component of all the elements, stacked, so that a missing or extra element shows. The default is int64."""
    batched = spec(*dtypes or ["int64"], shape=[None, *shape])
    return g.DatasetToSingleElement(g.BatchDataset(dataset, 100, **batched), **batched)


def expect_numbers(g: Builder, dataset: Any, values: Any) -> None:
    g.expect(elements(g, dataset), [list(values)])


def expect_vectors(g: Builder, dataset: Any, vectors: Sequence[Sequence[int]]) -> None:
    """For elements that differ in length: they are padded with -1 and stacked."""
    width = max(map(len, vectors))
    padded = g.PaddedBatchDataset(dataset, 100, [[-1]], [g.constant(-1, "int64")], output_shapes=[[None, None]])
    rows = g.DatasetToSingleElement(padded, **spec("int64", shape=[None, None]))
    g.expect(rows, [[[*vector, *[-1] * (width - len(vector))] for vector in vectors]])


def of_a_number(g: Graph, name: str, body: Callable[[Graph, Any], Any]) -> Program:
    return g.function(name, body, x=NUMBER)


def and_experimental(*names: str) -> tuple[str, ...]:
    """Many dataset ops keep an older twin under this prefix."""
    return (*names, *(f"Experimental{name}" for name in names))
