"""Many samples as one row of results."""

from dataclasses import dataclass, field

from opdoc.conformance.faults import Fault
from opdoc.conformance.replies import NoReply
from opdoc.conformance.results import EVIDENCE, Result
from opdoc.conformance.thorough.findings import Finding


@dataclass
class Tally:
    """One class of inputs, for one op and dtype, on one device."""

    row: Result  # With all but the outcome.
    samples: int = 0  # Those that were judged.
    evidence: str = "built"
    declined: list[NoReply] = field(default_factory=list)  # For each sample that the device did not run.
    findings: dict[Fault | None, list[Finding]] = field(default_factory=dict)  # Those under None are not listed.

    def count(self, evidence: str) -> None:
        self.samples += 1
        self.evidence = max(self.evidence, evidence, key=EVIDENCE.index)

    def add(self, fault: Fault | None, finding: Finding) -> None:
        self.findings.setdefault(fault, []).append(finding)
