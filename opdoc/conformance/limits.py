"""What a run may use."""

import os
from dataclasses import dataclass, field


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Limits:
    timeout: float = 60  # Seconds for one case.
    memory: int = 4096  # Megabytes resident in one testee.
    workers: int = field(default_factory=_cores)
