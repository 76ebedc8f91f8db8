from pathlib import Path

import click

from opdoc.cli.options import PATH, context_options, dialect_option, logo_option, output_option, title_option
from opdoc.languages.base import Context

_EXAMPLES = """\b
Examples:
  opdoc site -o out/site --serve
  opdoc site -o out/site --results cpu.json --results xla.json
  opdoc site -o out/site --library my_ops.so --title 'Acme ops' --logo acme.svg"""


@click.command(epilog=_EXAMPLES)
@output_option("DIR", "The site goes here; open DIR/index.html.")
@click.option("--results", type=PATH, multiple=True, metavar="FILE", help="Show what `opdoc conform --json` found.")
@click.option("--cases", type=PATH, multiple=True, metavar="PATH", help="Your own cases, which supply examples.")
@title_option
@logo_option
@click.option("--serve", is_flag=True, help="Then preview the site on 127.0.0.1.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="For --serve.  [default: a free one]"
)
@dialect_option
@context_options
def command(
    context: Context,
    output: Path,
    results: tuple[Path, ...],
    cases: tuple[Path, ...],
    title: str | None,
    logo: Path | None,
    serve: bool,
    port: int,
) -> None:
    """Write the reference site: a page for every op."""
    from opdoc.conformance.results import read_results
    from opdoc.docs import build_site

    build_site(context, output, [read_results(path) for path in results], title=title, logo=logo, cases=cases)
    if serve:
        from opdoc.docs.serve import serve as serve_folder

        serve_folder(output, port)
