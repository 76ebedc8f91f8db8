"""How a tensor's elements are listed in source, whatever the language."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from opdoc.model import TensorValue

T = TypeVar("T")
_MOST_ZEROS_LISTED = 16
_ZEROS = {"0", "0.0", "0j", "False", "b''"}  # Negative zero equals zero, but is spelled otherwise.


def is_written_by_shape(value: TensorValue) -> bool:
    """Whether its dtype and shape say it all: it is empty, or has only zeros and too many to list."""
    is_large = len(value.elements) > _MOST_ZEROS_LISTED
    return not value.elements or (is_large and {*map(repr, value.elements)} <= _ZEROS)


def nested(items: Sequence[T], sizes: Sequence[int], row: Callable[[Sequence[T]], T]) -> Sequence[T]:
    """`items`, which are in row-major order, gathered into rows once for each of `sizes`, the last first."""
    for size in reversed(sizes):
        items = [row(items[start : start + size]) for start in range(0, len(items), size)]
    return items
