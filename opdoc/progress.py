"""Progress of long work. It goes to stderr, so that stdout carries only results."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 5


def status(message: str) -> None:
    from tqdm import tqdm  # Importing it takes a good part of a quick command's time.

    tqdm.write(message, file=sys.stderr)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yields `items` under a progress bar; a log file gets a plain line now and then instead."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        return tqdm(items, desc=label, total=total, bar_format="{desc} {bar:24} {n_fmt}/{total_fmt} [{elapsed}]")
    return _logged(items, label, len(items) if isinstance(items, Sized) else total)


def _logged(items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
    shown_at = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done == total or time.monotonic() - shown_at > _SECONDS_BETWEEN_LINES:
            status(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))
            shown_at = time.monotonic()
