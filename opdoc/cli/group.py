"""The subcommands. Each is one module in commands/, which is imported only when it is used."""

import pkgutil
from collections import Counter
from pathlib import Path

import click

from opdoc import __version__
from opdoc.cli import commands
from opdoc.cli.settings import defaults_for, nearest_settings

_EXAMPLES = """\b
Examples:
  opdoc build -o out                       bindings, conformance results and the site
  opdoc show MatMul --lang csharp,java     signatures
  opdoc list 'Sparse*'                     op names
  opdoc conform 'Conv*' --device cpu,xla   execute ops and check their values
  opdoc diff 2.15 2.22                     what changed between two releases
  opdoc check my_model --against 2.15      whether a model means the same there

Exit status: 0 fine, 1 a finding, 2 bad input or a missing tool, 3 an internal error."""

_NUMBERS = (click.types.IntParamType, click.types.FloatParamType)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = pkgutil.resolve_name(f"{commands.__name__}.{cmd_name.replace('-', '_')}:command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name, resilient_parsing=True), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except EOFError as error:  # Click would take it for the user's Ctrl+D.
            raise RuntimeError("data ended early") from error


def _refuse_repeats(ctx: click.Context, arguments: list[str]) -> None:
    """Click would drop all but the last in silence. That is harmless only for a number, such as that of workers."""
    _, _, given = ctx.command.make_parser(ctx).parse_args(list(arguments))
    for option, count in Counter(given).items():
        takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
        if count > 1 and takes_one and not isinstance(option.type, _NUMBERS):
            raise click.UsageError(f"{option.opts[-1]} takes one value, and is given {count} times. Keep one.", ctx)


@click.group(cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="opdoc", message="%(prog)s %(version)s")
@click.option("--settings", metavar="FILE", help="Read [tool.opdoc] here.  [default: the nearest pyproject.toml]")
@click.option("--no-settings", is_flag=True, help="Read no [tool.opdoc].")
@click.pass_context
def cli(ctx: click.Context, settings: str | None, no_settings: bool) -> None:
    """Reference pages, bindings and conformance results for every TensorFlow op."""
    name = ctx.invoked_subcommand
    # `check` is run on models from strangers, in their folders, so it takes nothing but its command line.
    if no_settings or not name or name == "check":
        return
    if (path := Path(settings) if settings else nearest_settings()) and (command := cli.get_command(ctx, name)):
        ctx.default_map = {name: defaults_for(name, command, path, is_required=bool(settings))}


def run(arguments: list[str]) -> int:
    """The exit status. Left to itself, click gives 1 for an interrupt and for some errors."""
    try:
        return cli.main(arguments, "opdoc", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return click.UsageError.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
