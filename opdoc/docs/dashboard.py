"""The figures of the home page and the conformance dashboard. Each is counted here, once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opdoc.conformance.reports import strongest_evidence
from opdoc.conformance.results import EVIDENCE, Result
from opdoc.docs.data_types import DTYPE_ORDER
from opdoc.docs.faults import causes
from opdoc.docs.marks import PASSED, STATES, WORKING, has_passed, is_failure
from opdoc.docs.op_page import Entry
from opdoc.docs.site import Site
from opdoc.docs.support import on_device

_OUTCOMES = {
    "passed": "ran and passed",
    "failing": "ran and showed a fault",
    "registered": "refused wrong inputs, as they should",
    "built": "were only built",
    "unsupported": "were unsupported",
    "unknown": "were skipped",
}


@dataclass(frozen=True)
class Bar:
    """Ops counted by kind. Kinds that have none are left out."""

    title: str
    counts: Mapping[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def passed(self) -> int:
        """The ops that ran and passed on some input, whether the kinds are states or evidence."""
        return sum(count for kind, count in self.counts.items() if kind in PASSED or kind in EVIDENCE[1:])

    def percent(self, kind: str, scale: int) -> str:
        """The width of one kind's part of the bar, where `scale` ops would fill it."""
        return f"{100 * self.counts[kind] / scale:.2f}"


class Dashboard:
    def __init__(self, site: Site, entries: Mapping[str, Entry]) -> None:
        devices = site.support.devices
        by_op = [site.support.results.get(name, []) for name in entries]
        results = [row for rows in by_op for row in rows]
        self.outcomes = _bar("", map(_outcome, results), _OUTCOMES)
        self.outcome_labels = _OUTCOMES
        self.result_count = len(results)
        generated = [row for row in results if row.inputs and row.language == "python"]
        self.generated_sets = sum(row.samples for row in generated)
        self.generated_ops = len({row.op for row in generated if row.samples and row.inputs != "invalid"})

        self.devices = {device: _by_state(title, entries.values(), device) for device, title in devices.items()}
        self.evidence = [
            bar
            for device, title in devices.items()
            if (bar := _by_evidence(title, [row for rows in by_op for row in on_device(rows, device)])).total
        ]
        self.languages = [
            bar
            for target in site.languages
            if (bar := _bar(target.title, _binding_states(entries.values(), target.name), STATES)).total
        ]
        self.families = {
            family: [_by_state(title, map(entries.__getitem__, names), device) for device, title in devices.items()]
            for family, names in site.families.items()
        }
        self.dtypes = _by_dtype(entries.values())
        self.most_working = max((bar.total for bars in self.dtypes.values() for bar in bars), default=1)

        self.causes = causes([*(fault for entry in entries.values() for fault in entry.faults), *site.listed.unplaced])
        self.known_faults = sum(cause.first.is_listed for cause in self.causes)
        self.findings = len(self.causes) - self.known_faults
        self.faulty_ops = sum(any(fault.is_listed for fault in entry.faults) for entry in entries.values())
        self.is_interrupted = any(run.interrupted for run in site.runs)
        self.tpu_tensorflow = ", ".join(sorted({run.tpu_tensorflow for run in site.runs} - {""}))


def _outcome(row: Result) -> str:
    if row.status == "passed":
        return "passed" if has_passed(row) else "registered" if row.refusal else "built"
    return "failing" if is_failure(row) else "unsupported" if row.status == "unsupported" else "unknown"


def _binding_states(entries: Iterable[Entry], language: str) -> list[str]:
    return [entry.bindings[language].state for entry in entries if language in entry.bindings]


def _by_state(title: str, entries: Iterable[Entry], device: str) -> Bar:
    return _bar(title, (entry.marks[device].state for entry in entries), STATES)


def _by_dtype(entries: Iterable[Entry]) -> dict[str, list[Bar]]:
    """For each dtype that some op works with, a bar for each device."""
    states = defaultdict(list)
    for entry in entries:
        for dtype, on_each_device in entry.by_dtype.items():
            states[dtype].append(on_each_device)
    bars = {dtype.name: [_bar("", own, WORKING) for own in zip(*states[dtype], strict=True)] for dtype in DTYPE_ORDER}
    return {name: own for name, own in bars.items() if any(bar.total for bar in own)}


def _by_evidence(title: str, rows: Sequence[Result]) -> Bar:
    return _bar(title, strongest_evidence(rows).values(), reversed(EVIDENCE))


def _bar(title: str, kinds: Iterable[str], order: Iterable[str]) -> Bar:
    counts = Counter(kinds)
    return Bar(title, {kind: counts[kind] for kind in order if counts[kind]})
