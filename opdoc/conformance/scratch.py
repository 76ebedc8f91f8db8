"""The folder that a testee process works in, where cases may write files."""

import contextlib
import shutil
from pathlib import Path

SCRATCH_VARIABLE = "OPDOC_SCRATCH"  # The environment variable that names it.


def empty_folder(folder: Path) -> bool:
    """Whether it is now empty. Windows does not remove a file that is open."""
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            with contextlib.suppress(OSError):
                entry.unlink()
    return not any(folder.iterdir())
