"""Whole commands, beside the time of `import tensorflow`, and on a registry ten times the size."""

import os
import tempfile
from collections.abc import Iterator

from benchmarks.harness import OPDOC, Row, best_time, import_time, run

IMPORT = "`import tensorflow`"


def _in_new_folder(*arguments: object, has_cache: bool = True) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(*OPDOC, *arguments, cwd=folder, env=os.environ | ({} if has_cache else {"OPDOC_CACHE": folder}))


def _timed(job: str, *arguments: object, limit: float | None, repeats: int = 5, has_cache: bool = True) -> Row:
    seconds = best_time(lambda: _in_new_folder(*arguments, has_cache=has_cache), repeats)
    return Row(job, seconds, IMPORT, import_time(), limit)


def measure() -> Iterator[Row]:
    yield _timed("`opdoc list`", "list", limit=0.1)
    yield _timed("`opdoc show MatMul`, six languages", "show", "MatMul", limit=0.1)
    yield _timed("`opdoc show MatMul`, cold cache", "show", "MatMul", limit=1, has_cache=False)
    yield _timed("`opdoc bindings`, six languages", "bindings", "-o", "out", limit=1, repeats=3)
    yield _timed("`opdoc conform MatMul`", "conform", "MatMul", limit=None, repeats=2)
    yield _timed("`opdoc conform`, all ops", "conform", limit=8, repeats=2)
    yield _timed("`opdoc build`", "build", "-o", "out", limit=None, repeats=1)
