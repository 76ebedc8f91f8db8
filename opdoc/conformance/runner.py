"""Taking each case through the devices and languages of a run."""

import contextlib
import importlib
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Self

from opdoc.cases import callable_ops
from opdoc.cases.kit import Case, NotApplicable, Scenario
from opdoc.conformance.devices import CPU, DEVICES, Device
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.guessing import settled
from opdoc.conformance.judge import Trial, Verdict, array_text
from opdoc.conformance.plan import OpPlan
from opdoc.conformance.replies import Lost, Reply
from opdoc.conformance.results import Result
from opdoc.conformance.supervisor import Limits, Pool
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.testees.tpu import TpuTestee, check_tpu
from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.languages.facts import removal_notice
from opdoc.model.program import Program
from opdoc.progress import status, track
from opdoc.registry import Registry, installed_registry
from opdoc.registry.kernels import kernels_for

_TESTEE_MODULES = {"csharp": "dotnet", "vb": "dotnet", "fsharp": "dotnet", "java": "java"}
RUNNABLE_LANGUAGES = (*_TESTEE_MODULES, "python")


@dataclass(frozen=True)
class Settings:
    devices: Sequence[str] = ("cpu",)
    languages: Sequence[str] = ("python",)
    limits: Limits = field(default_factory=Limits)
    known_faults: Sequence[Path] = ()
    shows_progress: bool = True
    tpu_python: Path | None = None  # The interpreter that has tensorflow-tpu.


@dataclass
class _Attempt:
    """A case on its way through a run."""

    case: Case
    built: Scenario | Verdict  # A verdict if the case could not be built.
    baseline: Reply | None = None  # Python's reply on the CPU, once that has passed.
    baseline_result: Result | None = None


