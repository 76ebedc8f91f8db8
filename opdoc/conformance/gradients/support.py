"""In which languages an op has a gradient, and how much of that has been checked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from opdoc.conformance.results import FINDINGS, Result
from opdoc.gradients import shipped_rules

Verdict = Literal[
    "checked", "checked, with some inputs refused", "wrong on some inputs", "refused", "has a rule, not run", "none"
]


@dataclass(frozen=True)
class GradientSupport:
    verdict: Verdict
    languages: Sequence[str]


def gradient_support(
    op: str, languages: Sequence[str], rows: Iterable[Result], in_python: Mapping[str, str] | None
) -> list[GradientSupport]:
    """`rows` may be of any ops. `in_python` has TensorFlow's own gradients; if it is None, Python needs rows."""
    own = [row for row in rows if row.op == op and row.gradient == 1]
    groups: dict[Verdict, list[str]] = defaultdict(list)
    for language in languages:
        theirs = [row for row in own if row.language == language]
        if language != "python":
            groups[_verdict(theirs, has_rule=op in shipped_rules())].append(language)
        elif theirs or in_python is not None:
            groups[_verdict(theirs, has_rule=bool(in_python.get(op) if in_python else theirs))].append(language)
    return [GradientSupport(*group) for group in groups.items()]


def _verdict(rows: Sequence[Result], *, has_rule: bool) -> Verdict:
    statuses = {row.status for row in rows}
    if statuses & {*FINDINGS, "known-fault"}:
        return "wrong on some inputs"
    if "passed" in statuses:
        return "checked, with some inputs refused" if any(row.reason for row in rows) else "checked"
    if not has_rule:
        return "none"
    return "refused" if "unsupported" in statuses else "has a rule, not run"
