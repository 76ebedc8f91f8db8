"""What an op's inputs and attrs may be, as data. The generators decide which of those values to try."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from opdoc.cases.kit.arrays import DTypeLike
from opdoc.cases.kit.operands import NotApplicable

# Names of sizes and shapes, and numbers, parted by spaces: "batch m 3". `~name` is a shape that broadcasts to `name`.
Pattern = str | Sequence[int]


@dataclass(frozen=True)
class Tensor:
    """A tensor of data, by default in the dtype of the input that it is for."""

    shape: Pattern = "dims"
    low: float | None = None  # Ordinary values lie between these: by default -4 and 4, or -9 and 9 for integers.
    high: float | None = None
    dtype: DTypeLike | None = None
    # Which special and extreme values the op must cope with here. "in range" keeps to `low` and `high`.
    special: Literal["all", "finite", "in range", "none"] = "all"
    edges: Sequence[float] = ()  # Where the op changes its behaviour. They are tried with their neighbours.
    excluding: Sequence[float] = ()  # Never tried, such as zero in a divisor.
    among: Sequence[Any] = ()  # The ordinary values, if not a range.
    step: float = 0  # Ordinary values are multiples of this, so that arithmetic on them is exact.
    distinct: bool = False  # Ordinary values all differ.


@dataclass(frozen=True)
class Indices:
    """Whole numbers from `low` up to, but not including, `limit`, which may name a size."""

    shape: Pattern
    limit: int | str
    low: int = 0
    unique: bool = False
    ordered: bool = False


@dataclass(frozen=True)
class Size:
    """The length of an axis. Generators try 0, 1, a few and thousands, as far as these bounds allow."""

    low: int = 0
    high: int | None = None


@dataclass(frozen=True)
class Dims:
    """A shape, whose rank the generators vary too."""

    min_rank: int = 0
    max_rank: int = 7
    size: Size = Size()
    usual_rank: int = 2


@dataclass(frozen=True, init=False)
class OneOf:
    """Any of some values, domains or functions. The first is the plainest, towards which a finding is shrunk."""

    options: tuple[Any, ...]

    def __init__(self, *options: Any) -> None:
        object.__setattr__(self, "options", options)


def between(low: int, high: int) -> OneOf:
    """A whole number, with both ends included."""
    if high - low < 8:
        return OneOf(*range(low, high + 1))
    return OneOf(low, low + 1, low + (high - low) // 3, (low + high) // 2, high - 1, high)


def axis(rank: int) -> OneOf:
    """An axis, counted from either end."""
    return OneOf(*range(rank), *range(-rank, 0))


def axes(rank: int) -> OneOf:
    """A list of different axes, perhaps none or all, counted from either end."""
    subsets = (subset for count in (1, 2, 3) for subset in itertools.combinations(range(rank), count))
    forwards = list(dict.fromkeys((*subsets, tuple(range(rank)), ())))
    backwards = [[number - rank for number in reversed(subset)] for subset in forwards[: 2 * rank : 2]]
    return OneOf(*map(list, forwards), *backwards)


def require(condition: object) -> None:
    """Called by a function in a domain, to drop a combination that the op does not take."""
    if not condition:
        raise NotApplicable("the inputs do not fit together")
