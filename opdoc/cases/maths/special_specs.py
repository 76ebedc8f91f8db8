"""Special functions, on generated inputs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits, table
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Size, Tensor, spec, wide
from opdoc.cases.maths import special_functions
from opdoc.cases.maths.special_functions import scipy
from opdoc.model import DType

# Limits that SciPy does not give.
_AT_INFINITY = {"BesselI0": np.inf, "BesselI1": np.inf, "BesselJ0": 0, "BesselJ1": 0, "BesselY0": 0, "BesselY1": 0}
_WITH_POLES = ("Digamma", "Lgamma")


def _is_pole(x: Array) -> Array:
    return np.asarray((x <= 0) & (x == np.floor(x)))


def _has_lost_its_phase(op: str, x: Array, dtype: DType) -> Array:
    """Where rounding x moves an oscillating function by much of a wave, and the waves are still high enough to see."""
    eps = float(limits(DType.float64 if dtype.bits == 64 else DType.float32).eps)
    if op in special_functions.FRESNEL_INTEGRALS:
        return np.asarray((x**2 * eps > 0.01) & (np.pi * abs(x) * eps < 1))
    return np.asarray(np.isfinite(x) & (abs(x) * eps > 0.01) & op.startswith(("BesselJ", "BesselY")))


def _value(op: str, function: Callable[..., Any]) -> Callable[..., Partial]:
    def reference(x: Array, dtype: DType) -> Partial:
        # SciPy overflows on the way to these, where nothing changes any more.
        value = function(np.clip(x, -1e100, 1e100) if op in special_functions.FRESNEL_INTEGRALS else x)
        if op == "Lgamma":
            return Partial(np.where(abs(x) < 1e-300, -np.log(abs(x)), value), unspecified=np.isneginf(x))
        if op == "Digamma":
            return Partial(value, unspecified=_is_pole(x))
        if op in _AT_INFINITY:
            value = np.where(np.isinf(x), _AT_INFINITY[op] * function(np.sign(x)), value)
        is_outside = (x < 0) & (op in special_functions.OF_POSITIVE_NUMBERS) | (np.isinf(x) & (op == "Spence"))
        return Partial(value, unspecified=is_outside, undefined=_has_lost_its_phase(op, x, dtype))

    return reference


def _functions(table: Mapping[str, Callable[..., Any]], x: Tensor) -> None:
    references = {op: _value(op, function) for op, function in table.items()}
    spec(references, domain={"x": x}, elementwise=True, accuracy="conditioned")


_POSITIVE = special_functions.OF_POSITIVE_NUMBERS
_functions({"Erf": scipy("erf"), "Erfc": scipy("erfc")}, Tensor())
_functions(special_functions.OF_EITHER_SIGN | special_functions.FRESNEL_INTEGRALS, Tensor(low=-10, high=10))
_functions({op: _POSITIVE[op] for op in _POSITIVE if op not in _WITH_POLES}, Tensor(low=0, high=10))
_functions({"Erfinv": special_functions.OF_PROBABILITIES["Erfinv"]}, Tensor(low=-1, high=1, edges=[-1]))
_functions({"Ndtri": special_functions.OF_PROBABILITIES["Ndtri"]}, Tensor(low=0, high=1))
_functions({op: _POSITIVE[op] for op in _WITH_POLES}, Tensor(high=12))

POSITIVE = Tensor("~dims", low=0.05, high=8)
# These go through the exponential of a sum of log-gammas, which is some tens of times larger than the result.
BY_LOGARITHMS = Accuracy("conditioned", factor=16)
SHORT = {"dims": Dims(size=Size(high=5003))}  # Each element costs a long series.


def _shapes_up_to(limit: float, dtype: DType) -> Tensor:
    # XLA puts no bound on the length of its series, and does not come back from a = x = 1e30.
    extremes = wide(table("extremes", Tensor(), dtype))
    return replace(POSITIVE, excluding=tuple(extremes[extremes > limit]))


def _incomplete_gamma(function: Callable[..., Any]) -> Callable[..., Partial]:
    return lambda a, x: Partial(function(a, x), unspecified=(a <= 0) | (x < 0) | np.isinf(a))


spec(
    {op: _incomplete_gamma(function) for op, function in special_functions.INCOMPLETE_GAMMAS.items()},
    domain=SHORT | {"a": lambda dtype: _shapes_up_to(1e7, dtype), "x": POSITIVE},
    elementwise=True,
    accuracy=BY_LOGARITHMS,
)


def _igamma_slope(a: Array, x: Array) -> Partial:
    # The stencil is good to eight digits between these bounds.
    return Partial(special_functions.igamma_slope(a, x), unspecified=(a < 1e-3) | (a > 1e4) | (x < 0))


spec(
    "IgammaGradA",
    domain=SHORT | {"a": lambda dtype: _shapes_up_to(1e4, dtype), "x": POSITIVE},
    reference=_igamma_slope,
    elementwise=True,
    accuracy=replace(BY_LOGARITHMS, at_least=1e-8),
)


def _betainc(a: Array, b: Array, x: Array) -> Partial:
    is_outside = (a <= 0) | (b <= 0) | (x < 0) | (x > 1) | np.isinf(a) | np.isinf(b)
    return Partial(scipy("betainc")(a, b, x), unspecified=is_outside)


# Each input has the shape of the result, or is a scalar.
spec(
    "Betainc",
    domain={
        **SHORT,
        "a": OneOf(Tensor(low=0.05, high=8), Tensor("", low=0.05, high=8)),
        "b": OneOf(Tensor(low=0.05, high=8), Tensor("", low=0.05, high=8)),
        "x": OneOf(Tensor(low=0, high=1), Tensor("", low=0, high=1)),
    },
    reference=_betainc,
    elementwise=True,
    accuracy=BY_LOGARITHMS,
)


def _offsets(dtype: DType) -> Tensor:
    # The series steps up to zero one term at a time, in SciPy too, so that this fraction would take years.
    return Tensor("~dims", low=0.05, high=8, excluding=[0.5 - 1 / float(limits(dtype).eps)])


def _summable(q: Array) -> Array:
    return np.where(q < -1e3, np.nan, q)


def _zeta(x: Array, q: Array) -> Partial:
    is_outside = (x <= 1) | _is_pole(q) | ((q < 0) & (x != np.floor(x))) | np.isinf(x) | (q < -1e3)
    value = np.where(np.isposinf(q) & (x > 1), 0, scipy("zeta")(x, _summable(q)))
    return Partial(value, unspecified=is_outside | (np.isnan(value) & ~np.isnan(x + q)))


def _polygamma(a: Array, x: Array) -> Partial:
    # Past 170, the factorial in SciPy's formula overflows.
    is_outside = (a < 0) | (a != np.floor(a)) | (a > 170) | _is_pole(x) | (x < -1e3)
    return Partial(scipy("polygamma")(a, _summable(x)), unspecified=is_outside)


spec(
    "Zeta",
    domain=SHORT | {"x": Tensor("~dims", low=1, high=8), "q": _offsets},
    reference=_zeta,
    elementwise=True,
    accuracy="conditioned",
)
spec(
    "Polygamma",
    domain=SHORT | {"a": Tensor("~dims", among=range(7)), "x": _offsets},
    reference=_polygamma,
    elementwise=True,
    # Rounding cannot move a whole order, so only x counts towards the conditioning.
    accuracy=Accuracy(lambda a, x: np.nan_to_num(abs(x * _polygamma(a + 1, x).value), posinf=0)),
)
