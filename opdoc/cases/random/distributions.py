"""Distributions with parameters, shuffles, random rounding and quasi-random points."""

import functools
import math

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.random._shared import fisher_yates, gamma_cdf, gamma_gradient, sobol_points
from opdoc.cases.references.distributions import DRAWS, draw, follows, has_chances, is_truncated_normal, seeding


@case("RandomGamma", dtype="float32")
@case("StatelessRandomGammaV2", "StatelessRandomGammaV3", dtype="float32", sweep="dtype", varies="device")
def two_shapes_at_once(g: Builder) -> None:
    alphas = [0.5, 3]  # The kernel takes another path below 1.
    found = draw(g, shape=[DRAWS] if g.op_name == "RandomGamma" else [DRAWS, 2], alpha=g.array(alphas))
    g.check(
        "each column is gamma with its alpha",
        lambda x: [follows(x[:, n], functools.partial(gamma_cdf, alpha)) for n, alpha in enumerate(alphas)],
        found,
    )


@case("RandomGammaGrad", dtype="float32")
def moves_with_its_quantile(g: Builder) -> None:
    alpha, sample = np.array([0.5, 2, 3.5]), np.array([0.75, 1.25, 5])
    g.expect(g.op(g.array(alpha), g.array(sample)), gamma_gradient(alpha, sample))


@case("RandomPoissonV2", "StatelessRandomPoisson", dtype="int64", sweep="dtype")
def two_rates_at_once(g: Builder) -> None:
    rates = g.array([2, 15], "float32")  # The kernel takes another path from 10.
    arguments = (
        {"shape": [DRAWS], "rate": rates} if g.op_name == "RandomPoissonV2" else {"shape": [DRAWS, 2], "lam": rates}
    )
    weights = [[float(rate) ** k / math.factorial(k) for k in range(60)] for rate in rates]
    found = draw(g, **arguments, dtype=g.type)
    g.check("each column is Poisson with its rate", lambda x: list(map(has_chances, x.T, weights)), found)


@case("StatefulRandomBinomial", "StatelessRandomBinomial", dtype="int64", sweep="dtype")
def successes_in_few_and_many_trials(g: Builder) -> None:
    counts, chances = [5, 60], [0.25, 0.625]
    weights = [
        [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        for n, p in zip(counts, chances, strict=True)
    ]
    found = draw(
        g, shape=[DRAWS, 2], counts=g.array(counts, "float32"), probs=g.array(chances, "float32"), dtype=g.type
    )
    g.check("each column is binomial with its parameters", lambda x: list(map(has_chances, x.T, weights)), found)


@case("StatefulRandomBinomial", dtype="int32", sweep="S")
def of_certain_trials(g: Builder) -> None:
    g.expect(draw(g, shape=g.constant([2], g.type), counts=[5.0, 3.0], probs=[1.0, 0.0]), [5, 0])


@case(
    {"ParameterizedTruncatedNormal": "stdevs", "StatelessParameterizedTruncatedNormal": "stddevs"},
    dtype="float32",
    sweep="dtype",
    varies="device",
)
def cut_off_unevenly(g: Builder, deviations: str) -> None:
    parameters = {"means": 1, deviations: 2, "minvals": 0, "maxvals": 5}
    found = draw(g, shape=[1, DRAWS], **{name: g.array(value) for name, value in parameters.items()})
    g.check("the draws are normal between the bounds", lambda x: is_truncated_normal((wide(x) - 1) / 2, -0.5, 2), found)


@case("Multinomial", "StatelessMultinomial", dtype="float32", varies="device")
def classes_by_their_logits(g: Builder) -> None:
    logits = g.array([[1, 3, 2], [2, 0, 1]])
    found = draw(g, logits=logits, num_samples=DRAWS)
    g.check(
        "each row follows the softmax of its logits", lambda x: list(map(has_chances, x, np.exp(wide(logits)))), found
    )


@case("Multinomial", "StatelessMultinomial")
def only_one_class_is_possible(g: Builder) -> None:
    logits = g.array([[-np.inf, 0, -np.inf], [-np.inf, -np.inf, 5]])
    g.expect(draw(g, logits=logits, num_samples=3, output_dtype="int32"), [[1, 1, 1], [2, 2, 2]])


def is_shuffle_of(found: Array, original: Array) -> bool:
    after, before = (list(map(repr, wide(values).tolist())) for values in (found, original))
    return after != before and sorted(after) == sorted(before)


@case("RandomShuffle", dtype="int32", varies="device")
def of_a_vector(g: Builder) -> None:
    values = g.sample(32 if g.dtype.kind == "b" else 14)  # Too many to keep their order by chance.
    g.check("the same values are in another order", lambda x: is_shuffle_of(x, values), draw(g, value=values))


@case("StatelessShuffle", dtype="int32")
def rows_by_fisher_yates(g: Builder) -> None:
    rows, seeds = g.sample(5, 2), seeding(g)
    g.expect(g.op(rows, **seeds.arguments), rows[fisher_yates(5, seeds.words)])


@case("RandomIndexShuffle", dtype="int32", sweep="dtype")
def of_every_index(g: Builder) -> None:
    indices = g.array(range(10))
    found = g.op(indices, g.array([3, 1, 4], "int32"), g.array(9))
    g.check("the indices are permuted", lambda x: is_shuffle_of(x, indices), found)


@case("StochasticCastToInt", dtype="float32", sweep="Tin", varies="device")
def rounds_to_a_neighbour(g: Builder) -> None:
    values = g.array([-2.75, 0.5, 3, 6.25])
    g.check("each is less than 1 away", lambda x: abs(x - wide(values)) < 1, draw(g, input=values, Tout="int32"))


@case("StochasticCastToInt", varies="device")
def rounds_without_bias(g: Builder) -> None:
    found = draw(g, input=g.Fill([DRAWS], g.array(1.25)), Tout="int8")
    g.check("1.25 becomes 2 one time in four", lambda x: has_chances(x, [0, 3, 1]), found)


@case("SobolSample", dtype="float32", sweep="dtype")
def five_points_after_the_first_two(g: Builder) -> None:
    g.expect(g.op(2, 5, 2, dtype=g.type), sobol_points(2, 5))


@case("RandomIndexShuffle")
def more_rounds_give_another_order(g: Builder) -> None:
    arguments = g.array(range(20), "int32"), g.array([3, 1, 4], "int32"), g.array(19, "int32")
    orders = [g.op(*arguments, rounds=rounds) for rounds in (4, 8)]
    g.check("the orders differ", lambda one, other: not np.array_equal(one, other), *orders)
