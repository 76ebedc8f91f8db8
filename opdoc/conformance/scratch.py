"""The folder that a testee process works in, where cases may write files."""

import shutil
from pathlib import Path

SCRATCH_VARIABLE = "OPDOC_SCRATCH"  # The environment variable that names it.


def empty_folder(folder: Path) -> None:
    for entry in folder.iterdir():
        (shutil.rmtree if entry.is_dir() and not entry.is_symlink() else Path.unlink)(entry)
