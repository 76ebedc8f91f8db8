import contextlib
import ctypes
import sys
from pathlib import Path

import click

from opdoc.cli.options import PATH
from opdoc.copying import copy_files
from opdoc.errors import OpdocError
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.native_files import LIBRARY_NAMES, library_in, needed_files

_EXAMPLES = """\b
Examples:
  export TENSORFLOW_LIBRARY="$(opdoc library-path)"
  $env:TENSORFLOW_LIBRARY = opdoc library-path
  opdoc library-path --copy-to publish"""


@click.command(epilog=_EXAMPLES)
@click.option("--copy-to", type=PATH, metavar="DIR", help="Copy it there, with all that it needs, to ship a program.")
@click.option("--all", "lists_all", is_flag=True, help="Print the files that it needs too.")
@click.option("--from", "source", type=PATH, metavar="DIR", help="Take the libtensorflow there, not the wheel's.")
def command(copy_to: Path | None, lists_all: bool, source: Path | None) -> None:
    """Print the native library that .NET and Java programs load."""
    library = _library_at(source.absolute()) if source else installed_tensorflow().library
    files = needed_files(library) if copy_to or lists_all else [library]
    if copy_to:
        files = copy_files(files, copy_to.absolute())
    _print_for_shell("".join(f"{file}\n" for file in (files if lists_all else files[:1])))


def _library_at(source: Path) -> Path:
    library = source if source.name in LIBRARY_NAMES and source.is_file() else library_in(source)
    if library is None:
        raise OpdocError(f"{source}: give a folder or prefix that has one of {', '.join(LIBRARY_NAMES)}.")
    return library


def _print_for_shell(text: str) -> None:
    """PowerShell and MSBuild read what a program prints in the console's code page, which is seldom UTF-8."""
    printed: str | bytes = text
    if sys.platform == "win32" and not sys.stdout.isatty():
        with contextlib.suppress(LookupError, UnicodeError):  # There is no console, or its page lacks a letter.
            printed = text.encode(f"cp{ctypes.windll.kernel32.GetConsoleOutputCP()}")
    click.echo(printed, nl=False)
