import re
from dataclasses import replace
from pathlib import Path

import click

from opdoc.cli.conforming import conform
from opdoc.cli.options import PATH, complete_op, context_options, language_option, list_option
from opdoc.cli.run_options import run_options
from opdoc.conformance.plan import Selection
from opdoc.conformance.runner import RUNNABLE_LANGUAGES, Runner, Settings
from opdoc.languages.base import Context
from opdoc.model import DType

_EXAMPLES = """\b
Examples:
  opdoc conform --json results.json
  opdoc conform 'Conv*' --device cpu,xla --dtypes all
  opdoc conform Max Erf --thorough --device cpu,xla
  opdoc conform MatMul --lang csharp,java"""


def _shard(ctx: click.Context, param: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N, such as 2/4.")
    return int(match[1]), int(match[2])


@click.command(epilog=_EXAMPLES)
@click.argument("patterns", metavar="[GLOB]...", nargs=-1, shell_complete=complete_op)
@run_options
@language_option("python", RUNNABLE_LANGUAGES)
@list_option(
    "--dtypes",
    choices=[dtype.name for dtype in DType if dtype is not DType.invalid],
    metavar="all|T,T",
    help="Repeat cases for these dtypes, where the op allows them.",
)
@click.option("--case", "names", multiple=True, metavar="GLOB", help="Run only the cases with this name.")
@click.option("--json", "json_file", type=PATH, metavar="FILE", help="Write the results file.")
@click.option("--junit", "junit_file", type=PATH, metavar="FILE", help="Write JUnit XML.")
@click.option("--shard", default="1/1", callback=_shard, metavar="I/N", help="Run the Ith of N parts.")
@context_options
def command(
    context: Context,
    settings: Settings,
    selection: Selection,
    patterns: tuple[str, ...],
    languages: tuple[str, ...],
    dtypes: tuple[str, ...],
    names: tuple[str, ...],
    json_file: Path | None,
    junit_file: Path | None,
    shard: tuple[int, int],
) -> None:
    """Execute ops, and check what they give."""
    context = replace(context, registry=context.registry.select(patterns))
    results = conform(
        context,
        Runner(context, replace(settings, languages=languages)),
        replace(selection, names=names, dtypes=dtypes, shard=shard),
        json_file,
        junit_file,
    )
    raise SystemExit(any(row.is_finding for row in results.rows))
