"""Taking each case through the devices and languages of a run."""

import contextlib
import importlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Self

from opdoc.cases import callable_ops
from opdoc.conformance.attempt import Attempt, Outcome
from opdoc.conformance.eligibility import NO_KERNEL, is_meant_for, why_skipped
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.guessing import settled
from opdoc.conformance.judge import Verdict
from opdoc.conformance.plan import OpPlan
from opdoc.conformance.replies import Lost, Reply
from opdoc.conformance.results import Result
from opdoc.conformance.supervisor import Limits, Pool
from opdoc.conformance.testees import Launch
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.testees.tpu import TpuTestee, check_tpu
from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.model.devices import BASELINE, DEVICES, Device
from opdoc.model.program import Program
from opdoc.progress import status, track
from opdoc.registry import Registry, installed_registry
from opdoc.registry.kernels import kernels_for
from opdoc.text.facts import removal_notice

_TESTEE_MODULES = {"csharp": "dotnet", "vb": "dotnet", "fsharp": "dotnet", "java": "java"}
RUNNABLE_LANGUAGES = (*_TESTEE_MODULES, "python")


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
        self._compiled_languages = [name for name in settings.languages if name in _TESTEE_MODULES]
        for name in self._compiled_languages:
            _testee_module(name).check_toolchain()
        on_tpu = [DEVICES[name] for name in settings.devices if DEVICES[name].uses_tpu_build]
        self._tpu_build = check_tpu(on_tpu, settings.tpu_python) if on_tpu else None
        self.tpu_tensorflow = self._tpu_build.version if self._tpu_build else ""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="opdoc-")))
            self._python = PythonTestee(self._context, folder)
            self._pool = stack.enter_context(Pool(self._python.launch, self.settings.limits))
            if self._tpu_build:
                tpu = TpuTestee(self._tpu_build, self._python, self._pool, self.settings.limits, folder / "tpu")
                self._tpu = stack.enter_context(tpu)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def run(self, plans: Sequence[OpPlan], only_device: str | None = None) -> Iterator[Result]:
        """At least one result for each op, device and language, each as soon as it is known."""
        devices = [DEVICES[name] for name in self.settings.devices if only_device in (None, name)]
        attempts = []
        for plan in plans:
            plan = settled(plan, self._ops, self._try)
            yield from self._faults.stale(plan.op, plan.every_id, [device.name for device in devices])
            if any(self._why_no_cases(plan, device) is None for device in devices):
                attempts += [Attempt(case, self._ops) for case in plan.cases]
            for device in devices:
                for name in self.settings.languages:
                    if verdict := self._why_no_cases(plan, device, name):
                        yield Result(plan.op, "", device.name, name, **vars(verdict))

        # Everything is compared with Python on the CPU, so that runs even when it was not asked for.
        is_wanted = BASELINE in devices and "python" in self.settings.languages
        yield from (result for result in self._in_python(attempts, BASELINE) if is_wanted)
        for device in devices:
            if not device.is_baseline and "python" in self.settings.languages:
                taken = {plan.op for plan in plans if self._why_no_cases(plan, device) is None}
                yield from self._in_python(
                    [a for a in attempts if a.case.op in taken and is_meant_for(a.case, device)], device
                )
        for name in self._compiled_languages if BASELINE in devices else ():
            yield from self._through_binding(attempts, name)

    def _try(self, program: Program) -> Reply | Lost:
        return self._pool.submit(self._python.request(program, BASELINE.name)).result()

    def _why_no_cases(self, plan: OpPlan, device: Device, language_name: str = "python") -> Verdict | None:
        """The verdict on an op as a whole, if none of its cases goes to this device in this language."""
        if plan.op not in self.registry:
            return Verdict("skipped", reason=f"not registered in TensorFlow {self.tensorflow}")
        if self.registry[plan.op].is_removed:
            return Verdict("unsupported", reason=f"removed: {removal_notice(self.registry[plan.op])}")
        is_claimed = device.compiles and any(case.needs == "xla" for case in plan.cases)
        if device.uses_tpu_build and (verdict := self._tpu.why_not(plan.op, plan.cases)):
            return verdict
        is_worth_trying = is_claimed or device.uses_tpu_build or (plan.cases and device.is_baseline)
        if not is_worth_trying and not kernels_for(self.registry).supports(plan.op, device.name):
            return Verdict("unsupported", reason=NO_KERNEL)
        if not any(is_meant_for(case, device) for case in plan.cases):
            return Verdict("skipped", reason="no case yet")
        if not device.is_baseline and language_name != "python":
            return Verdict("skipped", reason=f"a binding is run only on {BASELINE.name}")
        return None

    def _in_python(self, attempts: Sequence[Attempt], device: Device) -> Iterator[Result]:
        def start(attempt: Attempt) -> Verdict | Future[Reply | Lost]:
            if isinstance(attempt.built, Verdict):
                return attempt.built
            if reason := why_skipped(attempt.case, device):
                return Verdict("skipped", reason=reason)
            if device.uses_tpu_build:
                return self._tpu.start(attempt.case, attempt.built.program, device)
            return self._pool.submit(self._python.request(attempt.built.program, device.name))

        for attempt, reply in self._replies(attempts, start, f"{device.name}, python"):
            result = self._faults.apply(attempt.result(reply, device, "python"))
            if device.is_baseline:
                attempt.keep_baseline(result, reply)
            yield attempt.with_outputs(result, reply)

    def _through_binding(self, attempts: Sequence[Attempt], name: str) -> Iterator[Result]:
        programs = {attempt.case.id: attempt.scenario.program for attempt in attempts if attempt.baseline}
        target = language(name, self._context)
        if self.settings.shows_progress and programs:
            status(f"Building {len(programs):,} cases in {target.title}, unless they are in the cache")
        launch = _testee_module(name).prepare(target, programs) if programs else Launch(command=())
        workers = min(self.settings.limits.workers, len(programs) - len(launch.broken))

        def start(attempt: Attempt) -> Verdict | Future[Reply | Lost]:
            if attempt.baseline is None:
                return attempt.without_baseline
            if attempt.case.id in launch.broken:
                return Verdict("failed", reason=f"does not compile: {launch.broken[attempt.case.id]}")
            return pool.submit(attempt.case.id)

        with Pool(launch, replace(self.settings.limits, workers=workers)) as pool:
            for attempt, reply in self._replies(attempts, start, f"{BASELINE.name}, {name}"):
                yield attempt.result(reply, BASELINE, name)

    def _replies(
        self, attempts: Sequence[Attempt], start: Callable[[Attempt], Verdict | Future[Reply | Lost]], label: str
    ) -> Iterator[tuple[Attempt, Outcome]]:
        """Starts every attempt, so that no worker waits, and then yields their outcomes in order."""
        started = [(attempt, start(attempt)) for attempt in attempts]
        for attempt, outcome in track(started, label) if self.settings.shows_progress and started else started:
            yield attempt, outcome if isinstance(outcome, Verdict) else outcome.result()


def _testee_module(language_name: str) -> ModuleType:
    return importlib.import_module(f"opdoc.conformance.testees.{_TESTEE_MODULES[language_name]}")
