"""Stochastic dual coordinate ascent, on generated inputs."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.optimizers.rules import shrink

# At the optimum, the dual variable is this function of the label, the prediction and itself.
_DUALS: dict[str, Callable[[float, float, float], float]] = {
    "squared_loss": lambda label, prediction, dual: label - prediction,
    "poisson_loss": lambda label, prediction, dual: label - np.exp(prediction),
    "logistic_loss": lambda label, prediction, dual: label * expit(-label * prediction),
    "smooth_hinge_loss": lambda label, prediction, dual: label * np.clip(1 - label * prediction, 0, 1),
    "hinge_loss": lambda label, prediction, dual: label * np.clip(label * (dual - prediction) + 1, 0, 1),
}
_REAL_LABELS = ("squared_loss", "poisson_loss")


def _solved(
    dense_features: Sequence[Array], example_weights: Array, example_labels: Array, loss_type: str, l2: float
) -> tuple[Partial | Array, ...]:
    """With one example, a single step reaches the optimum."""
    weight, label = example_weights[0], example_labels[0]
    label = label if loss_type in _REAL_LABELS else 2 * label - 1
    reach = weight * sum(np.sum(group**2) for group in dense_features) / l2
    dual = brentq(lambda dual: _DUALS[loss_type](label, dual * reach, dual) - dual, -9, 9, xtol=1e-14)
    state = Partial([[dual, 0, 0, weight]], unspecified=[[False, True, True, False]])
    return state, *(dual * weight * group[0] / l2 for group in dense_features)


spec(
    *("SdcaOptimizer", "SdcaOptimizerV2"),
    domain={
        **{name: [] for name in ("sparse_example_indices", "sparse_feature_indices", "sparse_feature_values")},
        "sparse_indices": [],
        "sparse_weights": [],
        "widths": OneOf([Size(1, 5)], [Size(1, 5), 2]),
        "dense_features": lambda widths: [Tensor((1, width), -1, 1, special="in range") for width in widths],
        "dense_weights": lambda widths: list(map(np.zeros, widths)),
        "example_weights": Tensor("1", 0.5, 1.5, special="in range"),
        "example_labels": lambda loss_type: (
            Tensor("1", 2, 4, special="in range") if loss_type in _REAL_LABELS else OneOf(np.ones(1), np.zeros(1))
        ),
        "example_state_data": np.zeros((1, 4)),
        "l1": 0.0,
        "l2": OneOf(2.0, 8.0),
        "num_loss_partitions": 1,
        "num_inner_iterations": 1,
    },
    reference=_solved,
    accuracy=Accuracy("largest"),
    invalid=[{"loss_type": "hinge_loss", "example_labels": np.array([2.0])}],
)
spec(
    {"SdcaShrinkL1": lambda weights, l1, l2: tuple(shrink(group, l1 / l2) for group in weights)},
    domain={"weights": [Tensor("n"), Tensor("k")], "l1": OneOf(1.0, 0.0, 3.0), "l2": OneOf(2.0, 0.25)},
)


def _first_alike(items: Sequence[object]) -> Array:
    firsts: dict[object, int] = {}
    return np.array([firsts.setdefault(item, position) for position, item in enumerate(items)], int)


spec(
    {"SdcaFprint": lambda ids: _first_alike(ids)},
    domain={"input": Tensor("n"), "n": Size(high=5003)},
    observe=lambda outputs: _first_alike(list(map(tuple, outputs[0]))),
    claim="only equal ids have equal fingerprints",
    accuracy="exact",
)
