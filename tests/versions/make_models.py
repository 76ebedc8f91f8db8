"""A script, `make_models.py FOLDER`, that saves small models with the installed TensorFlow.

Each takes no input and gives one tensor: the node `result` of a GraphDef, or a SavedModel's signature.
"""

import sys
from pathlib import Path

import tensorflow as tf

raw = tf.raw_ops


def variable(values, dtype=tf.float32):
    """Values that the optimiser cannot fold away, so that the op's kernel really runs."""
    return raw.EnsureShape(input=raw.PlaceholderWithDefault(input=tf.constant(values, dtype), shape=None), shape=None)


def matmul():
    return raw.MatMul(a=variable([[1, 2]]), b=variable([[3], [4]]))


def in_a_branch(body):
    return lambda: tf.cond(variable(True, tf.bool), body, body)


def top_k(**attrs):
    return raw.TopKV2(input=variable([1, 3, 2]), k=2, **attrs).indices


def conv():
    return raw.Conv(input=variable([[[[1.0]]]]), filter=[[[[2.0]]]], strides=[1] * 4, padding="VALID")


def bad_gather():
    return raw.GatherNd(params=variable([1, 2]), indices=[[0], [7]], bad_indices_policy="IGNORE")


def growing_list():
    empty = raw.TensorListReserve(element_shape=tf.constant([], tf.int32), num_elements=0, element_dtype=tf.float32)
    grown = raw.TensorListSetItem(input_handle=empty, index=2, item=1.0, resize_if_index_out_of_bounds=True)
    return raw.TensorListLength(input_handle=grown)


MODELS = {
    "matmul": matmul,
    "matmul_in_function": in_a_branch(matmul),
    "top_k": top_k,
    "top_k_int64": lambda: top_k(index_type=tf.int64),
    "top_k_int64_k": lambda: raw.TopKV2(input=variable([1, 3, 2]), k=tf.constant(2, tf.int64)).values,
    "conv": conv,
    "conv_in_function": in_a_branch(conv),
    "bfloat16_atan": lambda: tf.cast(raw.Atan(x=variable([1], tf.bfloat16)), tf.float32),
    "bad_gather": bad_gather,
    "growing_list": growing_list,
    "int4": lambda: raw.Shape(input=raw.PlaceholderWithDefault(input=tf.constant(1, "int4"), shape=None)),
    "as_string_of_string": lambda: raw.AsString(input=variable(["a"], tf.string)),
}


def with_removed_op(producer):
    with tf.Graph().as_default() as graph:
        tf.identity(raw.MatrixInverse(input=variable([[2.0]])), "result")
    graph_def = graph.as_graph_def()
    next(node for node in graph_def.node if node.op == "MatrixInverse").op = "BatchMatrixInverse"
    graph_def.versions.producer = producer
    return graph_def


def save(model, path):
    module = tf.Module()
    module.run = tf.function(lambda: {"result": model()}, input_signature=[], autograph=False)
    tf.saved_model.save(module, str(path), module.run)


def main(folder):
    graphs = {"removed_op": with_removed_op(100), "removed_op_in_old_graph": with_removed_op(12)}
    for name, model in MODELS.items():
        with tf.Graph().as_default() as graph:
            tf.identity(model(), "result")
        graphs[name] = graph.as_graph_def()
        save(model, folder / name)
    graphs["min_consumer"] = type(graphs["matmul"]).FromString(graphs["matmul"].SerializeToString())
    graphs["min_consumer"].versions.min_consumer = 2000
    for name, graph_def in graphs.items():
        (folder / f"{name}.pb").write_bytes(graph_def.SerializeToString())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
