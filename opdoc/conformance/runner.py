"""Taking each case through the devices and languages of a run."""

import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

from opdoc.cases import callable_ops
from opdoc.conformance.case_run import CaseRun
from opdoc.conformance.eligibility import NO_KERNEL, is_meant_for, why_skipped
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.gradients.runner import GradientRunner
from opdoc.conformance.gradients.trials import Trials
from opdoc.conformance.guesses.settling import Guesser, Settled
from opdoc.conformance.guesses.verdicts import tempered
from opdoc.conformance.limits import Limits
from opdoc.conformance.plan import OpPlan
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import Result
from opdoc.conformance.testees import Request, Testee, not_sent
from opdoc.conformance.testees.compiled import CompiledTestee
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.testees.tpu import TpuTestee, check_tpu
from opdoc.conformance.thorough.bindings import Repeat, judge_repeat
from opdoc.conformance.thorough.execution import Setup
from opdoc.conformance.thorough.runner import ThoroughRunner
from opdoc.gradients import rules_for
from opdoc.languages import LANGUAGES, language, language_class
from opdoc.languages.base import Context, Language
from opdoc.model.devices import BASELINE, DEVICES, Device
from opdoc.progress import status, track
from opdoc.registry import Registry, installed_registry
from opdoc.registry.kernels import Kernels, kernels_for, why_unlisted
from opdoc.text.facts import removal_notice

T = TypeVar("T")

RUNNABLE_LANGUAGES = tuple(name for name in LANGUAGES if language_class(name).is_compiled_by_opdoc)


@dataclass(frozen=True)
class Settings:
    devices: Sequence[str] = (BASELINE.name,)
    languages: Sequence[str] = ("python",)
    limits: Limits = field(default_factory=Limits)
    known_faults: Sequence[Path] = ()
    shows_progress: bool = True
    tpu_python: Path | None = None  # The interpreter that has tensorflow-tpu.


