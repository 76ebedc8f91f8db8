"""What the replies to an op's trials show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from opdoc.cases.kit import wide
from opdoc.conformance.gradients.trials import Trial
from opdoc.conformance.messages import short_message
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import Result
from opdoc.model.devices import BASELINE

# How the bindings decline to build a gradient. Any other error of theirs is a finding.
_REFUSAL = "Cannot differentiate "


def judge_trials(trials: Sequence[Trial], replies: Sequence[Reply | NoReply], language: str) -> Iterator[Result]:
    """A row for each order and dtype."""
    by_row = defaultdict(list)
    for trial, reply in zip(trials, replies, strict=True):
        by_row[trial.row].append((trial, _flaw(trial, reply, language)))
    for name, outcomes in by_row.items():
        first = outcomes[0][0]
        dtypes = {attr: dtype.name for attr, dtype in first.sample.subject.dtypes.items()}
        refusals = [flaw.reason for _, flaw in outcomes if flaw and flaw.status == "unsupported"]
        findings = [(trial, flaw) for trial, flaw in outcomes if flaw and flaw.status != "unsupported"]
        row = Result(first.sample.op.name, name, BASELINE.name, language, "passed", "reference", dtypes=dtypes)
        row = replace(row, gradient=first.order, samples=len(outcomes) - len(refusals))
        if findings:
            findings.sort(key=lambda finding: sum(values.size for values in finding[0].request.feeds.values()))
            reasons = dict.fromkeys(f"{flaw.reason}\n  with {_described(trial)}" for trial, flaw in findings)
            counted = f"{len(findings)} of {len(outcomes)} sets of inputs: " + "\n".join(list(reasons)[:3])
            yield replace(row, status=findings[0][1].status, evidence="", reason=counted)
        elif not row.samples:
            yield replace(row, status="unsupported", evidence="", reason=refusals[0])
        elif all(flaw or trial.is_empty for trial, flaw in outcomes):
            yield replace(row, status="skipped", evidence="", reason="it was tried only on empty tensors")
        else:
            yield replace(row, reason=f"{len(refusals)} more were refused: {refusals[0]}" if refusals else "")


def _flaw(trial: Trial, reply: Reply | NoReply, language: str) -> NoReply | None:
    if isinstance(reply, NoReply):
        return reply
    runs = (("", reply), ("eagerly: ", reply.eager))
    flaws = [(manner, _flaw_of_run(trial, run, language)) for manner, run in runs if run]
    named = [replace(flaw, reason=manner + flaw.reason) for manner, flaw in flaws if flaw]
    return min(named, key=lambda flaw: flaw.status == "unsupported", default=None)


def _flaw_of_run(trial: Trial, reply: Reply, language: str) -> NoReply | None:
    if reply.error:
        # Python declines with an exception of any class. An error from a run has one of TensorFlow's codes.
        is_refusal = _REFUSAL in reply.error.message or (language == "python" and not reply.error.code)
        return NoReply("unsupported" if is_refusal else "failed", short_message(reply.error.message))
    for (name, slope), gradient in zip(trial.slopes.items(), reply.outputs, strict=True):
        wanted = trial.request.feeds[name]
        if (gradient.shape, gradient.dtype) != (wanted.shape, wanted.dtype):
            return NoReply("failed", f"the gradient by {name} is {gradient.dtype} of shape {list(gradient.shape)}")
        with np.errstate(all="ignore"):
            if not slope.admits(gradient):
                found = f"{slope.along(gradient):.6g}" if wide(gradient).any() else "zero"
                return NoReply(
                    "failed", f"the gradient by {name} gives a slope of {found}, and differences {slope.value:.6g}"
                )
    return None


def _described(trial: Trial) -> str:
    def text(value: object) -> str:
        if isinstance(value, np.ndarray) and value.dtype.kind in "fc":
            return f"<{' by '.join(map(str, value.shape)) or 'scalar'}>"
        if isinstance(value, list):
            return f"[{', '.join(map(text, value))}]"
        return str(value.tolist() if isinstance(value, np.ndarray) else getattr(value, "name", value))[:80]

    dims = trial.request.program.inputs[0].shape.dims
    known = ", and shapes unknown until the run" if dims is None else ", and first sizes unknown" * (-1 in dims)
    return ", ".join(f"{name}={text(value)}" for name, value in trial.sample.arguments.items()) + known