class Runner:
    """Cases always run on the installed TensorFlow; `context.registry` only chooses the ops, or adds a library's."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self.settings = settings
        self.selected = context.registry
        self.registry: Registry = context.registry.whole if context.registry.libraries else installed_registry()
        self.tensorflow = installed_registry().tensorflow
        self._context = replace(context, registry=self.registry)
        self._ops = callable_ops(self.registry)
        self._faults = KnownFaults(self.tensorflow, settings.known_faults)
        self._compiled_languages = [name for name in settings.languages if name in _TESTEE_MODULES]
        for name in self._compiled_languages:
            _testee_module(name).check_toolchain()
        on_tpu = [DEVICES[name] for name in settings.devices if DEVICES[name].is_tpu]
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
                attempts += [_Attempt(case, self._build(case)) for case in plan.cases]
            for device in devices:
                for name in self.settings.languages:
                    if verdict := self._why_no_cases(plan, device, name):
                        yield Result(plan.op, "", device.name, name, **vars(verdict))

        # Everything is compared with Python on the CPU, so that runs even when it was not asked for.
        is_wanted = CPU in devices and "python" in self.settings.languages
        yield from (result for result in self._in_python(attempts, CPU) if is_wanted)
        for device in devices:
            if device is not CPU and "python" in self.settings.languages:
                taken = {plan.op for plan in plans if self._why_no_cases(plan, device) is None}
                yield from self._in_python([a for a in attempts if a.case.op in taken and device.takes(a.case)], device)
        for name in self._compiled_languages if CPU in devices else ():
            yield from self._through_binding(attempts, name)

    def _try(self, program: Program) -> Reply | Lost:
        return self._pool.submit(self._python.request(program, CPU.name)).result()

    def _why_no_cases(self, plan: OpPlan, device: Device, language_name: str = "python") -> Verdict | None:
        """The verdict on an op as a whole, if none of its cases goes to this device in this language."""
        if plan.op not in self.registry:
            return Verdict("skipped", reason=f"not registered in TensorFlow {self.tensorflow}")
        if self.registry[plan.op].is_removed:
            return Verdict("unsupported", reason=f"removed: {removal_notice(self.registry[plan.op])}")
        is_claimed = device.compiles and any(case.needs == "xla" for case in plan.cases)
        if device.is_tpu and (verdict := self._tpu.why_not(plan.op, plan.cases)):
            return verdict
        is_worth_trying = is_claimed or device.is_tpu or (plan.cases and not device.compiles)
        if not is_worth_trying and not kernels_for(self.registry).supports(plan.op, device.kernels):
            return Verdict("unsupported", reason="no kernel on this device")
        if not any(map(device.takes, plan.cases)):
            return Verdict("skipped", reason="no case yet")
        if device is not CPU and language_name != "python":
            return Verdict("skipped", reason="a binding is run only on cpu")
        return None

    def _build(self, case: Case) -> Scenario | Verdict:
        try:
            return case.build(self._ops)
        except NotApplicable as reason:
            return Verdict("skipped", reason=str(reason))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((frame for frame in frames if Path(frame.filename).stem == case.family), frames[-1])
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            return Verdict("failed", reason=f"the case itself is faulty, at {place}: {error!r}")

    def _in_python(self, attempts: Sequence[_Attempt], device: Device) -> Iterator[Result]:
        def start(attempt: _Attempt) -> Verdict | Future[Reply | Lost]:
            if isinstance(attempt.built, Verdict):
                return attempt.built
            if reason := device.why_skipped(attempt.case):
                return Verdict("skipped", reason=reason)
            if device.is_tpu:
                return self._tpu.start(attempt.case, attempt.built.program, device)
            return self._pool.submit(self._python.request(attempt.built.program, device.name))

        for attempt, result, reply in self._judged(attempts, start, device, "python"):
            result = self._faults.apply(result)
            if device is CPU:
                attempt.baseline_result = result
                attempt.baseline = reply if result.status == "passed" else None
            is_example = device is CPU or attempt.case.needs == "xla"
            if (
                reply
                and result.is_executed
                and is_example
                and attempt.case.varies != "run"
                and not attempt.case.is_variant
            ):
                result = replace(result, outputs=[array_text(output) for output in reply.outputs])
            yield result

    def _through_binding(self, attempts: Sequence[_Attempt], name: str) -> Iterator[Result]:
        programs = {a.case.id: a.built.program for a in attempts if a.baseline and isinstance(a.built, Scenario)}
        target = language(name, self._context)
        if self.settings.shows_progress and programs:
            status(f"Building {len(programs):,} cases in {target.title}, unless they are in the cache")
        launch = _testee_module(name).prepare(target, programs) if programs else None
        limits = replace(self.settings.limits, workers=min(self.settings.limits.workers, len(programs)))

        def start(attempt: _Attempt) -> Verdict | Future[Reply | Lost]:
            assert attempt.baseline_result is not None
            if launch is None or pool is None or attempt.baseline is None:
                outcome = attempt.baseline_result
                if outcome.status in ("unsupported", "skipped"):
                    return Verdict(outcome.status, reason=outcome.reason)
                return Verdict("skipped", reason=f"nothing to compare with: in Python its status is {outcome.status}")
            if attempt.case.id in launch.broken:
                return Verdict("failed", reason=f"does not compile: {launch.broken[attempt.case.id]}")
            return pool.submit(attempt.case.id)

        with Pool(launch, limits) if launch else contextlib.nullcontext() as pool:
            yield from (result for _, result, _ in self._judged(attempts, start, CPU, name))

    def _judged(
        self,
        attempts: Sequence[_Attempt],
        start: Callable[[_Attempt], Verdict | Future[Reply | Lost]],
        device: Device,
        language_name: str,
    ) -> Iterator[tuple[_Attempt, Result, Reply | None]]:
        started = [(attempt, start(attempt)) for attempt in attempts]
        label = f"{device.name}, {language_name}"
        for attempt, outcome in track(started, label) if self.settings.shows_progress and started else started:
            case, scenario = attempt.case, attempt.built
            reply = None if isinstance(outcome, Verdict) else outcome.result()
            if isinstance(outcome, Verdict):
                verdict = outcome
            else:
                assert isinstance(scenario, Scenario) and reply is not None
                verdict = Trial(case, scenario, device, self._ops, attempt.baseline).judge(reply)
            dtypes = (
                scenario.dtypes if isinstance(scenario, Scenario) else {case.sweep: case.dtype} if case.dtype else {}
            )
            details = {"dtypes": {attr: dtype.name for attr, dtype in dtypes.items()}, "refusal": bool(case.refused)}
            result = Result(case.op, case.name, device.name, language_name, **vars(verdict), **details)  # type: ignore[arg-type]
            yield attempt, result, reply if isinstance(reply, Reply) else None


def _testee_module(language_name: str) -> ModuleType:
    return importlib.import_module(f"opdoc.conformance.testees.{_TESTEE_MODULES[language_name]}")
