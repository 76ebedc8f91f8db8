"""What is wrong with the runs of one call, and which known faults account for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from opdoc.cases.generated.expectation import Expectation, Mismatch
from opdoc.cases.generated.programs import Call
from opdoc.cases.generated.sample import Sample, widened
from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Array, wide
from opdoc.cases.kit.arrays import as_dtype
from opdoc.conformance import messages
from opdoc.conformance.conditions import ConditionError
from opdoc.conformance.eligibility import NO_KERNEL
from opdoc.conformance.faults import Fault
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import FINDINGS
from opdoc.conformance.thorough.execution import Run
from opdoc.model import DType
from opdoc.model.program import Program

Symptom = Literal["value", "difference", "error", "accepted", "crashed", "timeout"]

# The kinds of fault that can explain each symptom, the likeliest first. One that comes and goes explains any.
_KINDS: dict[Symptom, tuple[str, ...]] = {
    "value": ("wrong value", "lost precision", "devices disagree"),
    "difference": ("devices disagree", "wrong value", "lost precision"),
    "error": ("wrong value", "devices disagree"),
    "accepted": ("invalid input accepted",),
    "crashed": ("crash",),
    "timeout": ("crash",),
}


@dataclass(frozen=True)
class Finding:
    run: Run
    inputs: str  # The class.
    dtypes: Sequence[DType]
    symptom: Symptom
    complaint: str
    subject: Sample | Program
    mismatch: Mismatch | None = None

    @property
    def status(self) -> str:
        return self.symptom if self.symptom in ("crashed", "timeout") else "failed"

    @property
    def kind(self) -> str:
        """As far as the symptom tells."""
        mismatch = self.mismatch
        if self.symptom == "value" and mismatch and mismatch.wrong is not None:
            expected, actual = mismatch.expected[mismatch.wrong], mismatch.actual[mismatch.wrong]
            with np.errstate(all="ignore"):
                is_near = is_inexact(as_dtype(actual.dtype)) and np.allclose(wide(actual), expected, rtol=0.1, atol=0)
                if is_near and np.any(expected):  # Two zeros differ only in their signs.
                    return "lost precision"
        return _KINDS[self.symptom][0]


def declined(run: Run) -> NoReply | None:
    """Why a run that gave no outputs is no finding either."""
    reply = run.reply
    if isinstance(reply, NoReply):
        return None if reply.status in FINDINGS else reply
    if not reply.error:
        return None if run.gave_outputs else NoReply("skipped", reply.not_run or reply.skipped)
    if messages.needs_onednn(reply.error):
        return NoReply("unsupported", messages.NEEDS_ONEDNN)
    if lacking := messages.op_without_kernel(reply.error):
        return NoReply("unsupported", f"{NO_KERNEL} for {lacking} with these dtypes")
    is_unsupported = messages.says_unsupported(reply.error)
    return NoReply("unsupported", messages.short_message(reply.error.message)) if is_unsupported else None


def examine(call: Call, expectation: Expectation, runs: Sequence[Run]) -> Iterator[Finding]:
    """The first run that gave outputs is the one that the others are compared with."""
    sample = call.sample
    first: tuple[Run, Sequence[Array], list[Mismatch]] | None = None
    for run in runs:

        def finding(symptom: Symptom, complaint: str, mismatch: Mismatch | None = None, run: Run = run) -> Finding:
            dtypes = sample.subject.swept or [sample.subject.dtype]
            return Finding(run, sample.recipe.inputs, dtypes, symptom, complaint, sample, mismatch)

        reply = run.reply
        if declined(run):
            continue
        if isinstance(reply, NoReply):
            yield finding("timeout" if reply.status == "timeout" else "crashed", reply.reason)
        elif expectation.must_be_refused:
            if not reply.error:
                yield finding("accepted", "inputs that must be refused were accepted")
        elif reply.error:
            yield finding("error", f"valid inputs were refused: {messages.short_message(reply.error.message)}")
        elif flaw := next(_flaws_of_form(reply, call), ""):
            yield finding("value", flaw)
        else:
            looseness = run.setup.device.tolerance(sample.op.name)
            is_same = first is not None and all(map(is_identical, reply.outputs, first[1]))
            mismatches = first[2] if first and is_same else expectation.mismatches(reply.outputs, looseness)
            for mismatch in mismatches:
                yield finding("value", _complaint(sample, mismatch), mismatch)
            if first and not is_same and _is_comparable(sample, run):
                where = f"{first[0].setup.device.name} {first[0].manner}".strip()
                for mismatch in expectation.differences(reply.outputs, first[1], looseness):
                    yield finding("difference", f"output {mismatch.output} differs from that on {where}", mismatch)
            first = first or (run, reply.outputs, mismatches)


def is_identical(one: Array, other: Array) -> bool:
    if one.shape != other.shape or one.dtype != other.dtype:
        return False
    return bool(np.all(one == other)) if one.dtype == object else one.tobytes() == other.tobytes()


def _is_comparable(sample: Sample, run: Run) -> bool:
    return sample.spec.varies != "run" and not (sample.spec.varies == "device" and not run.setup.device.is_baseline)


def _flaws_of_form(reply: Reply, call: Call) -> Iterator[str]:
    for position, (dtype, actual) in enumerate(zip(call.output_dtypes, reply.outputs, strict=True)):
        if as_dtype(actual.dtype) is not dtype:
            yield f"output {position} is {as_dtype(actual.dtype).name}, not {dtype.name}"
    for position, (promised, actual) in enumerate(zip(reply.inferred_shapes, reply.outputs, strict=False)):
        if flaw := messages.broken_promise(actual, promised):
            yield f"output {position} {flaw}"


def _complaint(sample: Sample, mismatch: Mismatch) -> str:
    if sample.spec.observe:
        return f"it does not hold that {sample.spec.claim or 'the outputs are as the spec observes'}"
    return f"output {mismatch.output} differs from the reference"


def explained(finding: Finding, faults: Sequence[Fault]) -> Iterator[tuple[Fault | None, Finding]]:
    """The part of the finding that each fault accounts for, and last, with None, what no fault does.

    It goes element by element, so that a listed fault at one value cannot hide another at the next.
    """
    mismatch = finding.mismatch
    left = np.array(True) if mismatch is None or mismatch.wrong is None else mismatch.wrong
    remark = ""
    for fault in (fault for fault in faults if _may_explain(fault, finding)):
        try:
            covered = left & _where(fault, finding, left.shape)
        except ConditionError as error:
            remark = f" (and in the known faults, {error})"
            continue
        if covered.any():
            yield fault, _narrowed(finding, covered)
            left = left & ~covered
            if not left.any():
                return
    yield None, _narrowed(replace(finding, complaint=finding.complaint + remark), left)


def _narrowed(finding: Finding, wrong: Array) -> Finding:
    if finding.mismatch is None or finding.mismatch.wrong is None:
        return finding
    return replace(finding, mismatch=replace(finding.mismatch, wrong=np.asarray(wrong)))


def _may_explain(fault: Fault, finding: Finding) -> bool:
    return (
        (fault.comes_and_goes or fault.kind in _KINDS[finding.symptom])
        and fault.may_show_on(finding.run.setup.device.name)
        # Spoiled inputs are covered only by an entry that says so.
        and (finding.inputs in fault.inputs if fault.inputs else finding.inputs != "invalid")
        and (not fault.dtypes or any(dtype.name in fault.dtypes for dtype in finding.dtypes))
        and fault.fits_reason(finding.complaint)
        # Nor does an entry about values cover an error, unless it names that error.
        and (finding.symptom != "error" or bool(fault.message))
    )


def _where(fault: Fault, finding: Finding, shape: tuple[int, ...]) -> Array:
    if fault.when is None:
        return np.array(True)
    holds = fault.when.holds(lambda name: _value(name, finding))
    try:
        return np.broadcast_to(holds, shape)
    except ValueError:
        return np.asarray(holds.any())


def _value(name: str, finding: Finding) -> Any:
    """What a name means in a `when`. docs/conformance.md lists them."""
    sample, mismatch = finding.subject, finding.mismatch
    match name:
        case "eager":
            return finding.run.is_eager
        case "onednn":
            return bool(finding.run.setup.onednn)
        case "output":
            return mismatch.output if mismatch else -1
        case "expected" | "actual":
            is_there = mismatch is not None and mismatch.wrong is not None
            return wide(getattr(mismatch, name)) if is_there else np.nan
    if not isinstance(sample, Sample):
        raise KeyError(name)
    match name:
        case "first" | "second" | "third":
            return widened(name, sample.entry(sample.op.inputs[("first", "second", "third").index(name)].name))
        case "longest":
            return max(sample.sizes.values(), default=1)
        case "empty":
            return 0 in sample.sizes.values() or any(not values.size for _, values in sample.tensors.values())
        case "nan_input" | "infinite_input" | "subnormal_input":
            return _marked_inputs(sample, name)
        case "flushed":
            return _is_right_if_flushed(sample, finding)
        case "largest" | "smallest" | "eps":
            info = limits(sample.subject.dtype)
            return getattr(info, {"largest": "max", "smallest": "tiny", "eps": "eps"}[name]) + 0.0
    if name not in sample.entries and name not in (*sample.op.attrs_by_name, "dtype", "op"):
        raise KeyError(name)
    value = widened(name, sample.entry(name))
    return value.name if isinstance(value, DType) else value


def _marked_inputs(sample: Sample, name: str) -> Any:
    found: Any = False
    for _, values in sample.tensors.values():
        if is_inexact(dtype := as_dtype(values.dtype)):
            numbers = wide(values)
            parts = np.abs([numbers.real, numbers.imag])
            is_subnormal = ((parts != 0) & (parts < float(limits(dtype).tiny))).any(axis=0)
            marks = {"nan_input": np.isnan(numbers), "infinite_input": np.isinf(numbers)}.get(name, is_subnormal)
            found = found | (marks if sample.spec.elementwise else marks.any())
    return found


def _is_right_if_flushed(sample: Sample, finding: Finding) -> Any:
    is_subnormal = _marked_inputs(sample, "subnormal_input")
    reply, mismatch = finding.run.reply, finding.mismatch
    if not np.any(is_subnormal) or finding.symptom != "value" or mismatch is None or not sample.spec.reference:
        return is_subnormal
    assert isinstance(reply, Reply)
    flushed = Expectation(sample).with_subnormals_flushed()
    if flushed.must_be_refused:
        return is_subnormal
    still = [other.wrong for other in flushed.mismatches(reply.outputs) if other.output == mismatch.output]
    return is_subnormal if not still else False if still[0] is None else ~still[0]
