"""Special functions, against SciPy."""

from opdoc.cases.kit import Builder, case
from opdoc.cases.maths import special_functions
from opdoc.cases.maths.formulas import Binary, Unary
from opdoc.cases.maths.special_functions import scipy


@case(special_functions.OF_EITHER_SIGN, dtype="float32")
def of_either_sign(g: Builder, reference: Unary) -> None:
    x = g.array([-2.5, 0, 0.75, 3, 9])
    g.expect(g.op(x), reference(x))


@case(special_functions.OF_POSITIVE_NUMBERS, dtype="float32")
def of_positive_numbers(g: Builder, reference: Unary) -> None:
    x = g.array([0.25, 1.5, 3, 9])
    g.expect(g.op(x), reference(x))


@case(special_functions.FRESNEL_INTEGRALS, dtype="float32")
def integral_from_zero(g: Builder, reference: Unary) -> None:
    x = g.sample(4)
    g.expect(g.op(x), reference(x))


@case(special_functions.OF_PROBABILITIES, dtype="float32")
def of_probabilities(g: Builder, reference: Unary) -> None:
    x = g.sample(4, low=0.05, high=0.95)
    g.expect(g.op(x), reference(x))


@case(special_functions.INCOMPLETE_GAMMAS, {"IgammaGradA": special_functions.igamma_slope}, dtype="float32")
def of_positive_pairs(g: Builder, reference: Binary) -> None:
    a, x = g.sample(4, low=0.5), g.sample(4, low=0.25)
    g.expect(g.op(a, x), reference(a, x))


@case("Betainc", dtype="float32")
def regularized_integral(g: Builder) -> None:
    a, b, x = g.sample(3, low=0.5), g.sample(3, low=0.5), g.sample(3, low=0.1, high=0.9)
    g.expect(g.Betainc(a, b, x), scipy("betainc")(a, b, x))


@case("Polygamma", dtype="float32")
def first_three_orders(g: Builder) -> None:
    order, x = g.array([0, 1, 2]), g.sample(3, low=0.5)
    g.expect(g.Polygamma(order, x), scipy("polygamma")(order, x))


@case("Zeta", dtype="float32")
def hurwitz(g: Builder) -> None:
    x, q = g.sample(3, low=1.5), g.sample(3, low=0.5)
    g.expect(g.Zeta(x, q), scipy("zeta")(x, q))
