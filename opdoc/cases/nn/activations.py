"""Activation functions, biases and their gradients."""

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.nn._formulas import ACTIVATIONS, Activation
from opdoc.cases.references.derivatives import backprop


def features(g: Builder) -> Array:
    """Values on both sides of the kinks at 0 and 6, and not on them."""
    return g.array([5, 1, 2, 7] if g.dtype.kind == "u" else [-3, -1.5, 2.25, 7])


@case(ACTIVATIONS, dtype="float32")
def of_a_vector(g: Builder, activation: Activation) -> None:
    x = features(g)
    g.expect(g.op(x), activation(wide(x)))


@case(
    {f"{name}Grad": ACTIVATIONS[name] for name in ("LeakyRelu", "Relu", "Relu6", "Softplus", "Softsign")},
    dtype="float32",
)
def from_the_features(g: Builder, activation: Activation) -> None:
    x, upstream = features(g), g.sample(4, low=1, high=4)
    g.expect(g.op(upstream, x), backprop(activation, x, upstream))


@case({f"{name}Grad": ACTIVATIONS[name] for name in ("Elu", "Selu")}, dtype="float32")
def from_the_outputs(g: Builder, activation: Activation) -> None:
    x, upstream = features(g), g.sample(4, low=1, high=4)
    g.expect(g.op(upstream, g.array(activation(wide(x)))), backprop(activation, x, upstream))


@case("LeakyRelu")
def steeper_than_one(g: Builder) -> None:
    x = features(g)
    g.expect(g.op(x, alpha=1.5), np.where(x > 0, x, 1.5 * x))


@case("LeakyReluGrad")
def with_another_slope(g: Builder) -> None:
    x, upstream = features(g), g.sample(4, low=1)
    g.expect(g.op(upstream, x, alpha=0.5), np.where(x > 0, upstream, 0.5 * upstream))


@case("BiasAdd", "BiasAddV1", dtype="float32")
def to_each_row(g: Builder) -> None:
    x, bias = g.sample(2, 3), g.sample(3)
    g.expect(g.op(x, bias), wide(x) + wide(bias))


@case("BiasAdd")
def channels_first(g: Builder) -> None:
    x, bias = g.sample(1, 2, 2, 2), g.sample(2)
    g.expect(g.op(x, bias, data_format="NCHW"), x + bias[:, None, None])


@case("BiasAdd", refused="Dimensions must be equal")
def bias_of_another_length(g: Builder) -> None:
    g.fetch(g.op(g.sample(2, 3), g.sample(2)))


@case("BiasAddGrad", dtype="float32")
def sums_the_rows(g: Builder) -> None:
    upstream = g.sample(2, 3)
    g.expect(g.op(upstream), wide(upstream).sum(axis=0))


@case("BiasAddGrad")
def sums_all_but_the_second_axis(g: Builder) -> None:
    upstream = g.sample(1, 2, 2, 2)
    g.expect(g.op(upstream, data_format="NCHW"), upstream.sum(axis=(0, 2, 3)))
