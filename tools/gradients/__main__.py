"""Run as `python -m tools.gradients [GLOB]...`."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from opdoc.cases import specs_by_op
from opdoc.conformance.gradients.judging import judge_trials
from opdoc.conformance.gradients.trials import Trials
from opdoc.conformance.limits import Limits
from opdoc.conformance.protocol import Job, Step
from opdoc.conformance.results import Result
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.gradients import rules_for
from opdoc.languages.base import Context
from opdoc.model.devices import BASELINE
from opdoc.progress import track
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels


class _WithOurGradients(PythonTestee):
    def job(self, request: Request, step: Step) -> Job:
        job = super().job(request, step)
        job["functions"] += "\nfrom tools.gradients.interpreter import WithOurGradients\ntf = WithOurGradients()\n"
        return job


def rows(patterns: Sequence[str], seed: int, workers: int) -> Iterator[Result]:
    registry = installed_registry()
    rules, specs = rules_for(registry), specs_by_op(registry)
    names = [name for name in registry.select(patterns) if name in rules and not rules[name].convention]
    with (
        tempfile.TemporaryDirectory() as folder,
        _WithOurGradients(Context(registry), Path(folder), Limits(workers=workers)) as testee,
        ThreadPoolExecutor(workers + 1) as threads,
    ):

        def of_op(name: str) -> list[Result]:
            trials = Trials(registry, installed_kernels(), rules, testee, seed).of(specs[name])
            judged = list(judge_trials(trials, [testee.ask(trial.in_graph) for trial in trials], "interpreter"))
            return judged or [Result(name, "", BASELINE.name, "python", "skipped", reason="no spec gives it inputs")]

        yield from (row for own in track(threads.map(of_op, names), "ops", len(names)) for row in own)


@click.command()
@click.argument("patterns", metavar="[GLOB]...", nargs=-1)
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("-j", "--workers", type=click.IntRange(1), default=Limits().workers)
def main(patterns: tuple[str, ...], seed: int, workers: int) -> None:
    """Compare each gradient rule with central differences, and print every row that is not a clean pass."""
    every = list(rows(patterns, seed, workers))
    for row in (row for row in every if row.reason):
        click.echo(f"{row.status.upper()} {row.op}/{row.case}: {row.reason}")
    for order in (1, 2):
        passed = {row.op for row in every if row.gradient == order and row.status == "passed"}
        click.echo(f"Order {order}: {len(passed - {row.op for row in every if row.is_finding})} ops pass.")
    raise SystemExit(any(row.is_finding for row in every))


if __name__ == "__main__":
    main()
