"""Ways of putting special and extreme values among a tensor's ordinary ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from opdoc.cases.generated import values
from opdoc.cases.kit import Array, Tensor, array, wide
from opdoc.model import DType


@dataclass(frozen=True)
class Canvas:
    """One tensor, about to be changed."""

    ordinary: Array  # Flat, and in 64 bits.
    tensor: Tensor
    dtype: DType
    random: np.random.Generator  # Not seeded by the run, so that special values fall in the same places each time.

    def at(self, position: int, value: float) -> Array:
        return np.where(np.arange(self.ordinary.size) == position % self.ordinary.size, value, self.ordinary)

    def scattered(self, choices: object, share: float = 0.15) -> Array:
        pool, count = wide(choices), self.ordinary.size
        if not pool.size:
            return self.ordinary
        is_chosen = self.random.permutation(count) < max(share * count, min(pool.size, count / 2))
        return np.where(is_chosen, np.resize(self.random.permutation(pool), count), self.ordinary)

    def from_table(self, inputs: str, share: float) -> Array:
        return self.scattered(values.table(inputs, self.tensor, self.dtype), share)

    def scaled(self, factor: float) -> Array:
        return self.ordinary * factor

    def limit(self, name: str) -> float:
        return float(getattr(values.limits(self.dtype), name))


@dataclass(frozen=True)
class Fill:
    inputs: str  # Its class.
    change: Callable[[Canvas], Array]
    is_for_floats: bool = True
    is_essential: bool = False  # Tried for every dtype and structure, rather than only the main ones.
    takes_turns: bool = False  # It goes into one tensor at a time, since it would swamp a result.
    is_for_exact_ops: bool = False  # In a sum, the order of the terms would decide the result.

    def apply(self, ordinary: Array, tensor: Tensor, dtype: DType, random: np.random.Generator) -> Array:
        if not ordinary.size or (self.is_for_floats and not values.is_inexact(dtype)):
            return ordinary
        changed = array(self.change(Canvas(wide(ordinary).ravel(), tensor, dtype, random)), dtype)
        changed = changed.reshape(ordinary.shape)
        return np.where(values.permitted(changed, tensor, dtype), changed, ordinary).view(ordinary.dtype)


def _ties(canvas: Canvas) -> Array:
    return canvas.scattered(canvas.ordinary[:2], 1)


def _edges(canvas: Canvas) -> Array:
    table = wide(values.table("special", canvas.tensor, canvas.dtype))
    if values.is_inexact(canvas.dtype):
        table = table[np.isfinite(table) & ((table == 0) | (abs(table) >= canvas.limit("tiny")))]
    return canvas.scattered(table, 0.6)


def _ends(canvas: Canvas) -> Array:
    return canvas.scattered(values.table("extremes", canvas.tensor, canvas.dtype, is_short=True)[:2], 0.5)


def _offset(canvas: Canvas) -> Array:
    """A mean that dwarfs the spread, which a careless variance or softmax loses."""
    return canvas.ordinary + 1 / math.sqrt(canvas.limit("eps"))


def _beside_infinity(canvas: Canvas, sign: int) -> Array:
    """A search that starts from the last finite number cannot tell it from the infinity beyond."""
    beyond = np.full(canvas.ordinary.size, sign * math.inf)
    return replace(canvas, ordinary=beyond).scattered([sign * canvas.limit("max")], 0.3)


def _neighbours(canvas: Canvas) -> Array:
    """They differ only in their last bits, which a detour through a narrower type loses."""
    if canvas.dtype in (DType.string, DType.bool):
        return canvas.ordinary
    steps = canvas.random.integers(8, size=canvas.ordinary.size)
    if values.is_inexact(canvas.dtype):
        return np.asarray(1 + steps * canvas.limit("eps"))
    return np.asarray(int(values.limits(canvas.dtype).max) // 4 + steps)


# For ops that only move data: every value at once.
MIXTURES = tuple(
    Fill(inputs, lambda canvas, inputs=inputs: canvas.from_table(inputs, 0.9), is_for_floats=False)  # type: ignore[misc]
    for inputs in ("special", "extremes")
)
FILLS = (
    Fill("special", lambda canvas: canvas.scattered([math.nan]), is_essential=True, takes_turns=True),
    Fill("special", lambda canvas: canvas.scattered([math.inf]), is_essential=True, takes_turns=True),
    Fill("special", lambda canvas: canvas.scattered([-math.inf]), is_essential=True),
    Fill("special", lambda canvas: canvas.at(0, math.nan)),
    Fill("special", lambda canvas: canvas.at(-1, math.nan)),
    Fill("special", lambda canvas: canvas.scattered([math.inf, -math.inf], 0.4)),
    Fill("special", lambda canvas: canvas.scattered([math.nan], 1)),
    Fill("special", lambda canvas: canvas.scattered([math.inf], 1)),
    Fill("special", lambda canvas: canvas.scattered([-math.inf], 1), is_essential=True),
    Fill("special", lambda canvas: canvas.scattered([0.0, -0.0], 1), is_essential=True),
    Fill("special", lambda canvas: canvas.scaled(canvas.limit("tiny") / 8)),
    Fill("special", _ties, is_for_floats=False, is_essential=True),
    Fill("special", _edges, is_for_floats=False, is_essential=True),
    Fill("extremes", _ends, is_for_floats=False, is_essential=True),
    Fill("extremes", lambda canvas: canvas.from_table("extremes", 0.3), is_for_floats=False, takes_turns=True),
    Fill("extremes", lambda canvas: canvas.scaled(math.sqrt(canvas.limit("max"))), is_essential=True),
    Fill("extremes", lambda canvas: canvas.scaled(math.sqrt(canvas.limit("tiny")) / 64), is_essential=True),
    Fill("extremes", lambda canvas: canvas.scaled(50)),
    Fill("extremes", _offset),
    Fill("extremes", _neighbours, is_for_floats=False),
    Fill("extremes", lambda canvas: _beside_infinity(canvas, 1), is_for_exact_ops=True),
    Fill("extremes", lambda canvas: _beside_infinity(canvas, -1), is_for_exact_ops=True),
)
