"""What the TPU families share."""

from collections.abc import Callable, Sequence
from typing import Any

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, Builder

# Each optimizer's field in OptimizationParameters, by its name in the ops that load and retrieve a table.
OPTIMIZERS = {
    "Adagrad": "adagrad",
    "StochasticGradientDescent": "stochastic_gradient_descent",
    "FTRL": "ftrl",
    "ADAM": "adam",
    "Momentum": "momentum",
    "RMSProp": "rms_prop",
    "CenteredRMSProp": "centered_rms_prop",
    "MDLAdagradLight": "mdl_adagrad_light",
    "Adadelta": "adadelta",
    "ProximalAdagrad": "proximal_adagrad",
    "ProximalYogi": "proximal_yogi",
    "FrequencyEstimator": "frequency_estimator",
    "AdagradMomentum": "adagrad_momentum",
}
ROWS, WIDTH, BATCH, LEARNING_RATE = 8, 2, 2, 0.5


def replicated(g: Builder, inputs: Sequence[Array], body: Callable[[Any], Any]) -> Any:
    """What `body` gives on each replica, which has one of `inputs`. The worker finds the TPU's nodes by this order."""
    x = g.TPUReplicatedInput(list(inputs))
    g.TPUReplicateMetadata(num_replicas=len(inputs))
    return g.TPUReplicatedOutput(body(x), num_replicas=len(inputs))


def embedding_config(cores: int, optimizer: str = "StochasticGradientDescent") -> bytes:
    """A TPUEmbeddingConfiguration for training on one host, with one table and one feature that looks it up."""
    parameters = {
        OPTIMIZERS[optimizer]: {},
        "learning_rate": {"constant": LEARNING_RATE},
        # As tf.tpu's optimizers have it.
        "gradient_accumulation_status": "DISABLED" if optimizer == "StochasticGradientDescent" else "ENABLED",
    }
    table = {"name": "table", "vocabulary_size": ROWS, "dimension": WIDTH, "optimization_parameters": parameters}
    return serialized(
        "tensorflow.tpu.TPUEmbeddingConfiguration",
        table_descriptor=[table],
        feature_descriptor=[{"name": "feature", "input_shape": [BATCH]}],
        mode="TRAINING",
        num_hosts=1,
        num_tensor_cores=cores,
    )
