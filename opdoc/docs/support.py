"""Where an op works: what conformance proved, and failing that, what TensorFlow's kernels claim."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opdoc.conformance.results import EVIDENCE, Result, Results
from opdoc.model import Attr, DType, Op
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.registry.kernels import Kernel, Kernels

# Each state has a word and a shape of its own, so that colour is never the only sign. From best to least known.
STATES = {
    "proven": "Proven",
    "lowered": "Lowered",
    "mixed": "Partly failing",
    "failing": "Failing",
    "registered": "Registered",
    "built": "Built only",
    "unsupported": "Unsupported",
    "unknown": "Not run",
}
_ORDINARY_DTYPES = tuple(dtype for dtype in DType if dtype.is_ordinary)


class Mark(NamedTuple):
    """What a page shows for an op on one device or in one language."""

    state: str  # A key of STATES.
    note: str = ""

    @property
    def label(self) -> str:
        return STATES[self.state]


@dataclass(frozen=True)
class DTypeRow:
    """The values of one type attr that have the same marks on every device."""

    attr: str
    dtypes: Sequence[DType]
    marks: Sequence[Mark]


@dataclass(frozen=True)
class OpSupport:
    overall: Mapping[str, Mark]  # By device.
    rows: Sequence[DTypeRow]
    bindings: Mapping[str, Mark]  # By language, on the CPU; only those that have results.
    results: Sequence[Result]

    @property
    def has_other_bindings(self) -> bool:
        """Whether `bindings` says more than the CPU's column, which is about Python."""
        return bool(self.bindings.keys() - {"python"})


class Support:
    def __init__(self, results: Sequence[Results], kernels: Mapping[str, Kernels]) -> None:
        """`kernels` has the devices whose kernels are known. A later run of a case replaces an earlier one."""
        latest = {(row.op, row.case, row.device, row.language): row for run in results for row in run.rows}
        self.results: dict[str, list[Result]] = defaultdict(list)
        for row in latest.values():
            self.results[row.op].append(row)
        self.kernels = kernels
        known = {*kernels, *(row.device for row in latest.values())}
        self.devices = {name: device.title for name, device in DEVICES.items() if name in known}

    def of(self, op: Op) -> OpSupport:
        results = self.results.get(op.name, [])
        rows = {
            device: _evidence_for_device([row for row in results if row.device == device]) for device in self.devices
        }
        kernels = {device: known.of(op.name, device) for device, known in self.kernels.items()}
        overall = {
            device: _mark(op, rows[device], bool(kernels[device]) if device in kernels else None)
            for device in self.devices
        }
        table: list[DTypeRow] = []
        for attr in op.attrs:
            if attr.type == "type" and self.devices and not op.is_removed:
                dtypes = dtypes_of(attr)
                columns = [
                    _marks_by_dtype(op, attr.name, dtypes, rows[device], kernels.get(device)) for device in self.devices
                ]
                alike = defaultdict(list)
                for dtype, *marks in zip(dtypes, *columns, strict=True):
                    alike[tuple(marks)].append(dtype)
                table += (DTypeRow(attr.name, alike[marks], marks) for marks in sorted(alike, key=_rank))
        by_language = defaultdict(list)
        for row in results:
            if row.device == BASELINE.name:
                by_language[row.language].append(row)
        return OpSupport(overall, table, {name: _mark(op, own, None) for name, own in by_language.items()}, results)


def dtypes_of(attr: Attr) -> list[DType]:
    """What a type attr may be. Where the OpDef allows anything, the narrow research formats are left out."""
    allowed = {dtype for dtype in attr.allowed if isinstance(dtype, DType)} or _ORDINARY_DTYPES
    return [dtype for dtype in DTYPE_ORDER if dtype in allowed]


def is_failure(row: Result) -> bool:
    return row.is_finding or row.status == "known-fault"


def _evidence_for_device(rows: list[Result]) -> list[Result]:
    """A failure in another language is that binding's, and says nothing of the device."""
    return [row for row in rows if row.language == "python"] or rows


def _marks_by_dtype(
    op: Op, attr: str, dtypes: Sequence[DType], rows: Iterable[Result], kernels: Sequence[Kernel] | None
) -> list[Mark]:
    by_dtype = defaultdict(list)
    for row in rows:
        by_dtype[row.dtypes.get(attr)].append(row)
    if kernels is None:
        return [_mark(op, by_dtype.get(dtype.name, ()), None) for dtype in dtypes]
    registered = frozenset[DType]().union(*(kernel.get(attr, dtypes) for kernel in kernels))
    return [_mark(op, by_dtype.get(dtype.name, ()), dtype in registered) for dtype in dtypes]


def _mark(op: Op, rows: Sequence[Result], has_kernel: bool | None) -> Mark:
    if op.is_removed:
        return Mark("unsupported", "removed")
    if rows:
        passes = [row for row in rows if row.status == "passed" and not row.refusal]
        executed = [row for row in passes if row.is_executed]
        if failures := list(filter(is_failure, rows)):
            cause = next((row.status for row in failures if row.is_finding), "known fault")
            return Mark("mixed" if executed else "failing", cause)
        if executed and DEVICES[rows[0].device].only_lowers:
            return Mark("lowered", "run on the CPU")
        if executed:
            return Mark("proven", max((row.evidence for row in executed), key=EVIDENCE.index))
        if passes and (has_kernel is None or DEVICES[rows[0].device].only_lowers):
            return Mark("built", "not run")
        if not passes and has_kernel is not False and any(row.status == "unsupported" for row in rows):
            return Mark("unsupported", "refused")
    return _MARK_BY_HAS_KERNEL[has_kernel]


def _rank(marks: Sequence[Mark]) -> list[int]:
    return [_STATE_RANKS[mark.state] for mark in marks]


def _dtype_position(dtype: DType) -> tuple[int, bool, str]:
    """Everyday floats first, then integers, and within a kind by width."""
    kinds = (dtype.is_floating, dtype.is_integer, dtype.is_complex, not dtype.is_quantized, True)
    return (
        kinds.index(True),
        not dtype.is_ordinary,
        f"{dtype.name.rstrip('0123456789')}{len(dtype.name):02}{dtype.name}",
    )


DTYPE_ORDER = sorted(set(DType) - {DType.invalid}, key=_dtype_position)
_STATE_RANKS = {state: rank for rank, state in enumerate(STATES)}
_MARK_BY_HAS_KERNEL = {
    True: Mark("registered", "not run"),
    False: Mark("unsupported", "no kernel"),
    None: Mark("unknown"),
}
