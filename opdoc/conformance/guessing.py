"""Settling on inputs for an op whose case is a guess from its schema."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from opdoc.cases.derived import Refusal, guess_named, search
from opdoc.cases.kit import Case, NotApplicable
from opdoc.conformance.plan import OpPlan
from opdoc.conformance.replies import NoReply, Reply
from opdoc.model import Op
from opdoc.model.program import Program

_HOPELESS = ("No OpKernel was registered", "No registered '", "Could not find device for node")


def settled(plan: OpPlan, ops: Mapping[str, Op], run: Callable[[Program], Reply | NoReply]) -> OpPlan:
    """`plan` with the guess that TensorFlow accepts, if `run` can find one, in place of the first."""
    if not plan.cases or not plan.cases[0].is_guess:
        return plan

    def attempt(case: Case) -> Refusal | None:
        try:
            reply = run(case.build(ops).program)
        except NotApplicable as reason:
            return Refusal(str(reason))
        if isinstance(reply, NoReply):
            return Refusal(reply.reason, is_loss=True)
        error = reply.error or (reply.eager and reply.eager.error)
        return Refusal(error.message) if error and not any(text in error.message for text in _HOPELESS) else None

    name = search(plan.cases[0], ops, attempt).name
    cases = [guess_named(case, name) for case in plan.cases]
    return replace(plan, cases=cases, every_id=plan.every_id | {case.id for case in cases})
