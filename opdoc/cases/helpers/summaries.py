"""Looking inside Summary and Event messages, and at what a summary writer wrote."""

from collections.abc import Callable
from typing import Any

from opdoc.cases.helpers.datasets import elements
from opdoc.cases.kit import Builder
from opdoc.cases.references.records import fields

# Field numbers of Summary.Value, and of Event.
TAG, SCALAR, IMAGE, HISTOGRAM, AUDIO, TENSOR, METADATA = 1, 2, 4, 5, 6, 8, 9
STEP, FILE_VERSION, GRAPH, SUMMARY = 2, 3, 4, 5


def values(summary: bytes, *path: int) -> list[Any]:
    """A field of each of a Summary's values."""
    return fields(summary, 1, *path)


def histogram(summary: bytes) -> list[float]:
    """The minimum, maximum, count, sum and sum of squares."""
    return [sum(values(summary, HISTOGRAM, number)) for number in range(1, 6)]


def file_writer(g: Builder) -> Any:
    writer = g.SummaryWriter(shared_name="writer")
    g.CreateSummaryFileWriter(writer, "logs", 10, 60_000, ".v2")
    return writer


def check_last_event(g: Builder, done: Any, claim: str, holds: Callable[[bytes], Any]) -> None:
    """`done` is the node that flushes or closes the file writer."""
    files = g.MatchingFiles(g.array("logs/*.v2", "string"), after=[done])
    g.check(claim, lambda events: holds(events[-1]), elements(g, g.TFRecordDataset(files, "", 256), "string"))
