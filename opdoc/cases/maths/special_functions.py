"""Special functions from SciPy, which is slow to import and so is left until one is called."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide


def scipy(name: str) -> Callable[..., Any]:
    """A function of scipy.special, worked out in 64 bits."""
    return lambda *arguments: getattr(importlib.import_module("scipy.special"), name)(*map(wide, arguments))


OF_EITHER_SIGN = {
    "BesselI0": scipy("i0"),
    "BesselI0e": scipy("i0e"),
    "BesselI1": scipy("i1"),
    "BesselI1e": scipy("i1e"),
    "BesselJ0": scipy("j0"),
    "BesselJ1": scipy("j1"),
    "Dawsn": scipy("dawsn"),
}
OF_POSITIVE_NUMBERS = {
    "BesselK0": scipy("k0"),
    "BesselK0e": scipy("k0e"),
    "BesselK1": scipy("k1"),
    "BesselK1e": scipy("k1e"),
    "BesselY0": scipy("y0"),
    "BesselY1": scipy("y1"),
    "Digamma": scipy("digamma"),
    "Expint": scipy("expi"),
    "Lgamma": scipy("gammaln"),
    "Spence": scipy("spence"),
}
FRESNEL_INTEGRALS: dict[str, Callable[..., Any]] = {
    "FresnelSin": lambda x: scipy("fresnel")(x)[0],
    "FresnelCos": lambda x: scipy("fresnel")(x)[1],
}
OF_PROBABILITIES = {"Erfinv": scipy("erfinv"), "Ndtri": scipy("ndtri")}
INCOMPLETE_GAMMAS = {"Igamma": scipy("gammainc"), "Igammac": scipy("gammaincc")}


def igamma_slope(a: Array, x: Array) -> Array:
    """The derivative with respect to `a`, by a five-point stencil on the logarithm of the smaller tail."""
    a, lower = wide(a), scipy("gammainc")(a, x)
    step = 1e-3 * np.minimum(a, np.sqrt(a))

    def tail(steps: int) -> Array:
        return np.asarray(
            np.where(lower < 0.5, scipy("gammainc")(a + steps * step, x), -scipy("gammaincc")(a + steps * step, x))
        )

    slope = sum(weight * np.log(abs(tail(steps))) for steps, weight in {-2: 1, -1: -8, 1: 8, 2: -1}.items()) / 12 / step
    return np.where(np.isfinite(slope) | np.isnan(lower), tail(0) * slope, 0)
