"""Rendering on every core."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_CHUNK = 32
_MOST_WORKERS = 3  # Each takes about 100 MB, and the whole build keeps under 500.
_work: Callable[[str], Any]


@contextlib.contextmanager
def map_in_workers(work: Callable[[str], T], names: Sequence[str]) -> Iterator[Iterable[T]]:
    """The result of `work` for each name, in order. Workers start at once, so the caller can do something else."""
    # Workers must inherit what is loaded, and only on Linux is a fork safe.
    workers = (
        min(len(os.sched_getaffinity(0)), len(names) // (2 * _CHUNK), _MOST_WORKERS) if sys.platform == "linux" else 1
    )
    if workers < 2:
        yield map(work, names)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        yield pool.map(_do_work, names, chunksize=_CHUNK)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[str], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # A collection would touch, and so copy, every inherited page.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _do_work(name: str) -> Any:
    return _work(name)
