"""The `opdoc` command. Each module in commands/ is one subcommand, and is imported only when it is used."""

import os
import pkgutil
import sys
from pathlib import Path

import click

from opdoc import __version__
from opdoc.cli import commands
from opdoc.cli.settings import defaults_for, nearest_settings, read_settings
from opdoc.errors import OpdocError

_EXAMPLES = """\b
Examples:
  opdoc build -o out                       bindings, conformance results and the site
  opdoc show MatMul --lang csharp,java     signatures
  opdoc list 'Sparse*'                     op names
  opdoc conform 'Conv*' --device cpu,xla   execute ops and check their values
  opdoc diff 2.15 2.22                     what changed between two releases
  opdoc check my_model --against 2.15      whether a model means the same there

Exit status: 0 fine, 1 a finding, 2 bad input or a missing tool."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = pkgutil.resolve_name(f"{commands.__name__}.{cmd_name.replace('-', '_')}:command")
        return command


@click.group(cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="opdoc", message="%(prog)s %(version)s")
@click.option("--settings", metavar="FILE", help="Read [tool.opdoc] here.  [default: the nearest pyproject.toml]")
@click.option("--no-settings", is_flag=True, help="Read no [tool.opdoc].")
@click.pass_context
def cli(ctx: click.Context, settings: str | None, no_settings: bool) -> None:
    """Reference pages, bindings and conformance results for every TensorFlow op."""
    path = None if no_settings else Path(settings) if settings else nearest_settings()
    if path and (name := ctx.invoked_subcommand) and (command := cli.get_command(ctx, name)):
        ctx.default_map = {name: defaults_for(name, command, read_settings(path, is_required=bool(settings)))}


def main() -> None:
    # The same bytes in every locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    try:
        cli(prog_name="opdoc")
    except OpdocError as error:
        click.echo(f"opdoc: {error}", err=True)
        sys.exit(2)
    except OSError as error:  # Such as a full disk under stdout or the temporary folder. Status 1 would mean a finding.
        place = error.filename or "input or output failed"
        click.echo(f"opdoc: {place}: {error.strerror or error}. Fix that, and run the command again.", err=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python's last flush fails again.
        sys.exit(2)
