"""Special functions, against SciPy."""

import importlib
from collections.abc import Callable
from typing import Any

from opdoc.cases.kit import Array, Builder, case, wide


def _scipy(name: str, *arguments: Any) -> Any:
    """Calls a function of scipy.special, which is slow to import and so is left until a case needs it."""
    return getattr(importlib.import_module("scipy.special"), name)(*map(wide, arguments))


@case(
    {
        "BesselI0": "i0",
        "BesselI0e": "i0e",
        "BesselI1": "i1",
        "BesselI1e": "i1e",
        "BesselJ0": "j0",
        "BesselJ1": "j1",
        "Dawsn": "dawsn",
    },
    dtype="float32",
)
def of_either_sign(g: Builder, name: str) -> None:
    x = g.array([-2.5, 0, 0.75, 3, 9])
    g.expect(g.op(x), _scipy(name, x))


@case(
    {
        "BesselK0": "k0",
        "BesselK0e": "k0e",
        "BesselK1": "k1",
        "BesselK1e": "k1e",
        "BesselY0": "y0",
        "BesselY1": "y1",
        "Digamma": "digamma",
        "Expint": "expi",
        "Lgamma": "gammaln",
        "Spence": "spence",
    },
    dtype="float32",
)
def of_positive_numbers(g: Builder, name: str) -> None:
    x = g.array([0.25, 1.5, 3, 9])
    g.expect(g.op(x), _scipy(name, x))


@case({"FresnelSin": 0, "FresnelCos": 1}, dtype="float32")
def integral_from_zero(g: Builder, which: int) -> None:
    x = g.sample(4)
    g.expect(g.op(x), _scipy("fresnel", x)[which])


@case({"Erfinv": "erfinv", "Ndtri": "ndtri"}, dtype="float32")
def of_probabilities(g: Builder, name: str) -> None:
    x = g.sample(4, low=0.05, high=0.95)
    g.expect(g.op(x), _scipy(name, x))


def _igamma_slope(a: Array, x: Array, step: float = 1e-3) -> Any:
    """The derivative with respect to `a`, by a five-point stencil."""
    weights = {-2: 1, -1: -8, 1: 8, 2: -1}
    return sum(weight * _scipy("gammainc", wide(a) + n * step, x) for n, weight in weights.items()) / (12 * step)


@case(
    {
        "Igamma": lambda a, x: _scipy("gammainc", a, x),
        "IgammaGradA": _igamma_slope,
        "Igammac": lambda a, x: _scipy("gammaincc", a, x),
    },
    dtype="float32",
)
def of_positive_pairs(g: Builder, reference: Callable[[Array, Array], Array]) -> None:
    a, x = g.sample(4, low=0.5), g.sample(4, low=0.25)
    g.expect(g.op(a, x), reference(a, x))


@case("Betainc", dtype="float32")
def regularized_integral(g: Builder) -> None:
    a, b, x = g.sample(3, low=0.5), g.sample(3, low=0.5), g.sample(3, low=0.1, high=0.9)
    g.expect(g.Betainc(a, b, x), _scipy("betainc", a, b, x))


@case("Polygamma", dtype="float32")
def first_three_orders(g: Builder) -> None:
    order, x = g.array([0, 1, 2]), g.sample(3, low=0.5)
    g.expect(g.Polygamma(order, x), _scipy("polygamma", order, x))


@case("Zeta", dtype="float32")
def hurwitz(g: Builder) -> None:
    x, q = g.sample(3, low=1.5), g.sample(3, low=0.5)
    g.expect(g.Zeta(x, q), _scipy("zeta", x, q))
