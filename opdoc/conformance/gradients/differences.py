"""Derivatives along a direction, by differences of the op's own results."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opdoc.cases.kit import Array, array, wide

Feeds = Mapping[str, Array]
# The outputs for each set of feeds, or None where the op refuses them.
Evaluate = Callable[[Sequence[Feeds]], Sequence[Sequence[Array] | None]]


@dataclass(frozen=True)
class Precision:
    step: float
    tolerance: float  # Relative.
    rounding: float  # Of one result.


# By the order of the derivative, and by whether every tensor has 64 bits.
PRECISIONS = {
    (1, True): Precision(2.0**-19, 1e-5, 1e-15),
    (1, False): Precision(2.0**-8, 5e-3, 2e-7),
    (2, True): Precision(2.0**-13, 1e-4, 1e-15),
    (2, False): Precision(2.0**-5, 5e-2, 2e-7),
}


@dataclass(frozen=True)
class Slope:
    """Of the weighted sum of the outputs, as one input moves along `direction`."""

    direction: Array
    value: float
    error: float  # How far off the differences themselves may be.
    tolerance: float

    def along(self, gradient: Array) -> float:
        return weighted_sum([gradient], [self.direction])

    def admits(self, gradient: Array) -> bool:
        size = float(np.linalg.norm((wide(gradient) * self.direction).ravel()))
        return abs(self.along(gradient) - self.value) <= self.error + self.tolerance * (abs(self.value) + size) < np.inf


def weighted_sum(values: Sequence[Array], weights: Sequence[Array]) -> float:
    return float(sum(np.vdot(wide(weight), wide(value)).real for value, weight in zip(values, weights, strict=True)))


@np.errstate(all="ignore")
def slopes(
    evaluate: Evaluate, feeds: Feeds, weights: Sequence[Array], directions: Feeds, precision: Precision, first: Feeds
) -> dict[str, Slope]:
    """For each input that has a direction, unless the op has a kink, a jump or an edge there.

    If `first` has directions too, these are slopes of the slope along those.
    """
    step = precision.step
    sides = (1, -1) if first else (0,)
    moves = list(itertools.product(directions, (2, 1, 0, -1, -2), sides))

    def moved(name: str, steps: int, side: int) -> Feeds:
        shifts = {key: side * first.get(key, 0) + (steps * directions[key] if key == name else 0) for key in directions}
        return {**feeds, **{key: array(wide(feeds[key]) + step * shifts[key], feeds[key].dtype) for key in shifts}}

    outputs = dict(zip(moves, evaluate([moved(*move) for move in moves]), strict=True))
    found = {}
    for name, direction in directions.items():
        own = {(steps, side): values for (key, steps, side), values in outputs.items() if key == name and values}
        shapes = [weight.shape for weight in weights]
        if sum([value.shape for value in values] == shapes for values in own.values()) < 5 * len(sides):
            continue
        scale = 1 / step if first else 1
        sums = {move: weighted_sum(values, weights) for move, values in own.items()}
        at = {steps: sum((side or 2) * sums[steps, side] for side in sides) * scale / 2 for steps in range(-2, 3)}
        terms = np.concatenate(
            [(wide(value) * weight).ravel() for value, weight in zip(own[0, sides[0]], weights, strict=True)]
        )
        noise = 8 * precision.rounding * float(np.linalg.norm(terms)) * scale / step
        near, far = (at[1] - at[-1]) / (2 * step), (at[2] - at[-2]) / (4 * step)
        # A smooth curve bends four times as much over twice the distance. A kink bends only twice as much.
        kink = abs(4 * (at[1] - 2 * at[0] + at[-1]) - (at[2] - 2 * at[0] + at[-2])) / (2 * step)
        doubt = 2 * (abs(near - far) + kink)
        if doubt <= 16 * noise + precision.tolerance * abs(near) < np.inf:
            found[name] = Slope(direction, near, noise + doubt, precision.tolerance)
    return found
