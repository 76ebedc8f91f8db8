"""The options of a conformance run that `conform` and `build` share."""

import functools
from pathlib import Path
from typing import Any

import click

from opdoc.cli.options import PATH, Command, cases_option, list_option
from opdoc.conformance.limits import Limits
from opdoc.model.devices import BASELINE, DEVICES


def run_options(command: Command) -> Command:
    """Passes `settings` and `selection`."""

    @click.option("--thorough", is_flag=True, help="Run generated inputs too, for every dtype. Takes minutes.")
    @click.option("--gradients", is_flag=True, help="Compare gradients with central differences. Takes minutes.")
    @click.option("--seed", type=click.IntRange(0), metavar="N", help="For either of those.  [default: 0]")
    @list_option(
        "--device",
        "devices",
        choices=list(DEVICES),
        default=BASELINE.name,
        metavar="D,D",
        help=f"Any of {', '.join(DEVICES)}.  [default: {BASELINE.name}]",
    )
    @click.option("--tpu-python", type=PATH, metavar="PATH", help="The interpreter that `opdoc tpu-env` makes.")
    @cases_option
    @click.option("--known-faults", type=PATH, multiple=True, metavar="FILE", help="Your list of expected failures.")
    @click.option("-j", "--workers", type=click.IntRange(1), default=Limits().workers, help="[default: one a core]")
    @click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        default=Limits.timeout,
        show_default=True,
        help="Seconds a case.",
    )
    @click.option(
        "--memory", type=click.IntRange(1), default=Limits.memory, show_default=True, help="Megabytes a worker."
    )
    @functools.wraps(command)
    def with_run(
        thorough: bool,
        gradients: bool,
        seed: int | None,
        devices: tuple[str, ...],
        tpu_python: Path | None,
        case_files: tuple[Path, ...],
        known_faults: tuple[Path, ...],
        workers: int,
        timeout: float,
        memory: int,
        **others: Any,
    ) -> Any:
        from opdoc.conformance.plan import Selection
        from opdoc.conformance.runner import Settings

        if seed is not None and not (thorough or gradients):
            raise click.UsageError("--seed is for generated inputs. Add --thorough or --gradients.")
        limits = Limits(timeout, memory, workers)
        settings = Settings(devices, limits=limits, known_faults=known_faults, tpu_python=tpu_python)
        return command(
            settings=settings,
            selection=Selection(case_files, is_thorough=thorough, seed=seed or 0, checks_gradients=gradients),
            **others,
        )

    return with_run
