"""Activation functions, biases and their gradients, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Tensor, spec
from opdoc.cases.nn._cells import sigmoid
from opdoc.cases.nn._formulas import ACTIVATIONS, SELU_ALPHA, SELU_SCALE, channel_sums
from opdoc.cases.nn._sliding import channels_last, in_format

FEATURES = Tensor(low=-8, high=8, edges=[6])
SLOPES = {"alpha": OneOf(0.2, 1.5, -0.5, 0.0, 1.0)}


def _activations(*ops: str) -> dict[str, Any]:
    return {op: ACTIVATIONS[op] for op in ops}


spec(_activations("Relu", "Relu6"), domain={0: FEATURES}, elementwise=True, accuracy="exact", signed_zeros="devices")
spec(_activations("LeakyRelu"), domain={0: FEATURES, **SLOPES}, elementwise=True, signed_zeros="devices")
spec(_activations("Elu", "Selu", "Softsign"), domain={0: FEATURES}, elementwise=True, signed_zeros="devices")
spec(_activations("Softplus"), domain={0: Tensor(low=-20, high=20)}, elementwise=True, accuracy="conditioned")


def _gated(gradients: Array, features: Array, top: float = np.inf) -> Partial:
    """Nothing says whether a closed gate multiplies by zero or gives zero, nor on which side a kink is."""
    is_open = (features > 0) & ((features < top) | np.isinf(top))
    is_moot = np.isnan(features) | (features == 0) | (features == top) | ~(is_open | np.isfinite(gradients))
    return Partial(np.where(is_open, gradients, 0), unspecified=is_moot)


def _two_slopes(gradients: Array, x: Array, above: float, below: Any) -> Partial:
    return Partial(gradients * np.where(x > 0, above, below), unspecified=np.isnan(x) | (x == 0))


spec(
    {"ReluGrad": _gated, "Relu6Grad": lambda gradients, features: _gated(gradients, features, 6)},
    domain={"gradients": Tensor(), "features": FEATURES},
    elementwise=True,
    accuracy="exact",
)
spec(
    "LeakyReluGrad",
    domain={"gradients": Tensor(), "features": FEATURES, **SLOPES},
    reference=lambda gradients, features, alpha: _two_slopes(gradients, features, 1, float(np.float32(alpha))),
    elementwise=True,
)
spec(
    {
        "EluGrad": lambda gradients, outputs: _two_slopes(gradients, outputs, 1, outputs + 1),
        "SeluGrad": lambda gradients, outputs: _two_slopes(
            gradients, outputs, SELU_SCALE, outputs + SELU_SCALE * SELU_ALPHA
        ),
    },
    domain={"gradients": Tensor(), "outputs": Tensor(low=-1, high=2)},
    elementwise=True,
    accuracy="conditioned",
)
spec(
    {
        "SoftplusGrad": lambda gradients, features: gradients * sigmoid(features),
        "SoftsignGrad": lambda gradients, features: gradients / (1 + abs(features)) / (1 + abs(features)),
    },
    domain={"gradients": Tensor(), "features": FEATURES},
    elementwise=True,
    accuracy="conditioned",
)


def _with_channels(data_format: str = "NHWC") -> Tensor:
    return Tensor("n c dims" if data_format == "NCHW" else "n dims c")


def _add_bias(value: Array, bias: Array, data_format: str = "NHWC") -> Array:
    return in_format(channels_last(value, data_format) + bias, data_format)


BATCHES = {0: _with_channels, "dims": Dims(max_rank=4)}
spec("BiasAdd", "BiasAddV1", domain={**BATCHES, "bias": Tensor("c")}, reference=_add_bias)
spec(
    "BiasAddGrad",
    domain=BATCHES,
    reference=lambda out_backprop, data_format: channel_sums(channels_last(out_backprop, data_format)),
    accuracy=Accuracy("terms", factor=4),  # It adds along several axes, one term at a time.
)
