"""Finding out which of an op's mutants its cases and generated inputs catch."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from opdoc.cases.generated.generators import VALID_CLASSES, subjects
from opdoc.cases.kit import Scenario
from opdoc.conformance.case_run import CaseRun
from opdoc.conformance.eligibility import why_skipped
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.plan import Generated, OpPlan
from opdoc.conformance.protocol import Job, Step
from opdoc.conformance.replies import Reply
from opdoc.conformance.results import Result
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.thorough.execution import Setup
from opdoc.conformance.thorough.op_run import OpRun
from opdoc.model import Op
from opdoc.model.devices import BASELINE, DEVICES, Device
from opdoc.registry.kernels import installed_kernels
from tools.mutation.mutants import Mutant, mutants_of

_XLA = DEVICES["xla"]
_UNBUILDABLE = re.compile("OpKernel|Could not find device|TypeError|AttributeError")


class MutantTestee(PythonTestee):
    _prelude = ""

    def breaking(self, mutant: Mutant, op: Op) -> "MutantTestee":
        """A testee that shares this one's processes."""
        function = self.language.function(op)
        if mutant.kind == "ignores":
            places: list[int | str] = [one.name for one in function.parameters if one.member.name in mutant.names]
        else:
            args = [arg.name for arg in (op.outputs if mutant.kind in ("zeroes", "skews") else op.inputs)]
            places = [args.index(name) for name in mutant.names]
        # An op that gives back a variable would have changed it, and so must not run at all.
        is_bypassed = mutant.kind == "returns" and len(op.outputs) == 1 and op.inputs[int(places[0])].is_ref
        kind = "bypasses" if is_bypassed else mutant.kind
        broken = copy.copy(self)
        broken._prelude = (
            "from tools.mutation.broken_ops import BrokenOps\n"
            f"ops = BrokenOps(ops, {function.name!r}, {kind!r}, {places!r})\n"
        )
        return broken

    def job(self, request: Request, step: Step) -> Job:
        job = super().job(request, step)
        job["functions"] = self._prelude + job["functions"]
        return job


class Trial:
    """Only what passes on the sound op can catch a mutant, and a failure that a known fault explains catches none."""

    def __init__(self, plan: OpPlan, ops: Mapping[str, Op], testee: MutantTestee, faults: KnownFaults) -> None:
        self._plan, self._op, self._ops, self._testee, self._faults = plan, ops[plan.op], ops, testee, faults
        self._uses_onednn = False
        self._runs = [run for run in (CaseRun(case, ops) for case in plan.cases) if isinstance(run.built, Scenario)]
        self._passing = cache(self._passing_on)
        self._sound_findings: dict[tuple[str, int], set[str]] = {}

    def _passing_on(self, device: Device) -> list[CaseRun]:
        """No case at all, unless the op is executed there."""
        rows = [(run, self._run(run, self._testee, device)) for run in self._runs if not why_skipped(run.case, device)]
        passing = [run for run, row in rows if row.is_executed or (row.refusal and row.status == "passed")]
        return passing if any(row.is_executed for _, row in rows) else []

    def verdicts(self) -> Iterator[tuple[Mutant, bool]]:
        """Whether each mutant is caught. An equivalent one is not tried."""
        programs = [run.scenario.program for run in self._passing(BASELINE) or self._passing(_XLA)]
        graphs = [graph for program in programs for graph in (program, *program.functions)]
        calls = [node for graph in graphs for node in graph.nodes if node.op.name == self._op.name]
        for mutant in mutants_of(self._op, calls) if calls else ():
            broken = self._testee.breaking(mutant, self._op)
            yield mutant, not mutant.is_equivalent and any(self._catches(broken, on) for on in (BASELINE, _XLA))

    def _catches(self, testee: MutantTestee, device: Device) -> bool:
        if any(_is_catch(self._run(run, testee, device)) for run in self._passing(device)):
            return True
        for step, generated in enumerate(self._cheapest_first() if self._passing(device) else ()):
            if failed := {row.case for row in self._generate(generated, testee, device) if _is_catch(row)}:
                if (device.name, step) not in self._sound_findings:
                    sound = self._generate(generated, self._testee, device)
                    self._sound_findings[device.name, step] = {row.case for row in sound if row.is_finding}
                if failed - self._sound_findings[device.name, step]:
                    return True
        return False

    def _run(self, run: CaseRun, testee: MutantTestee, device: Device) -> Result:
        reply = testee.ask(Request(run.scenario.program, device))
        self._uses_onednn |= isinstance(reply, Reply) and reply.uses_onednn
        return run.result(reply, device, "python")

    def _cheapest_first(self) -> Iterator[Generated]:
        whole = self._plan.generated
        if whole and whole.specs:
            mains = [subject for spec in whole.specs for subject in subjects(spec, self._op, installed_kernels())[:1]]
            selection = replace(whole.selection, dtypes=[subject.dtype.name for subject in mains])
            yield replace(whole, selection=selection, classes=["attrs"])
            yield replace(whole, classes=[inputs for inputs in VALID_CLASSES if inputs != "large"])

    def _generate(self, generated: Generated, testee: MutantTestee, device: Device) -> Iterator[Result]:
        kernels = installed_kernels()
        setups = [Setup(device, testee, kernels, self._uses_onednn if _has_both(self._op, device) else None)]
        faults = self._faults.of_generated(self._op.name)
        run = OpRun(self._op, generated, self._ops, kernels, testee.language, faults, setups, shrinks=False)
        return run.run_valid()


def _is_catch(row: Result) -> bool:
    """Not if it is only that the mutant could not be built from TensorFlow's ops."""
    return row.is_finding and not _UNBUILDABLE.search(row.reason)


def _has_both(op: Op, device: Device) -> bool:
    return device.is_baseline and installed_kernels().has_onednn(op.name)
