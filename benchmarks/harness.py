"""What the benchmark modules share. Each has `measure()`, which yields rows; `python -m benchmarks` prints them."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

OPDOC = (sys.executable, "-m", "opdoc")


@dataclass(frozen=True)
class Row:
    """One job beside its peer or floor, both measured in this run and in the same unit."""

    job: str
    ours: float
    peer_name: str
    peer: float
    limit: float | None = None  # The largest ours/peer that meets the target, if there is a target.
    unit: str = "s"


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of a few runs, in seconds: noise only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: object, **options) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@cache
def import_time() -> float:
    """The yardstick for commands: the time of `python -c "import tensorflow"`."""
    return best_time(lambda: run(sys.executable, "-c", "import tensorflow"))
