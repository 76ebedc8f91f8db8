"""What the TPU families share."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

from opdoc.cases.helpers.wire import message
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
    learning_rate = b"\x0d" + struct.pack("<f", LEARNING_RATE)  # Field 1, a float.
    accumulation = 2 if optimizer == "StochasticGradientDescent" else 1  # Off or on, as tf.tpu's optimizers have it.
    parameters = message({OPTIMIZERS[optimizer]: b"", 13: learning_rate, 17: accumulation})
    table = message({1: b"table", 2: ROWS, 3: WIDTH, 5: parameters})
    feature = message({1: b"feature", 3: [BATCH]})
    return message({1: table, 2: 2, 4: 1, 5: cores, 10: feature})
