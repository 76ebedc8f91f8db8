"""Run as `python -m tools.mutation [GLOB]...`."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from opdoc.cases import callable_ops
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.limits import Limits
from opdoc.conformance.plan import OpPlan, Selection, plan
from opdoc.languages.base import Context
from opdoc.progress import track
from opdoc.registry import installed_registry
from tools.mutation.mutants import KINDS, Mutant
from tools.mutation.trial import MutantTestee, Trial

_PATIENCE = 10  # Seconds. A mutant that skips an enqueue makes the dequeue wait for ever.


def verdicts(patterns: Sequence[str], workers: int) -> dict[Mutant, bool]:
    registry = installed_registry()
    ops, faults = callable_ops(registry), KnownFaults(registry.tensorflow)
    plans = plan(registry.select(patterns), Selection(is_thorough=True))
    with (
        tempfile.TemporaryDirectory() as folder,
        MutantTestee(Context(registry), Path(folder), Limits(_PATIENCE, workers=workers)) as testee,
        ThreadPoolExecutor(workers + 1) as threads,
    ):

        def of_op(op_plan: OpPlan) -> list[tuple[Mutant, bool]]:
            return [] if ops[op_plan.op].is_removed else list(Trial(op_plan, ops, testee, faults).verdicts())

        return dict(verdict for own in track(threads.map(of_op, plans), "ops", len(plans)) for verdict in own)


@click.command()
@click.argument("patterns", metavar="[GLOB]...", nargs=-1)
@click.option("-j", "--workers", type=click.IntRange(1), default=Limits().workers)
def main(patterns: tuple[str, ...], workers: int) -> None:
    """Break each op that runs here in several ways, list the mutants that survive, and count those caught."""
    every = verdicts(patterns, workers)
    real = {mutant: is_caught for mutant, is_caught in every.items() if not mutant.is_equivalent}
    for mutant in (mutant for mutant, is_caught in real.items() if not is_caught):
        click.echo(f"survived: {mutant}")
    tried, caught = Counter(mutant.kind for mutant in real), Counter(mutant.kind for mutant in real if real[mutant])
    for kind in (kind for kind in KINDS if tried[kind]):
        click.echo(f"{kind:8} {caught[kind]:5,} of {tried[kind]:5,}")
    click.echo(
        f"Caught {caught.total():,} of {len(real):,} mutants of {len({mutant.op for mutant in every}):,} ops"
        f" ({caught.total() / max(len(real), 1):.1%}). {len(every) - len(real):,} more are equivalent."
    )


if __name__ == "__main__":
    main()
