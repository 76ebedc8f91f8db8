from pathlib import Path

import click

from opdoc.cli.options import context_options, dialect_option, language_option, output_option
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.bindings import write_bindings


@click.command(epilog="\b\nExamples:\n  opdoc bindings -o bindings\n  opdoc bindings --lang java --only 'Conv*' -o out")
@output_option("DIR", "Each project goes in DIR/<language>.")
@language_option()
@dialect_option
@context_options
def command(context: Context, languages: tuple[str, ...], output: Path) -> None:
    """Write a buildable project for each language."""
    if context.dialect == "emgu":
        raise OpdocError(
            "the emgu dialect has methods that cannot be called. It is for `show` and `site`; drop it here."
        )
    write_bindings(context, languages, output)
