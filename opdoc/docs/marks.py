"""From results, and failing those from kernels, to a mark that claims no more than they show."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opdoc.conformance.eligibility import NO_KERNEL
from opdoc.conformance.results import CLASSES, EVIDENCE, Result
from opdoc.model.devices import DEVICES

# Each state has words and a shape of its own, so that colour is never the only sign. From best to least known.
STATES = {
    "thorough": "Generated inputs passed",
    "passed": "Example passed",
    "lowered": "Lowered",
    "mixed": "Passed, with faults",
    "faulty": "Known fault",
    "failing": "Failing",
    "registered": "Registered",
    "built": "Built only",
    "unknown": "Not run",
    "unsupported": "Unsupported",
}
PASSED = ("thorough", "passed", "lowered", "mixed")  # Exactly where something ran and passed.
FAULTY = ("mixed", "faulty", "failing")
WORKING = (*PASSED, "faulty", "registered")


class Mark(NamedTuple):
    """What a page shows for an op on one device or in one language."""

    state: str  # A key of STATES.
    note: str = ""

    @property
    def label(self) -> str:
        return STATES[self.state]


REGISTERED = Mark("registered", "not run")
LACKS_KERNEL = Mark("unsupported", "no kernel")
UNKNOWN = Mark("unknown")
_MISHAPS = {"crashed": "crashed", "timeout": "hung"}


def is_failure(row: Result) -> bool:
    return row.is_finding or row.status == "known-fault"


def has_passed(row: Result) -> bool:
    """Whether the op ran on sound inputs, and gave what it should."""
    return row.is_executed and not row.refusal


def mark_of(rows: Sequence[Result], by_kernels: Mark, *, is_refusal_final: bool = True) -> Mark:
    """`by_kernels` stands where the rows show nothing. A refusal is not final if it may be about something else."""
    if not rows:
        return by_kernels
    passes = list(filter(has_passed, rows))
    if failures := list(filter(is_failure, rows)):
        finding = next((row.status for row in failures if row.is_finding), "")
        note = f"{finding} on {_inputs(failures)}".lstrip()
        return Mark("mixed" if passes else "failing" if finding else "faulty", note)
    only_lowers = rows[0].device in DEVICES and DEVICES[rows[0].device].only_lowers
    if passes and only_lowers:
        return Mark("lowered", f"{_inputs(passes)}, run on the CPU")
    if generated := [row for row in passes if row.inputs]:
        return Mark("thorough", _inputs(generated))
    if written := [row for row in passes if not row.guess]:
        return Mark("passed", max((row.evidence for row in written), key=EVIDENCE.index))
    mishap = next((f"{_MISHAPS.get(row.on_guess, 'amiss')} on a guess" for row in rows if row.on_guess), "")
    if passes:
        return Mark("passed", "guessed inputs" + (mishap and f"; {mishap}"))
    if mishap:
        return by_kernels._replace(note=mishap)
    if any(row.status == "passed" and not row.refusal for row in rows):
        return Mark("built", "not run") if by_kernels == UNKNOWN or only_lowers else by_kernels
    refusals = [row for row in rows if row.status == "unsupported"]
    if not refusals or by_kernels.state == "unsupported" or (by_kernels.state == "unknown" and by_kernels.note):
        return by_kernels
    if not is_refusal_final:
        return by_kernels._replace(note="the example was refused")
    return LACKS_KERNEL if refusals[0].reason.startswith(NO_KERNEL) else Mark("unsupported", "refused")


def _inputs(rows: Iterable[Result]) -> str:
    """Such as "an example, special, large"."""
    found = {row.inputs for row in rows}
    return ", ".join(name or "an example" for name in ("", *CLASSES) if name in found)
