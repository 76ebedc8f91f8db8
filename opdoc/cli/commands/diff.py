import json
import sys
from pathlib import Path

import click

from opdoc.cli.options import language_option
from opdoc.errors import OpdocError
from opdoc.registry import Registry
from opdoc.registry.libraries import is_library, library_registry
from opdoc.registry.sources import named_registry, title_of
from opdoc.text.facts import printable
from opdoc.versions import compare
from opdoc.versions.callers import broken_callers
from opdoc.versions.diff_report import broken_graphs, diff_json, diff_lines

_EXAMPLES = """\b
Examples:
  opdoc diff 2.15 2.22
  opdoc diff 2.15 installed --only 'TopK*' --json
  opdoc diff my_ops-1.0.pbtxt my_ops.so --fail-on graphs"""


@click.command(epilog=_EXAMPLES)
@click.argument("old")
@click.argument("new")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@language_option()
@click.option("--only", multiple=True, metavar="GLOB", help="Compare only these ops.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these ops out.")
@click.option(
    "--fail-on",
    type=click.Choice(["graphs", "callers"]),
    multiple=True,
    help="Exit with status 1 if a change breaks stored graphs, or callers.",
)
def command(
    old: str,
    new: str,
    as_json: bool,
    languages: tuple[str, ...],
    only: tuple[str, ...],
    exclude: tuple[str, ...],
    fail_on: tuple[str, ...],
) -> None:
    """Show what changed between two registries, and what that breaks.

    OLD and NEW are each a release such as 2.15, an OpList, a custom-op library, or `installed`.
    """
    before, after = _load(old), _load(new)
    for pattern in only:
        if not before.matching(pattern) and not after.matching(pattern):
            raise OpdocError(f"no op on either side matches {pattern!r}. `opdoc list` shows the names.")
    diff = compare(before.narrowed(only, exclude), after.narrowed(only, exclude))
    breaks = broken_callers(diff, languages)
    if as_json:
        click.echo(json.dumps(diff_json(diff, breaks), indent=1))
    else:
        click.echo("\n".join(map(printable, diff_lines(diff, breaks, title_of(old, before), title_of(new, after)))))
    if ("graphs" in fail_on and broken_graphs(diff)) or ("callers" in fail_on and breaks):
        sys.exit(1)


def _load(name: str) -> Registry:
    return library_registry([Path(name)]) if is_library(Path(name)) else named_registry(name)
