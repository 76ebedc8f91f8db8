"""Calls that cannot be guessed. Each gives the arguments; for a method, the first is its object."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tools.python_calls.arguments import Make, sparse, tensor


def _matrix() -> Any:
    return tensor("float32", 4, 4)


def _images(rank: int = 4) -> Any:
    return tensor("float32", *[4] * rank)


def _text() -> Any:
    return tensor("string")


def _numbers() -> Any:
    return tf.data.Dataset.range(4)


def _variable() -> Any:
    return tf.Variable([1.0, 2.0])


def _array() -> Any:
    return tf.TensorArray(tf.float32, 4, element_shape=[4])


def _pairs() -> Any:
    return tf.lookup.KeyValueTensorInitializer(["a"], tf.constant([1], tf.int64))


def _table() -> Any:
    return tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)


def _queue() -> Any:
    return tf.queue.FIFOQueue(4, tf.float32, [[]])


def _generator() -> Any:
    with tf.init_scope():
        return tf.random.Generator.from_seed(1)


def _same(*values: Any) -> Any:
    return values[0]


def _features() -> Any:
    return {"x": tf.io.FixedLenFeature([], tf.float32)}


def _boxes() -> Any:
    return tensor("float32", 4, 4), tensor("float32", 4), 2


def _slices() -> Any:
    return tf.IndexedSlices(tensor("float32", 1), tensor("int32", 1))


def _under(prefix: str, calls: dict[str, Make | Sequence[Make]]) -> dict[str, Sequence[Make]]:
    return {
        f"{prefix}.{name}": [makes] if callable(makes) else makes
        for names, makes in calls.items()
        for name in names.split()
    }


# Where there are several calls, the function chooses its op by its arguments. The usual call is first.
WRITTEN = {
    **_under("tf", {
        "constant convert_to_tensor": lambda: [[1.0, 2.0]],
        "zeros ones": [lambda: [tensor("int32", 2)], lambda: [[2, 2]]],
        "shape size rank zeros_like ones_like": lambda: [tf.compat.v1.placeholder("float32")],
        "reverse_sequence": lambda: [_matrix(), tensor("int32", 4), 1, 0],
        "histogram_fixed_width": lambda: [_matrix(), [0.0, 1.0]],
        "fill": lambda: [tensor("int32", 2), 1.0],
        "TensorArray": lambda: [tf.float32, 4],
        "Variable": lambda: [[1.0, 2.0]],
        "cond": [
            lambda: [tensor("bool"), lambda: tf.random.uniform([]), lambda: 1.0],
            lambda: [tensor("bool"), lambda: 0.0, lambda: 1.0],
        ],
        "case": lambda: [[(tensor("bool"), lambda: tf.random.uniform([]))], lambda: 1.0],
        "switch_case": [
            lambda: [tensor("int32"), [_variable().read_value, lambda: 1.0]],
            lambda: [tensor("int32"), [lambda: 0.0, lambda: 1.0]],
        ],
        "while_loop": [
            lambda: [lambda x: x < 1, lambda x: [tf.random.uniform([])], [tensor()]],
            lambda: [lambda x: x < 1, lambda x: [x], [tensor()]],
        ],
        "scan foldl foldr": lambda: [_same, _matrix()],
        "where": [lambda: [tensor("bool", 4), _matrix(), _matrix()], lambda: [tensor("bool", 4)]],
        "pad": [
            lambda: [_matrix(), [[1, 1]] * 2],
            lambda: [_matrix(), [[1, 1]] * 2, "CONSTANT", 1.0],
            lambda: [_matrix(), [[1, 1]] * 2, "REFLECT"],
        ],
        "split": [lambda: [_matrix(), 2], lambda: [_matrix(), [1, 3]]],
        "matmul": [
            lambda: [_matrix(), _matrix()],
            lambda: [_images(), _images()],
            lambda: [tensor("int8", 4, 4, 4), tensor("int8", 4, 4, 4), *[False] * 6, tf.int32],
        ],
        "add": [lambda: [_matrix(), _matrix()], lambda: [_text(), _text()]],
        "abs": [lambda: [_matrix()], lambda: [tensor("complex64")]],
        "concat stack": lambda: [[_matrix(), _matrix()], 0],
        "meshgrid": lambda: [tensor("float32", 4), tensor("float32", 4)],
        "einsum": lambda: ["ij,jk->ik", _matrix(), _matrix()],
        "range": lambda: [tensor("int32")],
        "linspace": lambda: [tensor(), tensor(), 4],
        "print": lambda: [_matrix()],
        "one_hot": lambda: [tensor("int32", 4), 4],
        "strided_slice": lambda: [_matrix(), [0], [2]],
        "ensure_shape": lambda: [_matrix(), [4, 4]],
        "py_function numpy_function": lambda: [_same, [_matrix()], tf.float32],
        "Assert": lambda: [tensor("bool"), [_matrix()]],
        "searchsorted": [lambda: [_matrix(), _matrix()], lambda: [_matrix(), _matrix(), "right"]],
        "tensor_scatter_nd_update": lambda: [_matrix(), tensor("int32", 4, 1), _matrix()],
        "gather_nd": lambda: [_matrix(), tensor("int32", 4, 1)],
        "space_to_batch batch_to_space": lambda: [_images(), [2, 2], [[0, 0]] * 2],
        "Tensor.__getitem__": lambda: [_matrix(), slice(1, 3)],
    }),
    **_under("tf.math", {
        "real imag conj angle": lambda: [tensor("complex64", 4)],
        "bincount": lambda: [tensor("int32", 4)],
        "in_top_k": lambda: [tensor("int32", 4), _matrix(), 2],
    }),
    **_under("tf.nn", {
        "conv1d": lambda: [_images(3), _images(3), 1, "SAME"],
        "conv2d": lambda: [_images(), _images(), 1, "SAME"],
        "convolution": [lambda: [_images(), _images()], lambda: [_images(5), _images(5)]],
        "conv3d": lambda: [_images(5), _images(5), [1] * 5, "SAME"],
        "conv1d_transpose": lambda: [_images(3), _images(3), [4] * 3, 1],
        "conv2d_transpose conv_transpose": lambda: [_images(), _images(), [4] * 4, 1],
        "conv3d_transpose": lambda: [_images(5), _images(5), [4] * 5, 1],
        "atrous_conv2d": lambda: [_images(), _images(), 2, "SAME"],
        "depthwise_conv2d": lambda: [_images(), _images(), [1] * 4, "SAME"],
        "separable_conv2d": lambda: [_images(), _images(), tensor("float32", 1, 1, 16, 4), [1] * 4, "SAME"],
        "dilation2d erosion2d": lambda: [_images(), _images(3), [1] * 4, "SAME", "NHWC", [1] * 4],
        "max_pool avg_pool": [lambda: [_images(), 2, 2, "SAME"], lambda: [_images(5), 2, 2, "SAME"]],
        "pool": [lambda: [_images(), [2, 2], "MAX"], lambda: [_images(), [2, 2], "AVG"]],
        "fractional_max_pool fractional_avg_pool": lambda: [_images(), [1.0, 1.5, 1.5, 1.0]],
        "bias_add": lambda: [_matrix(), tensor("float32", 4)],
        "depth_to_space": lambda: [_images(), 2],
        "sigmoid_cross_entropy_with_logits": lambda: [_matrix(), _matrix()],
        "depthwise_conv2d_backprop_input": lambda: [[4] * 4, _images(), _images(), [1] * 4, "SAME"],
        "depthwise_conv2d_backprop_filter": lambda: [_images(), [4] * 4, _images(), [1] * 4, "SAME"],
        "moments": lambda: [_matrix(), [0]],
        "sparse_softmax_cross_entropy_with_logits": lambda: [tensor("int32", 4), _matrix()],
        "embedding_lookup": [lambda: [_matrix(), tensor("int32", 4)], lambda: [_variable(), tensor("int32", 4)]],
        "embedding_lookup_sparse": lambda: [_matrix(), sparse("int32"), None],
        "ctc_loss": lambda: [sparse("int32"), _images(3), None, tensor("int32", 4), True, None, -1],
        "ctc_greedy_decoder ctc_beam_search_decoder": lambda: [_images(3), tensor("int32", 4)],
    }),
    **_under("tf.image", {
        "resize": [
            lambda method=method: [_images(), [2, 2], method]
            for method in ("bilinear", "nearest", "bicubic", "area", "lanczos3")
        ],
        "non_max_suppression non_max_suppression_with_scores non_max_suppression_overlaps": _boxes,
        "pad_to_bounding_box": lambda: [_images(), 1, 1, 8, 8],
        "grayscale_to_rgb": lambda: [tensor("float32", 4, 4, 1)],
        "crop_and_resize": lambda: [_images(), _matrix(), tensor("int32", 4), [2, 2]],
        "extract_patches": lambda: [_images(), *[[1] * 4] * 3, "SAME"],
        "extract_glimpse": lambda: [_images(), [2, 2], tensor("float32", 4, 2)],
        "draw_bounding_boxes": lambda: [_images(), _images(3), _matrix()],
        "sample_distorted_bounding_box": lambda: [tensor("int32", 3), _images(3)],
        "combined_non_max_suppression": lambda: [_images(), _images(3), 2, 2],
    }),
    **_under("tf.io", {
        "decode_csv": lambda: [_text(), [[0.0]]],
        "parse_example": lambda: [tensor("string", 4), _features()],
        "parse_single_example": lambda: [_text(), _features()],
        "parse_sequence_example": lambda: [tensor("string", 4), _features()],
        "parse_single_sequence_example": lambda: [_text(), _features()],
    }),
    **_under("tf.linalg", {
        "set_diag": lambda: [_matrix(), tensor("float32", 4)],
        "tridiagonal_solve tridiagonal_matmul": lambda: [tensor("float32", 3, 4), _matrix()],
    }),
    **_under("tf.random", {
        "uniform": [lambda: [[2]], lambda: [[2], 0, 9, tf.int32]],
        "stateless_uniform": [lambda: [[2], [1, 2]], lambda: [[2], [1, 2], 0, 9, tf.int32]],
        "Generator.normal Generator.uniform Generator.truncated_normal": lambda: [_generator(), [2]],
    }),
    **_under("tf.sparse", {
        "add maximum minimum": lambda: [sparse(), sparse()],
        "concat": lambda: [0, [sparse(), sparse()]],
        "split": lambda: [sparse(), 2, 0],
        "slice": lambda: [sparse(), [0, 0], [2, 2]],
        "reshape": lambda: [sparse(), tensor("int64", 1)],
        "fill_empty_rows": lambda: [sparse(), 0.0],
    }),
    **_under("tf.strings", {
        "split": lambda: [tensor("string", 4)],
        "format": lambda: ["{}", [_matrix()]],
        "join": lambda: [[_text(), _text()]],
        "regex_replace": [lambda: [_text(), _text(), _text()], lambda: [_text(), "a", "b"]],
        "regex_full_match": [lambda: [_text(), _text()], lambda: [_text(), "a"]],
    }),
    **_under("tf.quantization", {
        "quantize": lambda: [_matrix(), 0.0, 1.0, tf.quint8],
        "dequantize": lambda: [tensor("quint8", 4), 0.0, 1.0],
        "quantize_and_dequantize_v2": lambda: [_matrix(), 0.0, 1.0],
    }),
    **_under("tf.ragged", {"range": lambda: [tensor("int32", 4)]}),
    **_under("tf.RaggedTensor", {
        "to_tensor to_sparse": lambda: [tf.RaggedTensor.from_row_splits(tensor("int32", 4), [0, 4], validate=False)],
    }),
    **_under("tf.Variable", {
        "assign assign_add assign_sub": lambda: [_variable(), tensor("float32", 2), False, None, False],
        "read_value": lambda: [_variable()],
        "sparse_read": lambda: [_variable(), tensor("int32", 1)],
        "gather_nd": lambda: [_variable(), tensor("int32", 1, 1)],
        "scatter_add scatter_sub scatter_mul scatter_div scatter_min scatter_max scatter_update":
            lambda: [_variable(), _slices()],
        "scatter_nd_add scatter_nd_sub scatter_nd_update":
            lambda: [_variable(), tensor("int32", 1, 1), tensor("float32", 1)],
    }),
    **_under("tf.TensorArray", {
        "read": lambda: [_array(), 0],
        "write": lambda: [_array(), 0, tensor("float32", 4)],
        "stack concat": lambda: [_array()],
        "unstack": lambda: [_array(), _matrix()],
        "gather": lambda: [_array(), tensor("int32", 4)],
        "scatter": lambda: [_array(), tensor("int32", 4), _matrix()],
    }),
    **_under("tf.lookup", {
        "StaticHashTable": lambda: [_pairs(), 0],
        "StaticHashTable.lookup": lambda: [tf.lookup.StaticHashTable(_pairs(), 0), _text()],
        "experimental.MutableHashTable": lambda: [tf.string, tf.int64, 0],
        "experimental.DenseHashTable": lambda: [tf.string, tf.int64, 0, "empty", "deleted"],
        "experimental.MutableHashTable.insert": lambda: [_table(), _text(), tensor("int64")],
        "experimental.MutableHashTable.remove": lambda: [_table(), tensor("string", 4)],
        "experimental.MutableHashTable.size experimental.MutableHashTable.export": lambda: [_table()],
    }),
    **_under("tf.queue", {
        "FIFOQueue PaddingFIFOQueue PriorityQueue": lambda: [4, [tf.float32], [[]]],
        "RandomShuffleQueue": lambda: [4, 1, [tf.float32]],
        "QueueBase.enqueue": lambda: [_queue(), tensor()],
        "QueueBase.enqueue_many": lambda: [_queue(), tensor("float32", 2)],
        "QueueBase.dequeue QueueBase.size QueueBase.close QueueBase.is_closed": lambda: [_queue()],
        "QueueBase.dequeue_many QueueBase.dequeue_up_to": lambda: [_queue(), 2],
    }),
    **_under("tf.data", {
        "TextLineDataset TFRecordDataset": lambda: [_text()],
        "FixedLengthRecordDataset": lambda: [_text(), 4],
        "experimental.CsvDataset": lambda: [_text(), [[0.0]]],
        "experimental.SqlDataset": lambda: ["sqlite", "a", "b", (tf.int32,)],
    }),
    **_under("tf.data.Dataset", {
        "range random": lambda: [4],
        "from_tensors from_tensor_slices": lambda: [_matrix()],
        "from_generator": lambda: [list, tf.int32],
        "list_files": lambda: [_text(), False],
        "zip concatenate": lambda: [_numbers(), _numbers()],
        "sample_from_datasets": lambda: [[_numbers(), _numbers()]],
        "choose_from_datasets": lambda: [[_numbers(), _numbers()], _numbers()],
        "take skip repeat shuffle prefetch window padded_batch": lambda: [_numbers(), 2],
        "batch": [lambda: [_numbers(), 2], lambda: [_numbers(), 2, False, 2]],
        "shard": lambda: [_numbers(), 2, 0],
        "cache unique enumerate ignore_errors cardinality get_single_element __iter__": lambda: [_numbers()],
        "unbatch": lambda: [_numbers().batch(2)],
        "rebatch": lambda: [_numbers().batch(2), 4],
        "map": [lambda: [_numbers(), _same], lambda: [_numbers(), _same, 2]],
        "filter take_while": lambda: [_numbers(), lambda x: True],
        "flat_map": lambda: [_numbers(), tf.data.Dataset.from_tensors],
        "interleave": [
            lambda: [_numbers(), tf.data.Dataset.from_tensors],
            lambda: [_numbers(), tf.data.Dataset.from_tensors, 2, 1, 2],
        ],
        "reduce": lambda: [_numbers(), 0, _same],
        "scan": lambda: [_numbers(), 0, lambda state, x: (state, x)],
        "group_by_window": lambda: [_numbers(), _same, lambda key, window: window, 2],
        "with_options": lambda: [_numbers(), tf.data.Options()],
        "snapshot": lambda: [_numbers(), "folder"],
    }),
}  # fmt: skip
