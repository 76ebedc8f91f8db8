"""The numbers behind the conformance dashboard's charts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opdoc.conformance.results import EVIDENCE, Result
from opdoc.docs.op_page import Entry
from opdoc.docs.site import Site
from opdoc.docs.support import DTYPE_ORDER, STATES, is_failure
from opdoc.model.devices import DEVICES

_MOST_FAILURES = 500


@dataclass(frozen=True)
class Bar:
    """Ops counted by kind. Kinds that have none are left out."""

    title: str
    counts: Mapping[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def executed(self) -> int:
        return sum(self.counts.get(state, 0) for state in ("proven", "lowered", "mixed"))

    def percent(self, kind: str, scale: int) -> str:
        """The width of one kind's part of the bar, where `scale` ops would fill it."""
        return f"{100 * self.counts[kind] / scale:.2f}"


class Dashboard:
    def __init__(self, site: Site, entries: Mapping[str, Entry]) -> None:
        devices = site.support.devices
        results = [row for name in entries for row in site.support.results.get(name, ())]
        self.result_count = len(results)
        self.devices = {device: _by_state(title, entries.values(), device) for device, title in devices.items()}
        self.evidence = [bar for device in devices if (bar := _by_evidence(device, results)).total]
        self.languages = [
            bar
            for target in site.languages
            if (bar := _bar(target.title, _binding_states(entries.values(), target.name), STATES)).total
        ]
        self.families = {
            family: [_by_state(title, map(entries.__getitem__, names), device) for device, title in devices.items()]
            for family, names in site.families.items()
        }
        proven = Counter(pair for entry in entries.values() for pair in _device_dtype_pairs(entry.proven_dtypes))
        working = Counter(pair for entry in entries.values() for pair in _device_dtype_pairs(entry.working_dtypes))
        self.dtypes = {
            dtype.name: [_dtype_bar(device, proven[device, dtype], working[device, dtype]) for device in devices]
            for dtype in DTYPE_ORDER
            if any(working[device, dtype] for device in devices)
        }
        self.most_working = max(working.values(), default=1)

        alike = defaultdict(list)
        for row in results:
            if is_failure(row):
                alike[not row.is_finding, row.op, row.device, row.status].append(row)
        self.failures = [alike[key] for key in sorted(alike)[:_MOST_FAILURES]]
        self.unlisted_failures = len(alike) - len(self.failures)
        self.is_interrupted = any(run.interrupted for run in site.runs)
        self.tpu_tensorflow = ", ".join(sorted({run.tpu_tensorflow for run in site.runs} - {""}))


def _device_dtype_pairs(dtypes: Mapping[str, Iterable[object]]) -> list[tuple[str, object]]:
    return [(device, dtype) for device, own in dtypes.items() for dtype in own]


def _dtype_bar(device: str, proven: int, working: int) -> Bar:
    counts = {"lowered" if DEVICES[device].only_lowers else "proven": proven, "registered": working - proven}
    return Bar(DEVICES[device].title, {state: count for state, count in counts.items() if count})


def _binding_states(entries: Iterable[Entry], language: str) -> list[str]:
    return [entry.bindings[language].state for entry in entries if language in entry.bindings]


def _by_state(title: str, entries: Iterable[Entry], device: str) -> Bar:
    return _bar(title, (entry.marks[device].state for entry in entries), STATES)


def _by_evidence(device: str, results: Sequence[Result]) -> Bar:
    """Each op counts once, at the strongest check that any of its cases met."""
    strongest: dict[str, int] = {}
    for row in results:
        if row.device == device and row.status == "passed" and not row.refusal:
            strongest[row.op] = max(strongest.get(row.op, 0), EVIDENCE.index(row.evidence))
    return _bar(DEVICES[device].title, (EVIDENCE[rank] for rank in strongest.values()), reversed(EVIDENCE))


def _bar(title: str, kinds: Iterable[str], order: Iterable[str]) -> Bar:
    counts = Counter(kinds)
    return Bar(title, {kind: counts[kind] for kind in order if counts[kind]})
