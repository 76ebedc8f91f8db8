"""Faults that users have met in other bindings, and the right result of each.

What can be a `Program` is written once, here, and rendered in every language. The rest is about a language's own
objects, and is source in tests/dotnet/programs/Faults.* and tests/java/programs/Faults.java.
"""

from typing import NamedTuple

from opdoc.registry.protos import message_class


class Refused(NamedTuple):
    code: int  # TensorFlow's status code.
    message: str  # Part of it.


class Call(NamedTuple):
    inputs: dict  # Each is a placeholder, by its name in PLACEHOLDERS, or a list of them.
    attrs: dict
    defaults: dict  # Attrs that are left out, with the AttrValue that they must get, as text.


class ByRuntime(NamedTuple):
    """What each runtime's source prints. None where the kind does not apply."""

    dotnet: str | None
    java: str | None


def arithmetic(g, op, operand):
    return g.function(op.lower(), lambda f, x: f.call(op, x, operand), x="int32")


def pair(g):
    """Its rank is hidden, since EnsureShape's shape function refuses an unknown rank for an input of known rank."""
    return g.PlaceholderWithDefault([1, 2], shape=None)


def later_outputs(g):
    array = g.TensorArrayV3(2, dtype="float32")
    return g.TensorArraySizeV3(array.handle, array.flow)


def empty_output_lists(g):
    attrs = {"num_sparse": 0, "sparse_keys": [], "dense_keys": ["k"], "sparse_types": [], "dense_shapes": [[1]]}
    return g.ParseSingleExample("", [g.constant([7], "int64")], **attrs).dense_values


def keywords(g):
    g.Assert(True, [1])
    return g.Switch(5, True).output_true, g.GatherNd([5, 6], [1]), g.StridedSlice([5, 6, 7], [1], [3], [1])


def batch_function(g):
    sizes = {"num_batch_threads": 1, "max_batch_size": 2, "batch_timeout_micros": 1000}
    return g.BatchFunction([[1, 2]], [], f=arithmetic(g, "Mul", 2), Tout=["int32"], **sizes)


# Programs that are run: what to fetch, and the values of it.
RUN = {
    "list input": (lambda g: g.ConcatV2([[1, 2], [3]], 0), [[1, 2, 3]]),
    "required attr": (lambda g: g.Split(0, [1, 2, 3, 4], num_split=2), [[1, 2], [3, 4]]),
    "later outputs": (later_outputs, [2]),
    "empty output lists": (empty_output_lists, [[7]]),
    "function attrs": (
        lambda g: g.If(True, [[3]], ["int32"], arithmetic(g, "AddV2", 1), arithmetic(g, "Sub", 1)),
        [[4]],
    ),
    "batch function": (batch_function, [[2, 4]]),
    "unknown rank": (lambda g: g.EnsureShape(pair(g), shape=None), [[1, 2]]),
    "scalar shape": (lambda g: g.EnsureShape(pair(g), shape=[]), Refused(3, "not compatible with expected shape []")),
    "keywords": (keywords, [5, 6, [6, 7]]),
    "bytes": (lambda g: g.StringJoin(["a", "b"], separator=b"\xff\0"), [b"a\xff\0b"]),
}

# Calls that are only built. Each must give the node that tf.raw_ops gives.
PLACEHOLDERS = {
    "i": "int32",
    "l": "int64",
    "u": "uint8",
    "f": "float32",
    "s": "string",
    "v": "variant",
    "r": "resource",
}
BUILT = {
    "DebugNumericSummary": Call({"input": "f"}, {}, {"lower_bound": "f: -inf"}),
    "PrintV2": Call({"input": "s"}, {}, {"end": r's: "\n"'}),
    "SnapshotDataset": Call(
        {"input_dataset": "v", "path": "s"},
        {"output_types": ["float32"], "output_shapes": [[]]},
        {"shard_size_bytes": "i: 10737418240"},
    ),
    "TPUReplicateMetadata": Call(
        {},
        {
            "num_replicas": 2,
            "topology": b"\n\xff\0",
            "use_tpu": False,
            "device_assignment": [0, 1],
            "host_compute_core": ["a"],
        },
        {},
    ),
    "DynamicEnqueueTPUEmbeddingRaggedTensorBatch": Call(
        {
            "sample_splits": ["i", "i"],
            "embedding_indices": ["i", "i"],
            "aggregation_weights": ["f", "f"],
            "mode_override": "s",
            "device_ordinal": "i",
        },
        {"table_ids": [0, 1], "combiners": ["sum", "mean"]},
        {},
    ),
    "ImportEvent": Call({"writer": "r", "event": "s"}, {}, {}),
    "WriteImageSummary": Call({"writer": "r", "step": "l", "tag": "s", "tensor": "f", "bad_color": "u"}, {}, {}),
}

# What the programs written in each language print: a value, or the class of an exception.
IN_SOURCE = {
    "types of outputs": ByRuntime("Resource Float", "RESOURCE FLOAT"),
    "lengths of empty lists": ByRuntime("0", "0"),
    "iterating over outputs": ByRuntime("[1, 2] [3, 4]", "[1, 2] [3, 4]"),
    "bytes as a scalar": ByRuntime("FF00", "ff00"),
    "keywords as names": ByRuntime("6 [6, 7]", None),
    "null shape": ByRuntime("[1, 2]", None),
    "class of a refusal": ByRuntime("TensorFlowException", "IllegalArgumentException"),
    "collections": ByRuntime("600", None),
    "null string": ByRuntime("ArgumentNullException", "NullPointerException"),
    "disposed tensor": ByRuntime("ObjectDisposedException", "IllegalStateException"),
    "another graph": ByRuntime("ArgumentException", "IllegalArgumentException"),
}


def printed_by(runtime):
    return {kind: text for kind, row in IN_SOURCE.items() if (text := getattr(row, runtime)) is not None}


def arguments_of(op, placeholders):
    """The keyword arguments of a call in BUILT, given a placeholder for each name."""
    inputs, attrs, _ = BUILT[op]
    return attrs | {
        arg: [placeholders[name] for name in given] if isinstance(given, list) else placeholders[given]
        for arg, given in inputs.items()
    }


def raw_ops_node(op):
    """The NodeDef that tf.raw_ops makes of a call in BUILT."""
    import tensorflow as tf

    with tf.Graph().as_default() as graph:
        placeholders = {name: tf.raw_ops.Placeholder(dtype=dtype, name=name) for name, dtype in PLACEHOLDERS.items()}
        getattr(tf.raw_ops, op)(**arguments_of(op, placeholders))
    return message_class("NodeDef").FromString(graph.get_operations()[-1].node_def.SerializeToString())
