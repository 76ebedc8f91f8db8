"""Looking inside Summary and Event messages, and at what a summary writer wrote."""

from collections.abc import Callable
from typing import Any

from opdoc.cases.helpers.datasets import elements
from opdoc.cases.helpers.messages import parsed
from opdoc.cases.kit import Builder
from opdoc.registry.protos import Message


def check_summary(g: Builder, output: Any, claim: str, holds: Callable[[Message], Any]) -> None:
    """`output` is a serialized Summary."""
    g.check(claim, lambda summary: holds(parsed("tensorflow.Summary", summary.item())), output)


def tags(summary: Message) -> list[str]:
    return [value.tag for value in summary.value]


def histogram_totals(summary: Message) -> list[list[float]]:
    """The minimum, maximum, count, sum and sum of squares of each of a Summary's histograms."""
    histograms = (value.histo for value in summary.value if value.HasField("histo"))
    return [[one.min, one.max, one.num, one.sum, one.sum_squares] for one in histograms]


def file_writer(g: Builder) -> Any:
    writer = g.SummaryWriter(shared_name="writer")
    g.CreateSummaryFileWriter(writer, "logs", 10, 60_000, ".v2")
    return writer


def check_last_event(g: Builder, done: Any, claim: str, holds: Callable[[Message], Any]) -> None:
    """`done` is the node that flushes or closes the file writer."""
    files = g.MatchingFiles(g.array("logs/*.v2", "string"), after=[done])
    records = elements(g, g.TFRecordDataset(files, "", 256), "string")
    g.check(claim, lambda events: holds(parsed("tensorflow.Event", events[-1])), records)
