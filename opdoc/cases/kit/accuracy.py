"""What a spec's reference may say besides plain values, and how near to it an op must come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

Scale = Literal["copied", "exact", "element", "conditioned", "terms", "largest"]


@dataclass(frozen=True)
class Accuracy:
    """An element may be off by `factor` times its dtype's allowance, relative to a scale that suits the op."""

    # "copied"       None at all: the op only moves data about, so a few inputs for each dtype are enough.
    # "exact"        None at all, once the reference is rounded to the dtype.
    # "element"      The right value itself.
    # "conditioned"  That, and as much as rounding the inputs would change it.
    # "terms"        The reference on the inputs' magnitudes. For sums and products, whose terms may cancel.
    # "largest"      The largest right value in the tensor. For transforms and factorisations.
    # A function takes what the reference can take, and gives the scale of each output.
    scale: Scale | Callable[..., Any] = "element"
    factor: float = 1
    at_least: float = 0  # A relative error allowed in every dtype, for an op that approximates or works in float32.
    steps: int = 0  # How far off an integer may be.

    def __post_init__(self) -> None:
        if not callable(self.scale) and self.scale not in get_args(Scale):
            raise ValueError(f"{self.scale!r} is no accuracy. Choose from {', '.join(get_args(Scale))}")

    @property
    def is_exact(self) -> bool:
        return self.scale in ("copied", "exact")


class Refused(Exception):
    """Raised by a reference: the op must answer these inputs with an error."""


@dataclass(frozen=True)
class Partial:
    """A reference that holds for only some elements."""

    value: Any
    unspecified: Any = False  # Where the documentation is silent. There the devices are compared with each other.
    undefined: Any = False  # Where the documentation allows anything.
