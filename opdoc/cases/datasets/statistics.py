"""Statistics that a pipeline gathers about itself."""

from typing import Any

from opdoc.cases.helpers.datasets import NUMBERS, and_experimental, elements, numbers
from opdoc.cases.helpers.summaries import check_last_event, check_summary, file_writer, histogram_totals, tags
from opdoc.cases.kit import Builder, case
from opdoc.registry.protos import Message


def _twin(g: Builder, name: str, /, *arguments: Any, **attrs: Any) -> Any:
    """Calls `name`, or its older twin if the op under test is one."""
    return g.call("Experimental" * g.op_name.startswith("Experimental") + name, *arguments, **attrs)


def _measure(g: Builder, aggregator: Any, measure: str) -> None:
    """Runs three int64 elements past `measure`."""
    measured = _twin(g, measure, numbers(g, 3), "numbers", **NUMBERS)
    elements(g, _twin(g, "SetStatsAggregatorDataset", measured, aggregator, "", "", **NUMBERS))


def _summary(g: Builder, measure: str) -> Any:
    aggregator = _twin(g, "StatsAggregatorHandle", shared_name="statistics")
    _measure(g, aggregator, measure)
    return _twin(g, "StatsAggregatorSummary", aggregator)


_THREE_OF_EIGHT_BYTES = [[8, 8, 3, 3 * 8, 3 * 8**2]]


@case(
    *and_experimental(
        "BytesProducedStatsDataset", "SetStatsAggregatorDataset", "StatsAggregatorHandle", "StatsAggregatorSummary"
    )
)
def bytes_of_three_elements(g: Builder) -> None:
    summary = _summary(g, "BytesProducedStatsDataset")
    claim = "three elements of 8 bytes are counted"
    check_summary(g, summary, claim, lambda found: histogram_totals(found) == _THREE_OF_EIGHT_BYTES)


@case(*and_experimental("LatencyStatsDataset"), varies="run")
def times_three_elements(g: Builder) -> None:
    def holds(summary: Message) -> bool:
        return tags(summary) == ["numbers"] and bool(summary.value[0].histo.num == 3)

    check_summary(g, _summary(g, "LatencyStatsDataset"), "three times are recorded under the tag", holds)


@case("StatsAggregatorHandleV2", "StatsAggregatorSetSummaryWriter", varies="run")
def statistics_go_to_a_log(g: Builder) -> None:
    aggregator, writer = g.StatsAggregatorHandleV2(shared_name="statistics"), file_writer(g)
    g.StatsAggregatorSetSummaryWriter(aggregator, writer)
    _measure(g, aggregator, "BytesProducedStatsDataset")
    claim, flushed = "three elements of 8 bytes are counted", g.FlushSummaryWriter(writer)
    check_last_event(g, flushed, claim, lambda event: histogram_totals(event.summary) == _THREE_OF_EIGHT_BYTES)


@case(*and_experimental("SetStatsAggregatorDataset"))
def under_a_tag_of_its_own(g: Builder) -> None:
    aggregator = _twin(g, "StatsAggregatorHandle", shared_name="statistics")
    measured = _twin(g, "BytesProducedStatsDataset", numbers(g, 3), "numbers", **NUMBERS)
    elements(g, g.op(measured, aggregator, "training", "counter", **NUMBERS))
    summary = _twin(g, "StatsAggregatorSummary", aggregator)
    check_summary(g, summary, "its name has the tag", lambda found: "training" in found.value[0].tag)
