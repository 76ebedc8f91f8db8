import re
from dataclasses import replace
from pathlib import Path

import click

from opdoc.cli.conforming import conform
from opdoc.cli.options import PATH, cases_option, complete_op, context_options, language_option, list_option
from opdoc.conformance.plan import Selection
from opdoc.conformance.runner import RUNNABLE_LANGUAGES, Settings
from opdoc.conformance.supervisor import Limits
from opdoc.languages.base import Context
from opdoc.model import DType
from opdoc.model.devices import BASELINE, DEVICES

_EXAMPLES = """\b
Examples:
  opdoc conform --json results.json
  opdoc conform 'Conv*' --device cpu,xla --dtypes all
  opdoc conform MatMul --lang csharp,java"""


def _shard(ctx: click.Context, param: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N, such as 2/4.")
    return int(match[1]), int(match[2])


@click.command(epilog=_EXAMPLES)
@click.argument("patterns", metavar="[GLOB]...", nargs=-1, shell_complete=complete_op)
@list_option(
    "--device",
    "devices",
    choices=list(DEVICES),
    default=BASELINE.name,
    metavar="D,D",
    help=f"Any of {', '.join(DEVICES)}.  [default: {BASELINE.name}]",
)
@click.option("--tpu-python", type=PATH, metavar="PATH", help="The interpreter that `opdoc tpu-env` makes.")
@language_option("python", RUNNABLE_LANGUAGES)
@list_option(
    "--dtypes",
    choices=[dtype.name for dtype in DType if dtype is not DType.invalid],
    metavar="all|T,T",
    help="Repeat cases for these dtypes, where the op allows them.",
)
@click.option("--case", "names", multiple=True, metavar="GLOB", help="Run only the cases with this name.")
@cases_option
@click.option("--known-faults", type=PATH, multiple=True, metavar="FILE", help="Your list of expected failures.")
@click.option("--json", "json_file", type=PATH, metavar="FILE", help="Write the results file.")
@click.option("--junit", "junit_file", type=PATH, metavar="FILE", help="Write JUnit XML.")
@click.option("--shard", default="1/1", callback=_shard, metavar="I/N", help="Run the Ith of N parts.")
@click.option("-j", "--workers", type=click.IntRange(1), default=Limits().workers, help="[default: one a core]")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=Limits.timeout,
    show_default=True,
    help="Seconds a case.",
)
@click.option("--memory", type=click.IntRange(1), default=Limits.memory, show_default=True, help="Megabytes a worker.")
@context_options
def command(
    context: Context,
    patterns: tuple[str, ...],
    devices: tuple[str, ...],
    tpu_python: Path | None,
    languages: tuple[str, ...],
    dtypes: tuple[str, ...],
    names: tuple[str, ...],
    case_files: tuple[Path, ...],
    known_faults: tuple[Path, ...],
    json_file: Path | None,
    junit_file: Path | None,
    shard: tuple[int, int],
    workers: int,
    timeout: float,
    memory: int,
) -> None:
    """Execute ops, and check what they give."""
    results = conform(
        replace(context, registry=context.registry.select(patterns)),
        Settings(devices, languages, Limits(timeout, memory, workers), known_faults, tpu_python=tpu_python),
        Selection(case_files, names, dtypes, shard),
        json_file,
        junit_file,
    )
    raise SystemExit(any(row.is_finding for row in results.rows))
