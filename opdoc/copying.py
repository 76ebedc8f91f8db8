"""Copying large files into a folder that holds the user's own, without losing one of those."""

import filecmp
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.output import explaining, refuse_link, write_file
from opdoc.progress import track

_RECORD = ".opdoc-copied"  # Each copy's size and time, by its name. One that still has them is opdoc's to replace.


def copy_files(files: Sequence[Path], folder: Path) -> list[Path]:
    """Returns the copies. Those of an earlier call that are no longer wanted are removed."""
    copies = {folder / file.name: file for file in files}
    with explaining(folder):
        refuse_link(folder / _RECORD)
        ours = _unchanged_copies(folder)
        due = [copy for copy, file in copies.items() if not (copy.is_file() and filecmp.cmp(copy, file))]
        for copy in due:
            if os.path.lexists(copy) and copy not in ours:
                raise OpdocError(f"{copy} exists and opdoc did not write it. Move it, or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f"{_RECORD}-{os.getpid()}"
        try:
            for stale in ours - copies.keys():
                stale.unlink()
            for copy in track(due, "Copying") if due else ():
                shutil.copy2(copies[copy], partial)
                ours.add(partial.replace(copy))
        finally:
            partial.unlink(missing_ok=True)
            record = {copy.name: _stamp(copy) for copy in sorted(ours) if copy.exists()}
            write_file(folder / _RECORD, json.dumps(record).encode(), lambda earlier: True)
    return list(copies)


def _unchanged_copies(folder: Path) -> set[Path]:
    try:
        record = dict(json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return set()
    return {file for file in folder.iterdir() if record.get(file.name) == _stamp(file)}


def _stamp(file: Path) -> list[int]:
    found = file.lstat()
    return [found.st_size, int(found.st_mtime)]
