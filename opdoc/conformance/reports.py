"""Results for people, and as JUnit XML."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from opdoc.conformance.results import EVIDENCE, STATUSES, Result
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
        if row.status == "passed" and not row.refusal:
            best[row.op] = max(best.get(row.op, row.evidence), row.evidence, key=EVIDENCE.index)
    return best


def summary(rows: Sequence[Result]) -> str:
    """A line for each device and language: ops by their strongest evidence, then cases by status."""
    groups = {f"{device}, {language}": group for (device, language), group in _grouped(rows).items()}
    every_op = len({row.op for row in rows})
    evidence = [["ops", "executed", *reversed(EVIDENCE), "no pass"]]
    for label, group in (groups | ({"anywhere": list(rows)} if len(groups) > 1 else {})).items():
        counts = Counter(strongest_evidence(group).values())
        cells = [
            counts.total() - counts["built"],
            *(counts[level] for level in reversed(EVIDENCE)),
            every_op - counts.total(),
        ]
        evidence.append([label, *(f"{cell:,}" for cell in cells)])
    statuses = [["results", *STATUSES]]
    for label, group in groups.items():
        counts = Counter(row.status for row in group)
        statuses.append([label, *(f"{counts[status]:,}" for status in STATUSES)])
    generated = [["generated inputs", "ops", "with a reference or property", "sets of inputs", "known faults shown"]]
    for label, group in (groups | ({"anywhere": list(rows)} if len(groups) > 1 else {})).items():
        if own := [row for row in group if row.inputs]:
            valid = [row for row in own if row.inputs != "invalid" and row.samples]
            checked = [level for level in strongest_evidence(valid).values() if level in ("reference", "property")]
            faults = {why for row in own for why in row.faults}
            cells = [len({row.op for row in valid}), len(checked), sum(row.samples for row in own), len(faults)]
            generated.append([label, *(f"{cell:,}" for cell in cells)])
    return "\n\n".join(
        _table(table) for table in (evidence, statuses, generated) if table[1:] or table is not generated
    )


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


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:], strict=True))]
        )
        for row in rows
    )


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