class Runner:
    """Cases always run on the installed TensorFlow; `context.registry` only chooses the ops, or adds a library's."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self.settings = settings
        self.registry: Registry = context.registry.whole if context.registry.libraries else installed_registry()
        self.tensorflow = installed_registry().tensorflow
        self._context = replace(context, registry=self.registry)
        self._ops = callable_ops(self.registry)
        self._faults = KnownFaults(self.tensorflow, settings.known_faults)
        self._compiled_languages = [language(name, self._context) for name in settings.languages if name != "python"]
        for target in self._compiled_languages:
            target.check_toolchain()
        on_tpu = [DEVICES[name] for name in settings.devices if DEVICES[name].uses_tpu_build]
        self._tpu_build = check_tpu(on_tpu, settings.tpu_python) if on_tpu else None
        self.tpu_tensorflow = self._tpu_build.version if self._tpu_build else ""

    def __enter__(self) -> Self:
        limits = self.settings.limits
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="opdoc-")))
            self._python = stack.enter_context(PythonTestee(self._context, folder, limits))
            if self._tpu_build:
                self._tpu = stack.enter_context(TpuTestee(self._tpu_build, self._python, folder / "tpu", limits))
            thorough = ThoroughRunner(self._python, self._ops, self.registry, self._faults, limits)
            self._thorough = stack.enter_context(thorough)
            self._guesser = stack.enter_context(Guesser(self._python, self._ops, self.registry, limits))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def testee_for(self, device: Device) -> Testee:
        """The testee that runs Python on one of this run's devices."""
        return self._tpu if device.uses_tpu_build else self._python

    def run(self, plans: Sequence[OpPlan], only_device: str | None = None) -> Iterator[Result]:
        """At least one result for each op, device and language, each as soon as it is known."""
        devices = [DEVICES[name] for name in self.settings.devices if only_device in (None, name)]
        runs = []
        guesses = self._settled_guesses(plans)
        plans = [guesses[plan.op].in_place_of_first(plan) if plan.op in guesses else plan for plan in plans]
        for plan in (
            plan for plan in plans if plan.cases or not ((plan.generated or plan.gradients) and plan.every_id)
        ):
            yield from self._faults.stale(plan.op, plan.every_id, [device.name for device in devices])
            if any(self._why_no_cases(plan, device) is None for device in devices):
                runs += [CaseRun(case, self._ops) for case in plan.cases]
            for device in devices:
                for name in self.settings.languages:
                    if answer := self._why_no_cases(plan, device, name):
                        yield Result(plan.op, "", device.name, name, answer.status, reason=answer.reason)

        # Everything is compared with Python on the baseline device, so that runs even when it was not asked for.
        is_wanted = BASELINE in devices and "python" in self.settings.languages
        known = {tried.case.id: tried.reply for settled in guesses.values() for tried in settled.reported}
        mishaps = [CaseRun(settled.mishap.case, self._ops) for settled in guesses.values() if settled.mishap]
        yield from (result for result in self._in_python([*runs, *mishaps], BASELINE, known) if is_wanted)
        for device in devices:
            if not device.is_baseline and "python" in self.settings.languages:
                taken = {plan.op for plan in plans if self._why_no_cases(plan, device) is None}
                meant = [run for run in runs if run.case.op in taken and is_meant_for(run.case, device)]
                yield from self._in_python(meant, device, {})
        repeats: list[Repeat] = []
        for result in self._generated(plans, devices, repeats):
            if DEVICES[result.device] in devices and "python" in self.settings.languages:
                yield result
        for target in self._compiled_languages if BASELINE in devices else ():
            yield from self._through_binding(runs, repeats, target)
        if BASELINE in devices:
            yield from self._gradients(plans)

    def _gradients(self, plans: Sequence[OpPlan]) -> Iterator[Result]:
        wanted = {plan.op: plan.gradients for plan in plans if plan.gradients and plan.op in self.registry}
        wanted = {op: own for op, own in wanted.items() if not self.registry[op].is_removed}
        if wanted:
            selection = next(iter(wanted.values())).selection
            trials = Trials(self._ops, kernels_for(self.registry), rules_for(self._ops), self._python, selection.seed)
            languages = [*[None] * ("python" in self.settings.languages), *self._compiled_languages]
            runner = GradientRunner(trials, self._faults, self.settings.limits, self._tracked)
            yield from runner.run({op: own.specs for op, own in wanted.items()}, selection.names_row, languages)

    def _kernels_of(self, device: Device) -> Kernels:
        return self._tpu_build.kernels if self._tpu_build and device.uses_tpu_build else kernels_for(self.registry)

    def _settled_guesses(self, plans: Sequence[OpPlan]) -> dict[str, Settled]:
        firsts = [plan.cases[0] for plan in plans if plan.cases and plan.cases[0].is_guess]
        firsts = [case for case in firsts if not self.registry[case.op].is_removed]
        found = self._tracked(self._guesser.settle(firsts), "guessing inputs", len(firsts))
        return {settled.best.case.op: settled for settled in found}

    def _generated(self, plans: Sequence[OpPlan], devices: Sequence[Device], repeats: list[Repeat]) -> Iterator[Result]:
        """Python's rows. What the bindings should repeat is added to `repeats`."""
        plans = [plan for plan in plans if plan.generated and plan.op in self.registry]
        plans = [plan for plan in plans if not self.registry[plan.op].is_removed]
        setups = [Setup(device, self.testee_for(device), self._kernels_of(device)) for device in devices if plans]
        by_op = self._thorough.run(plans, setups, bool(self._compiled_languages))
        for rows, own in self._tracked(by_op, "generated inputs", len(plans)):
            repeats += own
            yield from rows
        yield from self._thorough.stale(plans, [device.name for device in devices])

    def _why_no_cases(self, plan: OpPlan, device: Device, language_name: str = "python") -> NoReply | None:
        """The answer for an op as a whole, if none of its cases goes to this device in this language."""
        if plan.op not in self.registry:
            return NoReply("skipped", f"not registered in TensorFlow {self.tensorflow}")
        if self.registry[plan.op].is_removed:
            return NoReply("unsupported", f"removed: {removal_notice(self.registry[plan.op])}")
        if answer := self.testee_for(device).why_not(plan.op, plan.cases, device):
            return answer
        is_written_for_xla = device.compiles and any(case.needs == "xla" for case in plan.cases)
        # The TPU testee has looked at its own build's kernels, and the baseline builds what it cannot run.
        is_worth_trying = is_written_for_xla or device.uses_tpu_build or (plan.cases and device.is_baseline)
        if not is_worth_trying and not kernels_for(self.registry).supports(plan.op, device.name):
            reason = why_unlisted(plan.op, device.name)
            return NoReply("skipped", f"not tried: {reason}") if reason else NoReply("unsupported", NO_KERNEL)
        if not any(is_meant_for(case, device) for case in plan.cases):
            return NoReply("skipped", "no case yet")
        if not device.is_baseline and language_name != "python":
            return NoReply("skipped", f"a binding is run only on {BASELINE.name}")
        return None

    def _in_python(
        self, runs: Sequence[CaseRun], device: Device, known: Mapping[str, Reply | NoReply]
    ) -> Iterator[Result]:
        """`known` has the replies that there is no need to ask for again, by case."""

        def start(run: CaseRun) -> Future[Reply | NoReply]:
            if isinstance(run.built, NoReply):
                return not_sent(run.built)
            if reason := why_skipped(run.case, device):
                return not_sent(NoReply("skipped", reason))
            if run.case.id in known:
                return not_sent(known[run.case.id])
            is_erratic = self._faults.comes_and_goes(run.case.id)
            return self.testee_for(device).start(
                Request(run.built.program, device, case=run.case, may_do_damage=is_erratic)
            )

        for run, reply in self._replies(runs, start, f"{device.name}, python"):
            result = self._faults.apply(run.result(reply, device, "python"))
            result = tempered(result, run, reply, self._kernels_of(device))
            if device.is_baseline:
                run.keep_baseline(result, reply)
            yield run.with_outputs(result, reply)

    def _through_binding(
        self, runs: Sequence[CaseRun], repeats: Sequence[Repeat], target: Language
    ) -> Iterator[Result]:
        def start(run: CaseRun) -> Future[Reply | NoReply]:
            if not run.baseline:
                return not_sent(run.why_no_baseline)
            return testee.start(Request(run.scenario.program, case=run.case))

        programs = [run.scenario.program for run in runs if run.baseline]
        programs += [repeat.requests[0].program for repeat in repeats]
        if self.settings.shows_progress and programs:
            status(f"Building {len(programs):,} cases in {target.title}, unless they are in the cache")
        with CompiledTestee(target, programs, self.settings.limits) as testee:
            for run, reply in self._replies(runs, start, f"{BASELINE.name}, {target.name}"):
                yield tempered(run.result(reply, BASELINE, target.name), run, reply, self._kernels_of(BASELINE))
            started = [(repeat, list(map(testee.start, repeat.requests))) for repeat in repeats]
            for repeat, futures in self._tracked(started, f"generated inputs, {target.name}", len(started)):
                yield judge_repeat(repeat, [future.result() for future in futures], target.name)

    def _replies(
        self, runs: Sequence[CaseRun], start: Callable[[CaseRun], Future[Reply | NoReply]], label: str
    ) -> Iterator[tuple[CaseRun, Reply | NoReply]]:
        """Starts every case, so that no process waits, and then yields their replies in order."""
        started = [(run, start(run)) for run in runs]
        for run, future in self._tracked(started, label, len(started)):
            yield run, future.result()

    def _tracked(self, items: Iterable[T], label: str, total: int) -> Iterable[T]:
        return track(items, label, total) if self.settings.shows_progress and total else items
