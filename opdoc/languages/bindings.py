"""Writing each language's project into its folder."""

from collections.abc import Sequence
from pathlib import Path

from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.output import write_folder
from opdoc.progress import status


def write_bindings(context: Context, languages: Sequence[str], folder: Path) -> None:
    targets = {name: language(name, context) for name in languages}  # Each checks its options, before any writes.
    for name, target in targets.items():
        files = dict(target.project())
        changed = write_folder(folder / name, files)
        status(f"{target.title}: {folder / name} ({changed:,} of {len(files):,} files changed)")
        if notice := target.notice():
            status(notice)
