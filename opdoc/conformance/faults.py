"""The strict list of TensorFlow's own faults. opdoc's faults never go on it."""

import fnmatch
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opdoc.cases import shipped_fault_lists
from opdoc.conformance.results import Result
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_text
from opdoc.model.devices import DEVICES

_KEYS = {"case", "device", "message", "why"}


@dataclass(frozen=True)
class Fault:
    tensorflow: str  # The version on which the entry is strict.
    case: str  # A case id. After the `/` it may be a glob, and must then fit only cases that fail.
    device: str
    message: str  # Part of the failure's reason.
    why: str  # What TensorFlow does wrong.

    @property
    def op(self) -> str:
        return self.case.partition("/")[0]

    def covers(self, case_id: str) -> bool:
        return fnmatch.fnmatchcase(case_id, self.case)


class KnownFaults:
    def __init__(self, tensorflow: str, extra: Sequence[Path] = ()) -> None:
        self._tensorflow = tensorflow
        self._faults: dict[str, list[Fault]] = {}
        for path in (*shipped_fault_lists(), *extra):
            for fault in _read(path):
                self._faults.setdefault(fault.op, []).append(fault)

    def apply(self, result: Result) -> Result:
        """Turns a listed failure into `known-fault`, and a listed case that no longer fails into a failure."""
        case_id = f"{result.op}/{result.case}"
        listed = [f for f in self._faults.get(result.op, ()) if f.device == result.device and f.covers(case_id)]
        upstream = DEVICES[result.device].shares_faults_of
        shared = [fault for fault in self._faults.get(result.op, ()) if fault.device in upstream]
        for fault in (*listed, *(fault for fault in shared if fault.covers(case_id))):
            if result.is_finding and fault.message in result.reason:
                return replace(result, status="known-fault", reason=f"{fault.why} ({fault.message})")
        if not result.is_finding and any(fault.tensorflow == self._tensorflow for fault in listed):
            reason = f"listed as a known fault, but its status is now {result.status}. Remove it from the list."
            return replace(result, status="failed", evidence="", reason=reason)
        return result

    def stale(self, op: str, case_ids: Collection[str], devices: Collection[str]) -> Iterator[Result]:
        """A failure for each entry of `op` that names none of its cases."""
        for fault in self._faults.get(op, ()):
            is_strict = fault.tensorflow == self._tensorflow and fault.device in devices
            if is_strict and not any(map(fault.covers, case_ids)):
                reason = "listed as a known fault, but there is no such case. Remove it from the list."
                yield Result(op, fault.case.partition("/")[2], fault.device, "python", "failed", reason=reason)

    @property
    def ops(self) -> Collection[str]:
        return self._faults.keys()


def _read(path: Path) -> Iterator[Fault]:
    try:
        listing = tomllib.loads(read_text(path, "a list of known faults", 16 * MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OpdocError(f"{path}: not TOML: {error}. Correct the list of known faults.") from None
    entries = listing.get("fault", [])
    has_other_keys = listing.keys() - {"tensorflow", "fault"}
    if has_other_keys or not isinstance(listing.get("tensorflow"), str) or not isinstance(entries, list):
        raise OpdocError(f'{path}: a list of known faults has `tensorflow = "VERSION"` and [[fault]] tables.')
    for number, entry in enumerate(entries, 1):
        if (
            not isinstance(entry, dict)
            or entry.keys() != _KEYS
            or not all(v and isinstance(v, str) for v in entry.values())
        ):
            raise OpdocError(f"{path}: fault {number} needs text for exactly these keys: {', '.join(sorted(_KEYS))}.")
        if entry["device"] not in DEVICES:
            raise OpdocError(
                f"{path}: fault {number} has the unknown device {entry['device']!r}. Choose from {', '.join(DEVICES)}."
            )
        yield Fault(listing["tensorflow"], **entry)
