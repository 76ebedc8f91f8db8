import shutil
import sys

import click

from opdoc.cli.options import registry_options
from opdoc.registry import Registry


@click.command(epilog="\b\nExamples:\n  opdoc list 'Sparse*'\n  opdoc list --ops 2.15")
@click.argument("patterns", metavar="[GLOB]...", nargs=-1)
@registry_options
def command(registry: Registry, patterns: tuple[str, ...]) -> None:
    """Print the names of ops, one a line when piped."""
    names = list(registry.select(patterns))
    if sys.stdout.isatty():
        import cmd

        cmd.Cmd().columnize(names, shutil.get_terminal_size().columns)
    else:
        click.echo("\n".join(names))
