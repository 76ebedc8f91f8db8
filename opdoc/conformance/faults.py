"""The strict list of TensorFlow's own faults, by cause. opdoc's faults never go on it."""

import fnmatch
import platform
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opdoc.cases import shipped_fault_lists
from opdoc.conformance.conditions import Condition
from opdoc.conformance.results import CLASSES, KINDS, Result
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_text
from opdoc.model import DType
from opdoc.model.devices import DEVICES

_TEXTS = ("why", "kind", "when")
# Each takes one text, or a list of them.
_LISTS = ("case", "ops", "gradient_of", "device", "dtypes", "inputs", "message", "system")
_CHOICES: Mapping[str, Collection[str]] = {
    "kind": KINDS,
    "device": DEVICES,
    "dtypes": DType.__members__,
    "inputs": CLASSES,
    "system": ("Linux", "Darwin", "Windows"),
}


@dataclass(frozen=True, eq=False)
class Fault:
    tensorflow: str  # The version on which the entry is strict.
    why: str  # What TensorFlow does wrong.
    device: Sequence[str]
    kind: str = ""
    message: Sequence[str] = ()  # The failure's reason has one of these in it.
    system: Sequence[str] = ()  # As `platform.system` names them, if only their builds have the fault.
    case: Sequence[str] = ()  # Ids of written cases. After the `/` each may be a glob that fits only cases that fail.
    gradient_of: Sequence[str] = ()  # Ops whose gradient in Python shows it.
    # Which generated inputs show it. Those left empty do not narrow it.
    ops: Sequence[str] = ()  # Globs.
    dtypes: Sequence[str] = ()
    inputs: Sequence[str] = ()
    when: Condition | None = None

    @property
    def comes_and_goes(self) -> bool:
        return self.kind == "comes and goes"

    def covers(self, case_id: str) -> bool:
        return any(fnmatch.fnmatchcase(case_id, pattern) for pattern in self.case)

    def may_show_on(self, device: str) -> bool:
        return any(name in self.device for name in (device, *DEVICES[device].shares_faults_of))

    def fits_reason(self, reason: str) -> bool:
        return not self.message or any(part in reason for part in self.message)


class KnownFaults:
    def __init__(self, tensorflow: str, extra: Sequence[Path] = ()) -> None:
        self._tensorflow = tensorflow
        listed = (fault for path in (*shipped_fault_lists(), *extra) for fault in _read(path))
        self.all = [fault for fault in listed if not fault.system or platform.system() in fault.system]
        self._by_written_op: dict[str, list[Fault]] = {}
        for fault in self.all:
            for op in {pattern.partition("/")[0] for pattern in fault.case}:
                self._by_written_op.setdefault(op, []).append(fault)

    def is_strict(self, fault: Fault) -> bool:
        return fault.tensorflow == self._tensorflow and not fault.comes_and_goes

    def of_generated(self, op: str) -> list[Fault]:
        return [fault for fault in self.all if any(fnmatch.fnmatchcase(op, pattern) for pattern in fault.ops)]

    def comes_and_goes(self, case_id: str) -> bool:
        faults = self._by_written_op.get(case_id.partition("/")[0], ())
        return any(fault.comes_and_goes and fault.covers(case_id) for fault in faults)

    def apply(self, result: Result) -> Result:
        """Turns a listed failure into `known-fault`, and a listed case that no longer fails into a failure."""
        faults = [
            fault
            for fault in self._by_written_op.get(result.op, ())
            if fault.may_show_on(result.device) and fault.covers(f"{result.op}/{result.case}")
        ]
        for fault in faults:
            if result.is_finding and fault.fits_reason(result.reason):
                seen = next((part for part in fault.message if part in result.reason), result.reason.partition("\n")[0])
            elif result.status == "passed" and fault.comes_and_goes and fault.tensorflow == self._tensorflow:
                seen = "it passed this time"
            else:
                continue
            reason = f"{fault.why} ({seen})"
            return replace(
                result, status="known-fault", evidence="", reason=reason, kind=fault.kind, faults=[fault.why]
            )
        if not result.is_finding and any(self.is_strict(fault) and result.device in fault.device for fault in faults):
            reason = f"listed as a known fault, but its status is now {result.status}. Remove it from the list."
            return replace(result, status="failed", evidence="", reason=reason)
        return result

    def apply_to_gradient(self, result: Result) -> Result:
        for fault in self.all if result.is_finding else ():
            is_in_dtype = not fault.dtypes or not set(fault.dtypes).isdisjoint(result.dtypes.values())
            if result.op in fault.gradient_of and is_in_dtype and fault.fits_reason(result.reason):
                reason = f"{fault.why}\n{result.reason}"
                return replace(result, status="known-fault", reason=reason, kind=fault.kind, faults=[fault.why])
        return result

    def stale(self, op: str, case_ids: Collection[str], devices: Collection[str]) -> Iterator[Result]:
        """A failure for each entry of `op` that names none of its cases."""
        for fault in self._by_written_op.get(op, ()):
            for pattern in fault.case if fault.tensorflow == self._tensorflow else ():
                own_op, _, name = pattern.partition("/")
                if own_op == op and not any(fnmatch.fnmatchcase(case_id, pattern) for case_id in case_ids):
                    reason = "listed as a known fault, but there is no such case. Remove it from the list."
                    for device in (device for device in fault.device if device in devices):
                        yield Result(op, name, device, "python", "failed", reason=reason)

    @property
    def ops(self) -> Collection[str]:
        return self._by_written_op.keys()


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
        try:
            yield Fault(listing["tensorflow"], **_fields(entry))
        except ValueError as error:
            raise OpdocError(f"{path}: fault {number} {error}.") from None


def _fields(entry: object) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError("is not a table")
    fields: dict[str, Any] = {}
    for key, value in entry.items():
        if key not in (*_TEXTS, *_LISTS):
            raise ValueError(f"has the unknown key {key!r}. Choose from {', '.join((*_TEXTS, *_LISTS))}")
        texts = value if isinstance(value, list) and key in _LISTS else [value]
        if not texts or not all(text and isinstance(text, str) for text in texts):
            raise ValueError(f"needs text{', or a list of texts,' * (key in _LISTS)} for {key}")
        for text in texts:
            if key in _CHOICES and text not in _CHOICES[key]:
                raise ValueError(f"has the unknown {key} {text!r}. Choose from {', '.join(_CHOICES[key])}")
        fields[key] = tuple(texts) if key in _LISTS else Condition(value) if key == "when" else value
    if not fields.keys() & {"case", "ops", "gradient_of"}:
        raise ValueError("needs `case` for written cases, or `ops` for generated inputs, or `gradient_of`")
    needed = (
        "why",
        "device",
        *["message"] * ("case" in fields and "kind" not in fields),
        *["kind"] * ("ops" in fields),
    )
    if lacking := [key for key in needed if key not in fields]:
        raise ValueError(f"needs {' and '.join(lacking)}")
    return fields
