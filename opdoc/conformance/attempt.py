"""One case on its way through a run: built once, then judged on each device and in each language."""

import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from opdoc.cases.kit import Case, NotApplicable, Scenario
from opdoc.conformance.judge import Trial, Verdict, array_text
from opdoc.conformance.replies import Lost, Reply
from opdoc.conformance.results import Result
from opdoc.model import Op
from opdoc.model.devices import BASELINE, Device

Outcome = Reply | Lost | Verdict  # A verdict if no testee was asked.


class Attempt:
    def __init__(self, case: Case, ops: Mapping[str, Op]) -> None:
        self.case = case
        self.built = _build(case, ops)
        self.baseline: Reply | None = None  # Python's reply on the CPU, once that has passed.
        self.without_baseline = Verdict("skipped", reason="nothing to compare with: Python has not run it")
        self._ops = ops

    @property
    def scenario(self) -> Scenario:
        assert isinstance(self.built, Scenario)
        return self.built

    def result(self, outcome: Outcome, device: Device, language: str) -> Result:
        case = self.case
        if not isinstance(outcome, Verdict):
            outcome = Trial(case, self.scenario, device, self._ops, self.baseline).judge(outcome)
        declared = {case.sweep: case.dtype} if case.dtype else {}
        dtypes = self.built.dtypes if isinstance(self.built, Scenario) else declared
        return Result(
            case.op,
            case.name,
            device.name,
            language,
            outcome.status,
            outcome.evidence,
            outcome.reason,
            dtypes={attr: dtype.name for attr, dtype in dtypes.items()},
            refusal=bool(case.refused),
        )

    def keep_baseline(self, result: Result, outcome: Outcome) -> None:
        """Records how Python fared on the CPU."""
        if result.status == "passed" and isinstance(outcome, Reply):
            self.baseline = outcome
        elif result.status in ("unsupported", "skipped"):
            self.without_baseline = Verdict(result.status, reason=result.reason)
        else:
            reason = f"nothing to compare with: in Python its status is {result.status}"
            self.without_baseline = Verdict("skipped", reason=reason)

    def with_outputs(self, result: Result, outcome: Outcome) -> Result:
        """Adds the values to a result of Python's that a page could show as its example's output."""
        case = self.case
        is_example = (result.device == BASELINE.name or case.needs == "xla") and not case.is_variant
        if is_example and result.is_executed and case.varies != "run" and isinstance(outcome, Reply):
            return replace(result, outputs=[array_text(output) for output in outcome.outputs])
        return result


def _build(case: Case, ops: Mapping[str, Op]) -> Scenario | Verdict:
    try:
        return case.build(ops)
    except NotApplicable as reason:
        return Verdict("skipped", reason=str(reason))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in frames if Path(frame.filename).stem == case.family), frames[-1])
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return Verdict("failed", reason=f"the case itself is faulty, at {place}: {error!r}")
