"""The one judge: what a testee's reply proves about a case, in any language and on any device."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opdoc.cases.kit import Array, Case, Scenario, close
from opdoc.cases.kit.arrays import as_dtype
from opdoc.conformance import messages
from opdoc.conformance.eligibility import NO_KERNEL, why_only_built
from opdoc.conformance.graphs import node_difference
from opdoc.conformance.messages import array_text, short_message, side_by_side
from opdoc.conformance.replies import Error, Reply
from opdoc.model import Op
from opdoc.model.devices import Device
from opdoc.model.program import Output


@dataclass(frozen=True)
class Judgement:
    """The status, evidence and reason of a `Result`."""

    status: str
    evidence: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Judge:
    """Decides on the replies to one case on one device."""

    case: Case
    scenario: Scenario
    device: Device
    ops: Mapping[str, Op]
    baseline: Reply | None = None  # Python's reply on the CPU, if that passed and this is not it.

    def decide(self, reply: Reply) -> Judgement:
        case = self.case
        if reply.skipped:
            return Judgement("skipped", reason=reply.skipped)
        if case.refused and not why_only_built(case, self.device):
            return self._judge_refusal(reply)
        if reply.error:
            return self._judge_error(reply.error)
        if self.baseline and self.device.is_baseline and (difference := self._node_difference(reply, self.baseline)):
            return Judgement("failed", reason=difference)
        if why_not_run := reply.not_run or why_only_built(case, self.device):
            return Judgement("passed", "built", why_not_run)
        fault = next(self._faults(reply), "")
        return Judgement("failed", reason=fault) if fault else Judgement("passed", self._evidence())

    def _node_difference(self, reply: Reply, baseline: Reply) -> str:
        return node_difference(reply.graph, baseline.graph, self.case.op, self.ops)

    def _judge_refusal(self, reply: Reply) -> Judgement:
        if reply.error is None or (reply.eager and reply.eager.error is None):
            mode = "" if reply.error is None else " eagerly"
            return Judgement(
                "failed", reason=f"wrong inputs were accepted{mode}; expected an error like {self.case.refused!r}"
            )
        if not re.search(self.case.refused, reply.error.message):
            return Judgement(
                "failed",
                reason=f"expected an error like {self.case.refused!r}, not: {short_message(reply.error.message)}",
            )
        return Judgement("passed", "built", "wrong inputs were refused")

    def _judge_error(self, error: Error) -> Judgement:
        case = self.case
        # Python ran this on the same kernels, so the fault is the binding's.
        if self.baseline and self.device.is_baseline:
            return Judgement("failed", reason=short_message(error.message))
        if op := messages.op_without_kernel(error):
            types = ", ".join(f"{name}={dtype.name}" for name, dtype in self.scenario.dtypes.items())
            if op == case.op or all(node.op.name != op for node in self.scenario.program.nodes):
                said = f": {short_message(error.message)}" if self.device.uses_tpu_build else ""
                return Judgement("unsupported", reason=f"{NO_KERNEL}{types and f' for {types}'}{said}")
            if case.is_variant or not self.device.is_baseline:
                return Judgement("skipped", reason=f"the case needs {op}, which has no such kernel on this device")
        if messages.needs_onednn(error):
            return Judgement("unsupported", reason=messages.NEEDS_ONEDNN)
        # A variant differs from a working case by its dtype alone, so that is what such a refusal is about.
        refuses_dtype = (
            case.is_variant and error.code and (messages.says_unsupported(error) or "tf2xla" in error.message)
        )
        if refuses_dtype or (error.code == messages.UNIMPLEMENTED and not self.device.is_baseline):
            return Judgement("unsupported", reason=short_message(error.message))
        if case.is_guess:
            return Judgement(
                "skipped",
                reason=f"no case yet, and inputs from the schema were refused: {short_message(error.message)}",
            )
        return Judgement("failed", reason=short_message(error.message))

    def _faults(self, reply: Reply) -> Iterator[str]:
        yield from self._output_faults(reply)
        if reply.eager and reply.eager.error:
            yield f"eagerly: {short_message(reply.eager.error.message)}"
        elif reply.eager:
            yield from (f"eagerly: {fault}" for fault in self._output_faults(reply.eager))
            if self.case.varies != "run":
                yield from self._differences(reply.eager.outputs, reply.outputs, "eagerly differs from the graph")
        if self._is_comparable():
            assert self.baseline is not None
            yield from self._differences(reply.outputs, self.baseline.outputs, "differs from Python on the CPU")

    def _output_faults(self, reply: Reply) -> Iterator[str]:
        declared = self.scenario.program.outputs
        if len(reply.outputs) != len(declared):
            yield f"expected {len(declared)} outputs, not {len(reply.outputs)}"
        for position, (output, actual) in enumerate(zip(declared, reply.outputs, strict=True)):
            if as_dtype(actual.dtype) is not output.dtype:
                yield f"{self._label(position)} is {as_dtype(actual.dtype).name}, not {output.dtype.name}"
        for position, (promised, actual) in enumerate(zip(reply.inferred_shapes, reply.outputs, strict=False)):
            if flaw := messages.broken_promise(actual, promised):
                yield f"{self._label(position)} {flaw}"
        for reference in self.scenario.references:
            actual = reply.outputs[reference.output]
            if not close(actual, reference.value, self._tolerance(actual)):
                label = self._label(reference.output)
                yield f"{label} differs from the reference\n{side_by_side(reference.value, actual)}"
        for claim in self.scenario.properties:
            values = [reply.outputs[position] for position in claim.outputs]
            try:
                with np.errstate(all="ignore"):
                    holds, remark = bool(np.all(claim.holds(*values))), ""
            except Exception as error:
                holds, remark = False, f" ({error!r})"
            if not holds:
                yield f"it does not hold that {claim.claim}{remark}\n  actual   " + "; ".join(map(array_text, values))

    def _differences(self, found: Sequence[Array], wanted: Sequence[Array], complaint: str) -> Iterator[str]:
        for position, (actual, expected) in enumerate(zip(found, wanted, strict=True)):
            # Each side may be as far from the truth as the tolerance allows.
            if not close(actual, expected, 2 * self._tolerance(actual)):
                yield f"{self._label(position)} {complaint}\n{side_by_side(expected, actual)}"

    def _tolerance(self, actual: Array) -> float:
        dtype = as_dtype(actual.dtype)
        return max(self.case.tolerance, self.device.tolerance(self.case.op) * (dtype.is_floating or dtype.is_complex))

    def _is_comparable(self) -> bool:
        varies = self.case.varies == "run" or (self.case.varies == "device" and not self.device.is_baseline)
        return self.baseline is not None and bool(self.baseline.outputs) and not varies

    def _evidence(self) -> str:
        return self.scenario.evidence or ("agreement" if self._is_comparable() else "shape")

    def _label(self, position: int) -> str:
        output = self.scenario.program.outputs[position]
        assert isinstance(output, Output)
        return f"{output.node}.{output.arg}" + ("" if output.item is None else f"[{output.item}]")
