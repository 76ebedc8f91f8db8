"""The known faults as a thorough run saw them, shipped so that the site can show them without such a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from opdoc.conformance.results import Example, Result, Results, read_results

SHIPPED = Path(__file__).with_suffix(".json")


def shipped_examples() -> Sequence[Result]:
    """Rows of known faults. Each fault's example is on one row for each op and device."""
    return _shipped().rows


def shipped_examples_of(op: str, tensorflow: str) -> dict[tuple[str, str], Example]:
    """By the fault's `why` and the device. There are none for another version than the one that showed them."""
    rows = [row for row in _shipped().rows if row.op == op] if tensorflow == _shipped().tensorflow else []
    return {(example.why, row.device): example for row in rows for example in row.examples}


@cache
def _shipped() -> Results:
    return read_results(SHIPPED)


def only_examples(results: Results) -> Results:
    """What is shipped of a thorough run."""
    rows = [row for row in results.rows if row.examples and row.status == "known-fault" and row.language == "python"]
    return replace(results, rows=list(_without_repeats(sorted(rows, key=lambda row: row.op))))


def _without_repeats(rows: Sequence[Result]) -> Iterator[Result]:
    seen: set[tuple[str, str, str]] = set()
    for row in rows:
        new = [example for example in row.examples if (row.op, row.device, example.why) not in seen]
        seen.update((row.op, row.device, example.why) for example in new)
        yield replace(row, reason="", examples=new)
