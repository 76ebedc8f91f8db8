from pathlib import Path
from typing import TYPE_CHECKING

import click

from opdoc.cli.options import context_options, language_option, logo_option, output_option, title_option
from opdoc.cli.run_options import run_options
from opdoc.languages.base import Context
from opdoc.progress import status

if TYPE_CHECKING:
    from opdoc.conformance.plan import Selection
    from opdoc.conformance.runner import Settings


@click.command(
    epilog="\b\nExamples:\n  opdoc build -o out\n  opdoc build -o out --library my_ops.so --api-defs api_def"
)
@output_option("DIR", "Gets bindings/, conformance.json and site/.")
@language_option()
@run_options
@title_option
@logo_option
@context_options
def command(
    context: Context,
    output: Path,
    languages: tuple[str, ...],
    settings: "Settings",
    selection: "Selection",
    title: str | None,
    logo: Path | None,
) -> None:
    """Write the bindings, execute every op, and build the site that shows the results."""
    from opdoc.cases import cases_by_op
    from opdoc.cli.conforming import conform
    from opdoc.conformance.results import is_results_file
    from opdoc.conformance.runner import Runner
    from opdoc.docs import build_site
    from opdoc.docs.build import check_site
    from opdoc.docs.site import Site
    from opdoc.languages.bindings import write_bindings
    from opdoc.output import check_replaceable, refuse_link

    # What would stop a later step is refused before the first.
    for name in ("bindings", "conformance.json", "site"):
        refuse_link(output / name)
    check_replaceable(output / "conformance.json", is_results_file)
    runner = Runner(context, settings)
    case_files = selection.case_files
    if case_files:
        cases_by_op(context.registry, case_files)
    check_site(Site(context, title=title, logo=logo, cases=case_files), output / "site")

    count = f"{len(context.registry):,} ops"
    status(f"[1/3] Writing bindings for {count}")
    write_bindings(context, languages, output / "bindings")
    status(f"[2/3] Executing them on {', '.join(settings.devices)}")
    results = conform(context, runner, selection, output / "conformance.json")
    status("[3/3] Building the site")
    build_site(context, output / "site", [results], title=title, logo=logo, cases=case_files)

    executed = len({row.op for row in results.rows if row.is_executed})
    findings = sum(row.is_finding for row in results.rows)
    click.echo(
        f"\nMade, for {count}:\n"
        f"  {output / 'bindings'}: projects for {', '.join(languages)}\n"
        f"  {output / 'conformance.json'}: {executed:,} ops executed, {findings:,} cases failed\n"
        f"  {output / 'site'}: a page for each op\n"
        f"Open {output / 'site' / 'index.html'}"
    )
    raise SystemExit(bool(findings))
