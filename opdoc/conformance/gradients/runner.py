"""Taking each op's trials through Python and through each binding."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from opdoc.cases.kit import Spec
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.gradients.judging import judge_trials
from opdoc.conformance.gradients.trials import Trial, Trials
from opdoc.conformance.limits import Limits
from opdoc.conformance.results import Result
from opdoc.conformance.testees.compiled import CompiledTestee
from opdoc.languages.base import Language
from opdoc.model.devices import BASELINE
from opdoc.registry.python_api import installed_python_api


@dataclass(frozen=True)
class GradientRunner:
    trials: Trials
    faults: KnownFaults
    limits: Limits
    tracked: Callable[[Iterable[Any], str, int], Iterable[Any]]  # Shows progress, given a label and a total.

    def run(
        self,
        specs: Mapping[str, Sequence[Spec]],
        is_wanted: Callable[[str], bool],
        languages: Sequence[Language | None],
    ) -> Iterator[Result]:
        """`is_wanted` takes a row's name. None stands for Python, whose gradients are TensorFlow's own."""
        rules, in_python = self.trials.rules, installed_python_api().gradients
        ops = [op for op in specs if op in rules or in_python.get(op)]

        def of_op(op: str) -> list[Trial]:
            is_derivative = op not in rules or not rules[op].convention
            return [trial for trial in self.trials.of(specs[op]) if is_wanted(trial.row)] if is_derivative else []

        threads = ThreadPoolExecutor(self.limits.workers + 1)
        try:
            by_op = dict(zip(ops, self.tracked(threads.map(of_op, ops), "central differences", len(ops)), strict=True))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        for target in languages:
            own = {op: by_op[op] for op in ops if (op in rules if target else in_python.get(op))}
            name = target.name if target else "python"
            if is_wanted("gradient"):
                yield from (self._untried(op, name, has_gradient=op in own) for op in ops if not own.get(op))
            yield from self._through(target, own) if target else self._in_python(own)

    def _untried(self, op: str, language: str, has_gradient: bool) -> Result:
        row = Result(op, "gradient", BASELINE.name, language, "unsupported", reason="no gradient", gradient=1)
        convention = self.trials.rules[op].convention if op in self.trials.rules else ""
        return (
            replace(row, status="skipped", reason=convention or "no spec gives it smooth inputs")
            if has_gradient
            else row
        )

    def _in_python(self, by_op: Mapping[str, Sequence[Trial]]) -> Iterator[Result]:
        started = [
            (trials, [self.trials.python.start(trial.in_graph) for trial in trials]) for trials in by_op.values()
        ]
        for trials, futures in self.tracked(started, "gradients, python", len(started)):
            rows = judge_trials(trials, [future.result() for future in futures], "python")
            yield from map(self.faults.apply_to_gradient, rows)

    def _through(self, target: Language, by_op: Mapping[str, Sequence[Trial]]) -> Iterator[Result]:
        programs = {trial.request.program.name: trial.request.program for trials in by_op.values() for trial in trials}
        with CompiledTestee(target, list(programs.values()), self.limits) as testee:
            started = [(trials, [testee.start(trial.request) for trial in trials]) for trials in by_op.values()]
            for trials, futures in self.tracked(started, f"gradients, {target.name}", len(started)):
                yield from judge_trials(trials, [future.result() for future in futures], target.name)
