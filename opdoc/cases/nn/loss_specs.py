"""Softmax, losses and top-k accuracy, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Indices, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.nn._formulas import log_softmax, softmax


def _has_infinite_best(logits: Array) -> Any:
    """Such a row has no softmax, and how much of it is NaN depends on the order of the steps."""
    return np.isinf(logits.max(axis=-1, keepdims=True, initial=-np.inf))


def _softmax_scale(logits: Array) -> Any:
    """Rounding an exponent costs more, the further it is from zero."""
    return softmax(logits) * (1 + np.nan_to_num(abs(log_softmax(logits)), posinf=0) / 4)


LOGITS = {"logits": Tensor("batch n")}
spec(
    "Softmax",
    domain=LOGITS,
    reference=lambda logits: Partial(softmax(logits), unspecified=_has_infinite_best(logits)),
    accuracy=Accuracy(_softmax_scale),
)
spec(
    "LogSoftmax",
    domain=LOGITS,
    reference=lambda logits: Partial(log_softmax(logits), unspecified=_has_infinite_best(logits)),
    accuracy=Accuracy(lambda: 1.0),
)


def _as_distributions(features: Array, labels: Array) -> Array:
    return labels if labels.ndim == 2 else 1.0 * (np.arange(features.shape[1]) == labels[:, None])


def _cross_entropy(features: Array, labels: Array) -> tuple[Partial, Partial]:
    chances, logs, is_moot = _as_distributions(features, labels), log_softmax(features), _has_infinite_best(features)
    loss = -np.where(chances == 0, 0, chances * logs).sum(axis=1)
    # A class that is masked with -inf adds nothing, but a dense label of 0 may be multiplied by it.
    is_masked = labels.ndim == 2 and ((chances == 0) & np.isinf(features)).any(axis=1)
    return Partial(loss, unspecified=is_moot[:, 0] | is_masked), Partial(softmax(features) - chances, is_moot)


def _distributions(n: int, c: int, concentration: float, random: np.random.Generator) -> Array:
    chances = random.dirichlet(np.full(c, concentration or 1), n)
    return chances if concentration else _as_distributions(chances, chances.argmax(axis=1))


CLASSES = {"c": Size(low=1), "features": Tensor("n c")}
OF_ENTROPY = Accuracy(lambda features, labels: (1.0, _softmax_scale(features) + _as_distributions(features, labels)))
spec(
    "SoftmaxCrossEntropyWithLogits",
    domain={**CLASSES, "concentration": OneOf(1.0, 0.0), "labels": _distributions},
    reference=_cross_entropy,
    accuracy=OF_ENTROPY,
)
spec(
    "SparseSoftmaxCrossEntropyWithLogits",
    domain={**CLASSES, "labels": Indices("n", "c")},
    reference=_cross_entropy,
    accuracy=OF_ENTROPY,
    invalid=[{"labels": lambda n, c: np.full(n, c)}, {"labels": lambda n: np.full(n, -1)}],
)
spec("L2Loss", domain={"t": Tensor()}, reference=lambda t: np.sum(t * (t / 2)), accuracy="terms")


def _in_top(predictions: Array, targets: Array, k: int) -> Partial:
    is_class = (targets >= 0) & (targets < predictions.shape[1])
    own = np.take_along_axis(predictions, np.where(is_class, targets, 0)[:, None], axis=1)
    is_moot = ~is_class | ~np.isfinite(own[:, 0]) | np.isnan(predictions).any(axis=1)
    return Partial(np.sum(predictions > own, axis=1) < k, unspecified=is_moot)


spec(
    "InTopK",
    "InTopKV2",
    domain={
        "c": Size(low=1),
        "predictions": Tensor("n c"),
        "targets": lambda c: OneOf(Indices("n", c), Indices("n", c + 2, low=-2)),
        "k": lambda c: OneOf(c // 2 or 1, 1, 0, c, c + 1),
    },
    reference=_in_top,
    accuracy="exact",
)
