"""A Diff for people and for programs."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from opdoc.languages import LANGUAGES
from opdoc.versions.callers import Break
from opdoc.versions.changes import Diff

Breaks = Mapping[str, Sequence[Break]]


def diff_json(diff: Diff, breaks: Breaks) -> dict[str, object]:
    return {
        "format": 1,
        "old": {"tensorflow": diff.old.tensorflow, "graph_version": diff.old.graph_version},
        "new": {"tensorflow": diff.new.tensorflow, "graph_version": diff.new.graph_version},
        "added": diff.added,
        "dropped": diff.dropped,
        "deprecated": diff.deprecated,
        "changed": list(diff.changed),
        "changes": [vars(change) | {"breaks": change.breaks or None} for change in diff.changes],
        "broken_graphs": broken_graphs(diff),
        "broken_callers": [{"op": op} | vars(item) for op, items in breaks.items() for item in items],
    }


def broken_graphs(diff: Diff) -> list[str]:
    """The ops with a change that breaks some stored graph."""
    return list(dict.fromkeys(change.op for change in diff.changes if change.breaks))


def diff_lines(diff: Diff, breaks: Breaks, old: str, new: str) -> Iterator[str]:
    if not diff.changes:
        yield f"{old} and {new} define the same {len(diff.new):,} ops."
        return
    counts = {"added": diff.added, "dropped": diff.dropped, "deprecated": diff.deprecated, "changed": diff.changed}
    yield f"From {old} to {new}: " + ", ".join(f"{len(ops):,} {verb}" for verb, ops in counts.items()) + "."
    yield from _names("Added", diff.added)
    yield from _names("Dropped", diff.dropped)
    yield from _names("Deprecated", diff.deprecated)
    if diff.changed:
        yield "\nChanged"
    for op, changes in diff.changed.items():
        yield f"  {op}"
        yield from (f"    {change.text}" for change in changes)
        yield from dict.fromkeys(f"    ! breaks {change.breaks}" for change in changes if change.breaks)
        yield from _caller_lines(breaks.get(op, ()))
    graphs = broken_graphs(diff)
    yield from _names("Breaks stored graphs", graphs) if graphs else ["\nNo change breaks a stored graph."]
    yield from _caller_summary(breaks) if breaks else ["\nNo change breaks a caller."]


def _names(title: str, names: Sequence[str]) -> Iterator[str]:
    if names:
        yield f"\n{title}"
        yield from textwrap.wrap(
            ", ".join(names), 100, initial_indent="  ", subsequent_indent="  ", break_long_words=False
        )


def _caller_lines(breaks: Sequence[Break]) -> Iterator[str]:
    languages: dict[tuple[bool, str], list[str]] = {}
    for item in breaks:
        languages.setdefault((item.is_positional, item.reason), []).append(item.language)
    for (is_positional, reason), names in sorted(languages.items(), key=lambda entry: entry[0][0]):
        who = "~ breaks positional calls" if is_positional else "! breaks callers"
        yield f"    {who} ({', '.join(names)}): {reason}"


def _caller_summary(breaks: Breaks) -> Iterator[str]:
    languages: dict[tuple[str, ...], list[str]] = {}
    for name in LANGUAGES:
        ops = (op for op, items in breaks.items() if any(it.language == name and not it.is_positional for it in items))
        languages.setdefault(tuple(ops), []).append(name)
    for broken, names in languages.items():
        yield from _names(f"Breaks callers in {', '.join(names)}", broken)
    if shifted := sum(all(item.is_positional for item in items) for items in breaks.values()):
        yield f"\n{shifted:,} more break only calls that pass optional arguments by position; they are marked ~ above."
