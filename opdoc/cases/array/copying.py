"""What the specs of the ops that only move data have in common."""

import functools
import math
from collections.abc import Sequence

from opdoc.cases.kit import require, spec

copying_spec = functools.partial(spec, accuracy="copied", signed_zeros="reference")


def affordable(shape: Sequence[int], most: int = 40_000) -> list[int]:
    """The generators bound only the inputs' sizes, so a spec bounds an output that can be far larger."""
    require(math.prod(shape) <= most)
    return list(shape)


def resized(shape: Sequence[int], axis: int, size: int) -> list[int]:
    return [size if position == axis % len(shape) else old for position, old in enumerate(shape)]
