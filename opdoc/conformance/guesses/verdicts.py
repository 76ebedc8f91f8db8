"""What the result of a guess may say. Its inputs may be wrong, so it never makes an op failing or unsupported."""

from dataclasses import replace

from opdoc.cases.derived import call_text
from opdoc.conformance.case_run import CaseRun
from opdoc.conformance.eligibility import NO_KERNEL
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import Result
from opdoc.model import DType
from opdoc.registry.kernels import Kernels

_WHAT_HAPPENED = {"crashed": "it crashed", "timeout": "it did not finish", "failed": "its results were amiss"}
# Python ran the same call, so these are a binding's faults whatever the inputs are.
_WRONG_IN_ANY_CALL = ("does not compile", "the NodeDef differs")


def tempered(row: Result, run: CaseRun, reply: Reply | NoReply, kernels: Kernels) -> Result:
    if not run.case.is_guess:
        return row
    if isinstance(run.built, NoReply):
        return replace(row, status="skipped")
    row = replace(row, guess=call_text(run.case))
    was_refused = isinstance(reply, Reply) and reply.error
    if row.language != "python" and (was_refused or row.reason.startswith(_WRONG_IN_ANY_CALL)):
        return row
    if row.is_finding:
        reason = f"{_WHAT_HAPPENED[row.status]} on guessed inputs, which may be wrong: {row.reason}"
        return replace(row, status="skipped", on_guess=row.status, reason=reason)
    asked_for = {"T": DType[row.dtypes["T"]]} if run.case.is_variant and "T" in row.dtypes else {}
    if row.status == "unsupported" and kernels.supports(row.op, row.device, asked_for):
        return replace(row, status="skipped", reason=f"no case yet, and inputs from the schema met: {row.reason}")
    if row.status == "unsupported" and not asked_for:
        return replace(row, reason=NO_KERNEL)  # For any dtypes, and not just these.
    return row
