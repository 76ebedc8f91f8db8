"""Writing each language's project into its folder."""

from collections.abc import Sequence
from pathlib import Path

from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.output import check_folder, refuse_link, write_folder
from opdoc.progress import status


def write_bindings(context: Context, languages: Sequence[str], folder: Path) -> None:
    """Nothing is written until every project is rendered, and known to fit in its folder."""
    projects = {}
    for target in [language(name, context) for name in languages]:
        refuse_link(folder / target.name)
        projects[target] = dict(target.project())
        check_folder(folder / target.name, projects[target])
    for target, files in projects.items():
        changed = write_folder(folder / target.name, files)
        status(f"{target.title}: {folder / target.name} ({changed:,} of {len(files):,} files changed)")
        if notice := target.notice():
            status(notice)
