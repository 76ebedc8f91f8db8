"""What activations, normalizations and losses compute. Each takes complex numbers too, as `backprop` needs."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide

Activation = Callable[[Array], Array]

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def elu(x: Array, alpha: float = 1.0) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x))


def leaky_relu(x: Array, alpha: float = 0.2) -> Array:
    return np.where(x > 0, x, np.float32(alpha) * x)  # A float attr has 32 bits.


ACTIVATIONS: dict[str, Activation] = {
    "Elu": elu,
    "LeakyRelu": leaky_relu,
    "Relu": lambda x: np.maximum(x, 0),
    "Relu6": lambda x: np.minimum(np.maximum(x, 0), 6),
    "Selu": lambda x: SELU_SCALE * elu(x, SELU_ALPHA),
    "Softplus": lambda x: np.maximum(x, 0) + np.log1p(np.exp(np.minimum(x, -x))),
    "Softsign": lambda x: x / (1 + np.maximum(x, -x)),
}


def log_softmax(logits: Array) -> Array:
    shifted = wide(logits) - wide(logits).real.max(axis=-1, keepdims=True, initial=-np.inf)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def softmax(logits: Array) -> Array:
    return np.asarray(np.exp(log_softmax(logits)))


def labellings(logits: Array, merge: bool = True) -> dict[tuple[int, ...], Any]:
    """The probability of each label sequence, summed over every path that spells it. The last class is the blank."""
    chances = softmax(logits)[:, 0]
    steps, classes = chances.shape
    found: dict[tuple[int, ...], Any] = defaultdict(float)
    for path in itertools.product(range(classes), repeat=steps):
        kept = (label for label, _ in itertools.groupby(path)) if merge else path
        found[tuple(label for label in kept if label != classes - 1)] += chances[np.arange(steps), path].prod()
    return found


def channel_sums(x: Array) -> Array:
    return np.asarray(wide(x).sum(axis=tuple(range(x.ndim - 1))))


def moments(x: Array) -> tuple[Array, Array]:
    """The mean and the biased variance of each channel."""
    count = np.prod(x.shape[:-1])
    mean = channel_sums(x) / count
    return mean, channel_sums((wide(x) - mean) ** 2) / count


def standardize(x: Array, mean: Array, variance: Array, epsilon: float = 1e-4) -> Array:
    return np.asarray((wide(x) - mean) / np.sqrt(variance + epsilon))


def neighbour_sums(x: Array, radius: int) -> Array:
    """Over the channels within `radius` of each."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(radius, radius)])
    return np.asarray(sum(padded[..., start : start + x.shape[-1]] for start in range(2 * radius + 1)))


def local_response(x: Array, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5) -> Array:
    return np.asarray(wide(x) / (bias + alpha * neighbour_sums(wide(x) ** 2, depth_radius)) ** beta)
