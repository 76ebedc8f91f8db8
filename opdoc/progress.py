"""Progress of long work. It goes to stderr, so that stdout carries only results."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def status(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yields `items` under a progress bar, which a log file gets only now and then."""
    interval = 0.1 if sys.stderr.isatty() else 10
    layout = "{desc} {bar:24} {n_fmt}/{total_fmt} [{elapsed}]"
    return tqdm(items, desc=label, total=total, mininterval=interval, bar_format=layout)
