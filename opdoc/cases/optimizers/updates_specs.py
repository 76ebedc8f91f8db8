"""One step of each optimizer, on generated inputs."""

from collections.abc import Iterator
from types import SimpleNamespace as Inputs
from typing import Any, NamedTuple

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, Dims, Indices, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.optimizers.rounding import Rounded
from opdoc.cases.optimizers.rules import OPTIMIZERS, SUMS_OF_SQUARES, UNSET, rules_of
from opdoc.model import DType


def _setting(low: float, high: float, *others: float) -> OneOf:
    """The range is wider than in training, so that its effect can be seen in half precision."""
    return OneOf(Tensor("", low, high, special="none"), *map(np.array, others))


_SETTINGS = {
    "alpha": _setting(0.5, 1, 0.001),
    "beta": _setting(0.6, 0.9, 0),
    "beta1": _setting(0.6, 0.9, 0),
    "beta1_power": _setting(0.3, 0.6, 0),
    "beta2": _setting(0.6, 0.9, 0.99),
    "beta2_power": _setting(0.3, 0.6, 0.99),
    "epsilon": _setting(0.1, 0.5, 1e-7, 0),
    "global_step": OneOf(*map(np.array, (3, 1, 1000))),
    "l1": _setting(0.1, 0.5, 0),
    "l2": _setting(0.2, 0.6, 0),
    "l2_shrinkage": _setting(0.1, 0.3, 0),
    "logbase": _setting(1, 2),
    "lr": _setting(0.3, 0.8, 0.001),
    "lr_power": _setting(-0.9, -0.6, -0.5, 0),
    "momentum": _setting(0.5, 0.9, 0),
    "rho": _setting(0.6, 0.9),
    "sign_decay": _setting(0.2, 0.4, 1),
}
_RULES = rules_of(*OPTIMIZERS)
_SIGNED_STATE = ("var", "m", "mom", "linear", "gradient_accumulator")
_STATE = {*_SIGNED_STATE, *SUMS_OF_SQUARES, "mg"}
_SIZE = Size(high=20_011)  # Enough for several threads.


def _domain(op: str) -> dict[str, Any]:
    is_sparse = "Sparse" in op
    shape = "rows dims" if is_sparse else "dims"
    state = dict.fromkeys(_SIGNED_STATE, Tensor(shape, -1, 1))
    state |= dict.fromkeys(SUMS_OF_SQUARES, Tensor(shape, low=0, special="in range"))
    if "Momentum" in op:
        state["accum"] = state["m"]
    if "Centered" in op:  # A mean of squares is at least the square of the mean.
        state |= {"mg": Tensor(shape, -1, 1, special="in range"), "ms": Tensor(shape, low=1, special="in range")}
    gradient = Tensor("k dims" if is_sparse else "dims")
    return {
        **_SETTINGS,
        **state,
        "dims": Dims(max_rank=4, size=_SIZE, usual_rank=1),
        "k": _SIZE,
        "rows": lambda k: OneOf(k + 1, k),
        "indices": Indices("k", limit="rows", unique=True),
        "grad": gradient,
        "delta": gradient,
    }


# These cut small weights to zero, and do not say what becomes of a NaN there.
_HAS_THRESHOLD = ("Ftrl", "Proximal", "AdagradDA")


class _Update(NamedTuple):
    """Of one variable."""

    value: Array
    error: Array  # A bound on its rounding error.
    is_open: Array  # Forms of the rule that are otherwise equal differ here, as between an infinity and a NaN.


def _step(op: str, dtype: DType, given: dict[str, Any]) -> Iterator[_Update]:
    rows = given.pop("indices", ...)
    given["grad"] = given.pop("delta", given.get("grad"))
    touched = {name: value[rows] if name in _STATE else value for name, value in given.items()}
    arrays = {name: value for name, value in touched.items() if isinstance(value, np.ndarray)}
    rounded = {name: Rounded(value, limits(dtype)) for name, value in arrays.items()}
    has_threshold = any(word in op for word in _HAS_THRESHOLD)
    is_open = sum(~np.isfinite(value) if has_threshold else np.isinf(value) for value in arrays.values())
    variables = (value for name, value in given.items() if name in _STATE)
    for old, new in zip(variables, _RULES[op](Inputs(**UNSET | touched | rounded)), strict=True):
        update = _Update(old.copy(), np.zeros(old.shape), np.zeros(old.shape, bool))
        update.value[rows], update.error[rows], update.is_open[rows] = new.value, new.error, is_open
        update.is_open[...] |= has_threshold & np.isnan(update.value)
        yield update


def _reference(op: str, dtype: DType, **given: Any) -> tuple[Partial, ...]:
    return tuple(Partial(new.value, new.is_open, np.isinf(new.error)) for new in _step(op, dtype, given))


def _scale(op: str, dtype: DType, **given: Any) -> tuple[Array, ...]:
    """The allowance is some units in the last place already, so half of the bound is plenty."""
    return tuple(new.error / 2 for new in _step(op, dtype, given))


def _invalid(op: str) -> list[dict[str | int, Any]]:
    gradient = "delta" if op.endswith("GradientDescent") and "Sparse" not in op else "grad"
    if "Sparse" not in op:
        return [{gradient: Tensor("")}]
    return [{"indices": lambda k, rows: np.full(k, rows)}, {"indices": lambda k: np.full(k, -1)}]


for op in _RULES:
    spec({op: _reference}, domain=_domain(op), accuracy=Accuracy(_scale), dtypes=is_inexact, invalid=_invalid(op))
