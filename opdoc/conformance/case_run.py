"""One case on its way through a run: built once, then judged on each device and in each language."""

import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from opdoc.cases.kit import Case, NotApplicable, Scenario
from opdoc.conformance.judge import Judge, Judgement
from opdoc.conformance.messages import array_text
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import Result
from opdoc.model import Op
from opdoc.model.devices import BASELINE, Device


class CaseRun:
    def __init__(self, case: Case, ops: Mapping[str, Op]) -> None:
        self.case = case
        self.built = _build(case, ops)
        self.baseline: Reply | None = None  # Python's reply on the CPU, once that has passed.
        self.why_no_baseline = NoReply("skipped", reason="nothing to compare with: Python has not run it")
        self._ops = ops

    @property
    def scenario(self) -> Scenario:
        assert isinstance(self.built, Scenario)
        return self.built

    def result(self, reply: Reply | NoReply, device: Device, language: str) -> Result:
        case = self.case
        if isinstance(reply, NoReply):
            judgement = Judgement(reply.status, reason=reply.reason)
        else:
            judgement = Judge(case, self.scenario, device, self._ops, self.baseline).decide(reply)
        declared = {case.sweep: case.dtype} if case.dtype else {}
        dtypes = self.built.dtypes if isinstance(self.built, Scenario) else declared
        return Result(
            case.op,
            case.name,
            device.name,
            language,
            judgement.status,
            judgement.evidence,
            judgement.reason,
            dtypes={attr: dtype.name for attr, dtype in dtypes.items()},
            refusal=bool(case.refused),
            eager=isinstance(reply, Reply) and reply.eager is not None,
        )

    def keep_baseline(self, result: Result, reply: Reply | NoReply) -> None:
        """Records how Python fared on the CPU."""
        if result.status == "passed" and isinstance(reply, Reply):
            self.baseline = reply
        elif result.status in ("unsupported", "skipped"):
            self.why_no_baseline = NoReply(result.status, reason=result.reason)
        else:
            reason = f"nothing to compare with: in Python its status is {result.status}"
            self.why_no_baseline = NoReply("skipped", reason=reason)

    def with_outputs(self, result: Result, reply: Reply | NoReply) -> Result:
        """Adds the values to a result of Python's that a page could show as its example's output."""
        case = self.case
        is_example = (result.device == BASELINE.name or case.needs == "xla") and not case.is_variant
        if is_example and result.is_executed and case.varies != "run" and isinstance(reply, Reply):
            return replace(result, outputs=[array_text(output) for output in reply.outputs])
        return result


def _build(case: Case, ops: Mapping[str, Op]) -> Scenario | NoReply:
    try:
        return case.build(ops)
    except NotApplicable as reason:
        return NoReply("skipped", reason=str(reason))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in frames if Path(frame.filename).stem == case.module), frames[-1])
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return NoReply("failed", reason=f"the case itself is faulty, at {place}: {error!r}")
