import itertools
import sys
from collections.abc import Iterator

import click

from opdoc.cli.options import complete_op, context_options, dialect_option, language_option
from opdoc.languages import language
from opdoc.languages.base import Context, Language
from opdoc.model import Op
from opdoc.text.facts import printable, removal_notice


@click.command(epilog="\b\nExamples:\n  opdoc show MatMul conv2d\n  opdoc show mat_mul --lang java --page")
@click.argument("names", metavar="OP...", nargs=-1, required=True, shell_complete=complete_op)
@language_option()
@click.option("--page", is_flag=True, help="The whole reference page, as text.")
@dialect_option
@context_options
def command(context: Context, names: tuple[str, ...], languages: tuple[str, ...], page: bool) -> None:
    """Print the signatures of ops."""
    ops = [context.registry.find(name) for name in names]
    targets = [language(name, context) for name in languages]
    for op in ops:
        if op.deprecation:
            click.echo(printable(removal_notice(op)), err=True)
    sections = _pages if page else _signatures
    click.echo("\n\n".join(section for op in ops for section in sections(op, targets)))


def _signatures(op: Op, targets: list[Language]) -> Iterator[str]:
    for target in targets:
        heading = click.style(f"{op.name} in {target.title}", bold=True) + "\n" if len(targets) > 1 else ""
        yield heading + _highlighted(target.signature(op), target)


def _pages(op: Op, targets: list[Language]) -> Iterator[str]:
    for title, sharing in itertools.groupby(targets, lambda target: target.page_title(op)):
        yield click.style(title, bold=True)
        yield from (printable(target.page_body(op)) for target in sharing)


def _highlighted(source: str, target: Language) -> str:
    if not sys.stdout.isatty():
        return source
    from pygments import formatters, highlight, lexers

    return str(highlight(source, lexers.get_lexer_by_name(target.lexer), formatters.TerminalFormatter())).rstrip("\n")
