"""Telling a shortage of memory from a fault in what was running."""

import contextlib
import gc
import re
import sys
from collections.abc import Iterator

REMEDY = "Free some, or raise the limit (`ulimit -v`)."

_SIGNS = (
    r"(?i)MemoryError|bad_alloc|out of memory|cannot allocate memory|OOM when allocating|failed to map segment"
    r"|pthread_create\(\) failed|can't start new thread"
)


def memory_limit() -> int | None:
    """The bytes of address space that this process, and each that it starts, may use."""
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def tells_of_no_memory(message: str) -> bool:
    return bool(re.search(_SIGNS, message))


@contextlib.contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work that makes many objects and few cycles."""
    before = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
