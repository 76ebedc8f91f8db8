"""Arguments for a function of which only the parameters' names are known."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

Make = Callable[[], Any]


def tensor(dtype: str = "float32", *shape: int | None) -> Any:
    return tf.compat.v1.placeholder(dtype, shape)


def sparse(dtype: str = "float32") -> Any:
    return tf.SparseTensor(tensor("int64", 3, 2), tensor(dtype, 3), [4, 4])


def _of(dtype: str, *shape: int | None) -> Make:
    return lambda: tensor(dtype, *shape)


# What stands for every parameter that is not named below, from the most usual.
_OPERANDS: list[Make] = [
    *(_of("float32", *shape) for shape in ((4, 4), (4, 4, 4, 3), (4,), (4, 4, 4), (4, 4, 4, 4, 4), ())),
    *(_of(dtype, *shape) for dtype in ("string", "int32", "complex64", "bool") for shape in ((4,), ())),
    _of("uint8", 4, 4, 3),
    lambda: [tensor("float32", 4, 4), tensor("float32", 4, 4)],
    sparse,
    lambda: sparse("int32"),
    lambda: [sparse("string"), sparse("string")],
    lambda: [tensor("string", 4, 4), tensor("string", 4, 4)],
    lambda: tf.RaggedTensor.from_row_splits(tensor("int32", 4), tensor("int64", 3), validate=False),
]
_BY_NAMES: dict[str, Make] = {
    "axis seq_axis partition_index": lambda: 0,
    "k depth num num_rows num_segments num_partitions num_buckets num_split num_or_size_splits num_samples num_classes"
    " num_sampled num_lower num_upper block_size ksize repeats shift pos len frame_length frame_step window_length"
    " target_height target_width ngram_width dim num_results count batch_size buffer_size num_shards range_max"
    " max_output_size": lambda: 2,
    "strides axes offset_height offset_width num_true index": lambda: 1,
    "rate delta max_delta lower alpha gamma central_fraction contrast_factor saturation_factor clip_norm"
    " clip_value_min variance_epsilon": lambda: 0.5,
    "upper clip_value_max max_val": lambda: 1.0,
    "shape dims multiples begin seed size": _of("int32", 2),
    "indices ids segment_ids partitions seq_lengths lengths targets": _of("int32", 4),
    "condition mask": _of("bool", 4),
    "paddings crops": lambda: [[1, 1], [1, 1]],
    "padding": lambda: "SAME",
    "dtype out_type type Tout": lambda: tf.int32,
    "pattern rewrite template message": lambda: "a",
    "input_encoding output_encoding": lambda: "UTF-8",
    "unique": lambda: True,
    "true_classes": _of("int64", 4, 1),
    "sp_input sp_a": sparse,
    "fn func f map_func": lambda: lambda x: x,
}
_BY_NAME = {name: make for names, make in _BY_NAMES.items() for name in names.split()}


def guesses(function: Callable[..., Any]) -> Iterator[Make]:
    """Each makes the required arguments, in the graph that is then the default."""
    required = [
        parameter.name
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]
    for operand in _OPERANDS if set(required) - _BY_NAME.keys() else _OPERANDS[:1]:
        yield lambda operand=operand: [_BY_NAME.get(name, operand)() for name in required]  # type: ignore[misc]
