"""A conformance run as the command line shows it, for `conform` and `build`."""

import gc
import shlex
import signal
from collections.abc import Iterator
from pathlib import Path

import click

from opdoc import memory
from opdoc.cli import INTERRUPTED
from opdoc.conformance.plan import Selection, no_such_case, plan
from opdoc.conformance.reports import (
    describe_finding,
    describe_mishap,
    is_junit_file,
    mishaps_line,
    summary,
    write_junit,
)
from opdoc.conformance.results import Result, Results, is_results_file, write_results
from opdoc.conformance.runner import Runner, Settings
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.model.devices import DEVICES
from opdoc.output import check_replaceable
from opdoc.progress import status


def conform(
    context: Context, runner: Runner, selection: Selection, json_file: Path | None, junit_file: Path | None = None
) -> Results:
    """Runs the cases, prints findings and a summary, and writes the files: also when the run is cut short."""
    if json_file and junit_file and json_file.resolve() == junit_file.resolve():
        raise OpdocError(f"--json and --junit both name {json_file}. Give each its own file.")
    for path, is_ours in ((json_file, is_results_file), (junit_file, is_junit_file)):
        if path:
            check_replaceable(path, is_ours)
    settings = runner.settings
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # A run makes many objects that last, and few cycles.
    rows: list[Result] = []
    is_complete = False
    try:
        with runner:
            for row in runner.run(plan(context.registry, selection)):
                # Under the user's own limit, running out says nothing about the op.
                if row.is_finding and memory.memory_limit() and memory.tells_of_no_memory(row.reason):
                    raise OpdocError(f"out of memory while running {row.op}. {memory.REMEDY}")
                rows.append(row)
                if row.is_finding or row.on_guess:
                    describe = describe_finding if row.is_finding else describe_mishap
                    status(describe(row, shlex.join(_rerun(row, context, settings, selection))))
        if selection.names and not rows and selection.shard == Selection.shard:
            raise no_such_case(selection)
        is_complete = True
    except KeyboardInterrupt:
        status(f"Interrupted. The {len(rows):,} results so far are kept.")
        raise SystemExit(INTERRUPTED) from None
    finally:
        # Stable, so that each op's cases stay in their written order.
        rows.sort(key=lambda row: (row.op, row.device, row.language))
        results = Results(runner.tensorflow, rows, runner.tpu_tensorflow, not is_complete, selection.seed)
        if rows or is_complete:
            if json_file:
                write_results(results, json_file)
            if junit_file:
                write_junit(rows, junit_file)
            click.echo(summary(rows))
            if mishaps := mishaps_line(rows):
                click.echo(f"\n{mishaps}")
            for name in (name for name in settings.devices if DEVICES[name].only_lowers):
                click.echo(
                    f"\n{name} used no TPU: tensorflow-tpu {runner.tpu_tensorflow} lowered each case, and"
                    f" TensorFlow {runner.tensorflow} ran the result on the CPU."
                )
    return results


def _rerun(row: Result, context: Context, settings: Settings, selection: Selection) -> Iterator[str]:
    yield from ("opdoc", "conform", row.op, *["--case", row.case] * bool(row.case))
    yield from ("--device", row.device, "--lang", row.language)
    if row.inputs or row.gradient:
        yield from ("--gradients" if row.gradient else "--thorough", "--seed", str(selection.seed))
    paths = {
        "--library": context.registry.libraries,
        "--templates": [context.templates.overrides] if context.templates.overrides else [],
        "--tpu-python": [settings.tpu_python] if settings.tpu_python and DEVICES[row.device].uses_tpu_build else [],
        "--cases": selection.case_files,
        "--known-faults": settings.known_faults,
    }
    yield from (word for option, values in paths.items() for value in values for word in (option, str(value)))
