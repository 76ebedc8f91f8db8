"""Recurrent layers that only cuDNN runs, on a GPU."""

from typing import Any

from opdoc.cases.helpers.no_kernel import NO_KERNEL, build
from opdoc.cases.kit import Builder, case

STEPS, BATCH, FEATURES, UNITS = 5, 2, 3, 4
SIZES = {"num_layers": 1, "num_units": UNITS, "input_size": FEATURES}
STATES = ("input_h", "input_c", "output_h", "output_c", "output_h_backprop", "output_c_backprop")
SHAPES = {name: [1, BATCH, UNITS] for name in STATES} | {
    "input": [STEPS, BATCH, FEATURES],
    "output": [STEPS, BATCH, UNITS],
    "output_backprop": [STEPS, BATCH, UNITS],
    "params": [UNITS * (FEATURES + UNITS + 2)],
    "sequence_lengths": [BATCH],
    "reserve_space": [-1],
    "host_reserved": [-1],
}


@case(
    {f"CudnnRNN{direction}{version}": {} for direction in ("", "Backprop") for version in ("", "V2", "V3")},
    {
        "CudnnRNNParamsSize": SIZES | {"T": "float32", "S": "int32"},
        "CudnnRNNParamsToCanonical": SIZES | {"num_params": 2},
        "CudnnRNNParamsToCanonicalV2": SIZES | {"num_params_weights": 2, "num_params_biases": 2},
    },
    not_run=NO_KERNEL,
)
def one_tanh_layer(g: Builder, arguments: dict[str, Any]) -> None:
    build(g, SHAPES, rnn_mode="rnn_tanh", **arguments)


@case("CudnnRNNCanonicalToParams", "CudnnRNNCanonicalToParamsV2", not_run=NO_KERNEL)
def packs_one_tanh_layer(g: Builder) -> None:
    weights = [g.placeholder(g.type, [UNITS, width], "weights") for width in (FEATURES, UNITS)]
    biases = [g.placeholder(g.type, [UNITS], "biases") for _ in weights]
    g.op(**SIZES, weights=weights, biases=biases, rnn_mode="rnn_tanh")
