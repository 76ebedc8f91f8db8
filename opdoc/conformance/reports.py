"""Results for people, and as JUnit XML."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from opdoc.conformance.results import EVIDENCE, FINDINGS, STATUSES, Result
from opdoc.output import write_file

_JUNIT_ROOT = b'<testsuites name="opdoc"'
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def describe_finding(row: Result, rerun: str) -> str:
    heading = f"{row.status.upper()} {row.op}/{row.case} on {row.device} in {row.language}"
    return _printable(f"{heading}\n{textwrap.indent(row.reason, '  ')}\n  rerun: {rerun}")


def describe_mishap(row: Result, rerun: str) -> str:
    """For a row with `on_guess`."""
    heading = f"note: {row.op}({row.guess}) on {row.device} in {row.language}"
    return _printable(f"{heading}\n{textwrap.indent(row.reason, '  ')}\n  rerun: {rerun}")


def mishaps_line(rows: Sequence[Result]) -> str:
    """Empty if no guess had one."""
    count = len({row.op for row in rows if row.on_guess})
    what = f"{count:,} op{'s' * (count != 1)} crashed, hung or gave odd results on a guess"
    return f"{what}. That is no failure, since a guess may be wrong." if count else ""


def strongest_evidence(rows: Iterable[Result]) -> dict[str, str]:
    """For each op with a pass, the best evidence of any. A refusal says nothing of what works, and does not count."""
    best: dict[str, str] = {}
    for row in rows:
        if row.status == "passed" and not row.refusal and not row.gradient:
            best[row.op] = max(best.get(row.op, row.evidence), row.evidence, key=EVIDENCE.index)
    return best


def summary(rows: Sequence[Result]) -> str:
    """Tables with a line for each device and language."""
    groups = {f"{device}, {language}": group for (device, language), group in _grouped(rows).items()}
    with_total = groups | ({"anywhere": list(rows)} if len(groups) > 1 else {})
    every_op = len({row.op for row in rows})
    tables = [
        _table("ops", {label: _ops_by_evidence(group, every_op) for label, group in with_total.items()}),
        _table("results", {label: _by_status(group) for label, group in groups.items()}),
        _table("generated inputs", {label: _generated(group) for label, group in with_total.items()}),
        _table("gradients", {label: _gradients(group) for label, group in groups.items()}),
    ]
    return "\n\n".join(filter(None, tables))


def _ops_by_evidence(rows: Sequence[Result], every_op: int) -> dict[str, int]:
    counts = Counter(strongest_evidence(rows).values())
    levels = {level: counts[level] for level in reversed(EVIDENCE)}
    return {"executed": counts.total() - counts["built"], **levels, "no pass": every_op - counts.total()}


def _by_status(rows: Sequence[Result]) -> dict[str, int]:
    counts = Counter(row.status for row in rows)
    return {status: counts[status] for status in STATUSES}


def _generated(rows: Sequence[Result]) -> dict[str, int]:
    own = [row for row in rows if row.inputs]
    valid = [row for row in own if row.inputs != "invalid" and row.samples]
    counts = {
        "ops": len({row.op for row in valid}),
        "with a reference or property": sum(level in EVIDENCE[-2:] for level in strongest_evidence(valid).values()),
        "sets of inputs": sum(row.samples for row in own),
        "known faults shown": len({why for row in own for why in row.faults}),
    }
    return counts if own else {}


def _gradients(rows: Sequence[Result]) -> dict[str, int]:
    def ops(order: int, *statuses: str) -> set[str]:
        return {row.op for row in rows if row.gradient == order and row.status in statuses}

    wrong = {order: ops(order, *FINDINGS, "known-fault") for order in (1, 2)}
    counts = {
        "ops that pass": len(ops(1, "passed") - wrong[1]),
        "that fail": len(wrong[1]),
        "not checked": len(ops(1, "skipped")),
        "second derivatives that pass": len(ops(2, "passed") - wrong[2]),
    }
    return counts if any(row.gradient for row in rows) else {}


def write_junit(rows: Sequence[Result], path: Path) -> None:
    root = ElementTree.Element("testsuites", name="opdoc")
    for (device, language), group in _grouped(rows).items():
        suite = ElementTree.SubElement(root, "testsuite", name=f"{device}.{language}", tests=str(len(group)))
        tags: Counter[str] = Counter()
        for row in group:
            test = ElementTree.SubElement(
                suite, "testcase", classname=f"{device}.{language}.{row.op}", name=row.case or row.op
            )
            if row.status == "passed":
                ElementTree.SubElement(test, "system-out").text = _printable(
                    f"evidence: {row.evidence}. {row.reason}".strip()
                )
                continue
            tag = "failure" if row.status == "failed" else "error" if row.is_finding else "skipped"
            reason = _printable(f"{row.status}: {row.reason}")
            ElementTree.SubElement(test, tag, message=reason.partition("\n")[0]).text = reason
            tags[tag] += 1
        suite.attrib |= {
            "failures": str(tags["failure"]),
            "errors": str(tags["error"]),
            "skipped": str(tags["skipped"]),
        }
    ElementTree.indent(root)
    write_file(path, ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n", is_junit_file)


def is_junit_file(data: bytes) -> bool:
    return _JUNIT_ROOT in data[:200]


def _grouped(rows: Iterable[Result]) -> dict[tuple[str, str], list[Result]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.device, row.language].append(row)
    return dict(sorted(groups.items()))


def _table(title: str, counts: Mapping[str, Mapping[str, int]]) -> str:
    """`counts` has the cells of each line by their headings. A line with none is left out."""
    rows = [[label, *(f"{cell:,}" for cell in cells.values())] for label, cells in counts.items() if cells]
    rows[:0] = [[title, *cells] for cells in counts.values() if cells][:1]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:], strict=True))]
        )
        for row in rows
    )


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
