"""Where an op works: its marks on each device, for each dtype and through each binding."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opdoc.conformance.results import Result, Results
from opdoc.docs.data_types import data_attr, dtypes_of, fixed_dtypes
from opdoc.docs.marks import LACKS_KERNEL, REGISTERED, STATES, UNKNOWN, WORKING, Mark, has_passed, mark_of
from opdoc.model import Attr, DType, Op
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.registry.kernels import Kernels, why_unlisted

_REMOVED = Mark("unsupported", "removed")
_STATE_RANKS = {state: rank for rank, state in enumerate(STATES)}


@dataclass(frozen=True)
class DTypeRow:
    """The values of one type attr that have the same marks on every device."""

    attr: str
    dtypes: Sequence[DType]
    marks: Sequence[Mark]


@dataclass(frozen=True)
class OpSupport:
    op: Op
    overall: Mapping[str, Mark]  # By device.
    rows: Sequence[DTypeRow]
    bindings: Mapping[str, Mark]  # By language, on the CPU; only those that have results.
    results: Sequence[Result]

    @property
    def has_other_bindings(self) -> bool:
        """Whether `bindings` says more than the CPU's column, which is about Python."""
        return bool(self.bindings.keys() - {"python"})

    @cached_property
    def by_dtype(self) -> dict[DType, tuple[str, ...]]:
        """For each dtype that the op's data may have, the state on each device."""
        overall = tuple(mark.state for mark in self.overall.values())
        if attr := data_attr(self.op):
            rows = (row for row in self.rows if row.attr == attr.name)
            known = {dtype: tuple(mark.state for mark in row.marks) for row in rows for dtype in row.dtypes}
            return dict.fromkeys(dtypes_of(attr), overall) | known
        # Results do not say what a list of types held, so a pass vouches for none of them.
        untried = tuple("registered" if state in WORKING else state for state in overall)
        listed = (dtype for attr in self.op.attrs if attr.type == "list(type)" for dtype in dtypes_of(attr))
        return dict.fromkeys(listed, untried) | dict.fromkeys(fixed_dtypes(self.op), overall)


class Support:
    def __init__(
        self, results: Sequence[Results], kernels: Mapping[str, Kernels], listed: Iterable[Result] = ()
    ) -> None:
        """`kernels` has the devices whose kernels are known. A later run of a case replaces an earlier one.

        `listed` are the rows of known faults that come with opdoc. They count where no run has the same case.
        """
        latest = {_key(row): row for run in results for row in run.rows}
        self.gradients = _by_op(row for row in latest.values() if row.gradient)
        latest = {key: row for key, row in latest.items() if not row.gradient}
        self.results = _by_op(latest.values())
        self.kernels = kernels
        known = {*kernels, *(row.device for row in latest.values())}
        self.devices = {name: device.title for name, device in DEVICES.items() if name in known}
        generated = {(row.op, row.device) for row in latest.values() if row.inputs and row.samples}

        def is_news(row: Result) -> bool:
            """An entry that no run saw in this op may name more ops and devices than have the fault."""
            if row.inputs and not row.samples:
                lacks_kernel = row.device in kernels and not kernels[row.device].of(row.op, row.device)
                return not lacks_kernel and (row.op, row.device) not in generated
            return _key(row) not in latest

        self.listed = _by_op(filter(is_news, listed))

    def of(self, op: Op) -> OpSupport:
        results = self.results.get(op.name, [])
        if op.is_removed:
            return OpSupport(op, dict.fromkeys(self.devices, _REMOVED), [], {}, results)
        listed = self.listed.get(op.name, [])
        rows = {
            device: on_device(results, device) + [row for row in listed if row.device == device]
            for device in self.devices
        }
        claims = {device: self._claim(op, device) for device in self.devices}
        overall = {
            device: mark_of(rows[device], claims[device], is_refusal_final=_is_final(rows[device], claims[device]))
            for device in self.devices
        }
        table: list[DTypeRow] = []
        for attr in op.attrs:
            if attr.type == "type" and self.devices:
                dtypes = dtypes_of(attr)
                columns = [self._column(op, attr, dtypes, name, rows[name], claims[name]) for name in self.devices]
                alike = defaultdict(list)
                for dtype, *marks in zip(dtypes, *columns, strict=True):
                    alike[tuple(marks)].append(dtype)
                table += (DTypeRow(attr.name, alike[marks], marks) for marks in sorted(alike, key=_rank))
        by_language = defaultdict(list)
        for row in results:
            if row.device == BASELINE.name:
                by_language[row.language].append(row)
        return OpSupport(
            op, overall, table, {name: mark_of(own, UNKNOWN) for name, own in by_language.items()}, results
        )

    def _claim(self, op: Op, device: str) -> Mark:
        """What the kernels say of the op as a whole."""
        if device not in self.kernels:
            return UNKNOWN
        if self.kernels[device].of(op.name, device):
            return REGISTERED
        if reason := why_unlisted(op.name, device):
            return Mark("unknown", reason)
        return Mark("unsupported", "GPU only") if self.kernels[device].is_only_on_gpu(op.name) else LACKS_KERNEL

    def _column(
        self, op: Op, attr: Attr, dtypes: Sequence[DType], device: str, rows: Sequence[Result], claim: Mark
    ) -> list[Mark]:
        claims = [claim] * len(dtypes)
        if claim == REGISTERED:
            kernels = self.kernels[device].of(op.name, device)
            registered = frozenset[DType]().union(*(kernel.get(attr.name, dtypes) for kernel in kernels))
            claims = [REGISTERED if dtype in registered else LACKS_KERNEL for dtype in dtypes]
        by_dtype = defaultdict(list)
        for row in rows:
            by_dtype[row.dtypes.get(attr.name, "")].append(row)
        # A refusal is about this attr's dtype if the op passed with another.
        is_about_dtype = any(map(has_passed, rows))
        return [
            mark_of(own, by_kernels, is_refusal_final=is_about_dtype or _is_final(own, claim))
            if (own := by_dtype.get(dtype.name))
            else by_kernels
            for dtype, by_kernels in zip(dtypes, claims, strict=True)
        ]


def on_device(rows: Iterable[Result], device: str) -> list[Result]:
    """The rows that speak for a device. A failure in another language than Python is that binding's."""
    own = [row for row in rows if row.device == device]
    return [row for row in own if row.language == "python"] or own


def _is_final(rows: Sequence[Result], claim: Mark) -> bool:
    """Whether a refusal is the last word: no kernel says otherwise, or the run turned the whole op away."""
    return claim != REGISTERED or any(not row.case or "oneDNN" in row.reason for row in rows)


def _key(row: Result) -> tuple[str, ...]:
    return row.op, row.case, row.device, row.language


def _by_op(rows: Iterable[Result]) -> dict[str, list[Result]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.op].append(row)
    return dict(grouped)


def _rank(marks: Sequence[Mark]) -> list[int]:
    return [_STATE_RANKS[mark.state] for mark in marks]
