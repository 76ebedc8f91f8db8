"""Activation functions, biases and their gradients."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.derivatives import backprop

Activation = Callable[[Array], Array]


def elu(x: Array, alpha: float = 1.0) -> Array:
    return np.where(x > 0, x, alpha * (np.exp(x) - 1))


ACTIVATIONS: dict[str, Activation] = {
    "Elu": elu,
    "LeakyRelu": lambda x: np.where(x > 0, x, np.float32(0.2) * x),  # A float attr has 32 bits.
    "Relu": lambda x: np.maximum(x, 0),
    "Relu6": lambda x: np.minimum(np.maximum(x, 0), 6),
    "Selu": lambda x: 1.0507009873554805 * elu(x, 1.6732632423543772),
    "Softplus": lambda x: np.log(1 + np.exp(x)),
    "Softsign": lambda x: x / (1 + np.where(x > 0, x, -x)),
}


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
