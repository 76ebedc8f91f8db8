"""What the TPU families share."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

from opdoc.cases.kit import Array, Builder

# The optimizers' fields in OptimizationParameters, by their names in the ops that load and retrieve a table.
OPTIMIZERS = {
    "Adagrad": 3,
    "StochasticGradientDescent": 4,
    "FTRL": 5,
    "ADAM": 6,
    "Momentum": 8,
    "RMSProp": 9,
    "CenteredRMSProp": 10,
    "MDLAdagradLight": 11,
    "Adadelta": 12,
    "ProximalAdagrad": 14,
    "ProximalYogi": 21,
    "FrequencyEstimator": 23,
    "AdagradMomentum": 26,
}
ROWS, WIDTH, BATCH, LEARNING_RATE = 8, 2, 2, 0.5


def replicated(g: Builder, inputs: Sequence[Array], body: Callable[[Any], Any]) -> Any:
    """What `body` gives on each replica, which has one of `inputs`. The worker finds the TPU's nodes by this order."""
    x = g.TPUReplicatedInput(list(inputs))
    g.TPUReplicateMetadata(num_replicas=len(inputs))
    return g.TPUReplicatedOutput(body(x), num_replicas=len(inputs))


def embedding_config(cores: int, optimizer: str = "StochasticGradientDescent") -> bytes:
    """A TPUEmbeddingConfiguration for training on one host, with one table and one feature that looks it up."""
    parameters = _message({OPTIMIZERS[optimizer]: b"", 13: _message({1: LEARNING_RATE})})
    table = _message({1: b"table", 2: ROWS, 3: WIDTH, 5: parameters})
    feature = _message({1: b"feature", 3: bytes([BATCH])})
    return _message({1: table, 2: 2, 4: 1, 5: cores, 10: feature})


def _message(fields: dict[int, bytes | int | float]) -> bytes:
    """Protobuf's wire format, for numbers and lengths under 128. Its classes for this would import TensorFlow."""
    encoded = b""
    for number, value in sorted(fields.items()):
        if isinstance(value, bytes):
            wire_type, payload = 2, bytes([len(value)]) + value
        else:
            wire_type, payload = (5, struct.pack("<f", value)) if isinstance(value, float) else (0, bytes([value]))
        tag = number << 3 | wire_type
        encoded += bytes([tag] if tag < 128 else [tag & 127 | 128, tag >> 7]) + payload
    return encoded
