"""Options that several commands share. Each decorator hands the command one ready object."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from opdoc.languages import LANGUAGES
from opdoc.registry import Registry, Source, installed_registry, load_registry

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


class CommaList(click.types.StringParamType):
    """`a,b` as a tuple, in the order of `choices`."""

    name = "list"

    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = choices

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        given = [item.strip().lower() for item in (value.split(",") if isinstance(value, str) else value)]
        for item in given:
            if item not in (*self.choices, "all"):
                self.fail(f"{item!r} is unknown. Choose from {', '.join(self.choices)}.", param, ctx)
        return tuple(choice for choice in self.choices if choice in given or "all" in given)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        done, comma, last = incomplete.rpartition(",")
        return [CompletionItem(done + comma + choice) for choice in self.choices if choice.startswith(last)]


def complete_op(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in installed_registry() if name.startswith(incomplete)]


def list_option(*names: str, choices: Sequence[str], default: str = "", **details: Any) -> Callable[[Command], Command]:
    """An option that takes `a,b`, and can be repeated to the same effect. The command gets a tuple."""

    def joined(ctx: click.Context, param: click.Parameter, lists: Sequence[Sequence[str]]) -> tuple[str, ...]:
        return tuple(choice for choice in choices if any(choice in given for given in lists))

    defaults = [default] if default else []
    return click.option(*names, type=CommaList(choices), multiple=True, default=defaults, callback=joined, **details)


def language_option(default: str = "all", choices: Sequence[str] = LANGUAGES) -> Callable[[Command], Command]:
    text = f"Any of {', '.join(choices)}.  [default: {default}]"
    return list_option("--lang", "languages", choices=choices, default=default, metavar="L,L", help=text)


def output_option(metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option("-o", "--output", type=PATH, required=True, metavar=metavar, help=text)


dialect_option = click.option(
    "--dialect",
    type=click.Choice(["opdoc", "emgu"]),
    default="opdoc",
    help="emgu gives .NET signatures as Emgu TF publishes them, some of which cannot be called.",
)
cases_option = click.option(
    "--cases", "case_files", type=PATH, multiple=True, metavar="PATH", help="A file or folder of your cases."
)
title_option = click.option("--title", metavar="TEXT", help="The site's name.")
logo_option = click.option("--logo", type=PATH, metavar="FILE", help="An image for the site's header and tab.")


def registry_options(command: Command) -> Command:
    """Passes `registry`."""

    @click.option("--ops", metavar="FILE|VERSION", help="An OpList or a release, instead of the installed TensorFlow.")
    @click.option("--library", type=PATH, multiple=True, metavar="LIB.so", help="Work on this library's custom ops.")
    @click.option("--api-defs", type=PATH, multiple=True, metavar="DIR", help="ApiDef files with prose; the last wins.")
    @click.option("--only", multiple=True, metavar="GLOB", help="Keep only these ops.")
    @click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these ops out.")
    @functools.wraps(command)
    def with_registry(
        ops: str | None,
        library: tuple[Path, ...],
        api_defs: tuple[Path, ...],
        only: tuple[str, ...],
        exclude: tuple[str, ...],
        **others: Any,
    ) -> Any:
        return command(registry=load_registry(Source(ops, library, api_defs, only, exclude)), **others)

    return with_registry


def context_options(command: Command) -> Command:
    """Passes `context`, which takes in --dialect too if the command has that option."""

    @registry_options
    @click.option("--templates", type=PATH, metavar="DIR", help="Templates that replace opdoc's own.")
    @click.option("--namespace", metavar="NAME", help="The .NET namespace.  [default: OpDoc.TensorFlow]")
    @click.option("--package", metavar="NAME", help="The Java package.  [default: org.tensorflow]")
    @functools.wraps(command)
    def with_context(
        registry: Registry,
        templates: Path | None,
        namespace: str | None,
        package: str | None,
        dialect: str = "opdoc",
        **others: Any,
    ) -> Any:
        from opdoc.languages.base import Context
        from opdoc.languages.templates import Templates

        return command(context=Context(registry, Templates(templates), dialect, namespace, package), **others)

    return with_context
