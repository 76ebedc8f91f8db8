"""Faults that users have met in other bindings, ruled out on the real TensorFlow."""

import math

import pytest

from opdoc.languages.java.testee import CompileError, compile_jar
from opdoc.registry.protos import message_class

pytestmark = pytest.mark.slow

EXPECTED = {
    "list input": "[1, 2, 3]",
    "required attr": "[1, 2] [1, 2] [3, 4]",
    "outputs by name": "RESOURCE FLOAT",
    "empty output lists": "0 [7]",
    "function attrs": "[4]",
    "batch function": "[2, 4]",
    "unknown rank": "[1, 2]",
    "scalar shape": "IllegalArgumentException",
    "keywords": "5 6 [6, 7]",
    "default names": "Placeholder Placeholder_1",
    "bytes": "61ff0062",
    "null string": "NullPointerException",
    "closed tensor": "IllegalStateException",
    "another graph": "IllegalArgumentException",
}


@pytest.fixture(scope="module")
def seen(observe):
    return observe("Faults")


def node(seen, op):
    return message_class("NodeDef").FromString(bytes.fromhex(seen[op]))


@pytest.mark.parametrize("kind", EXPECTED)
def test_fault_is_absent(seen, kind):
    assert seen[kind] == EXPECTED[kind]


def test_nodes_equal_pythons(seen):
    import tensorflow as tf

    with tf.Graph().as_default():
        dtypes = {"i": tf.int32, "f": tf.float32, "s": tf.string}
        i, f, s = (tf.raw_ops.Placeholder(dtype=dtype, name=name) for name, dtype in dtypes.items())
        metadata = {"topology": b"\n\xff\0", "use_tpu": False, "device_assignment": [0, 1], "host_compute_core": ["a"]}
        lists = {"sample_splits": [i, i], "embedding_indices": [i, i], "aggregation_weights": [f, f]}
        operations = [
            tf.raw_ops.TPUReplicateMetadata(num_replicas=2, **metadata),
            tf.raw_ops.DynamicEnqueueTPUEmbeddingRaggedTensorBatch(
                **lists, mode_override=s, device_ordinal=i, table_ids=[0, 1], combiners=["sum", "mean"]
            ),
        ]
    for operation in operations:
        assert node(seen, operation.type) == message_class("NodeDef").FromString(operation.node_def.SerializeToString())


def test_awkward_defaults(seen):
    assert node(seen, "DebugNumericSummary").attr["lower_bound"].f == -math.inf
    assert node(seen, "PrintV2").attr["end"].s == b"\n"
    assert node(seen, "SnapshotDataset").attr["shard_size_bytes"].i == 10737418240


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("tf.split(tf.constant(0), tf.constant(1), 2L)", "tf.split(tf.constant(0), tf.constant(1))"),
        ("tf.addV2(tf.constant(1), tf.constant(1))", "tf.addV2(tf.constant(1), tf.constant(1f))"),
        ("tf.floor(tf.constant(1f))", 'tf.floor(tf.constant("1"))'),
    ],
)
def test_the_compiler_refuses_a_missing_attr_or_a_wrong_type(bindings, right, wrong):
    template = "class %s { Object call(org.tensorflow.op.Ops tf) { return %s; } }"
    with pytest.raises(CompileError) as refusal:
        compile_jar({"Right.java": template % ("Right", right), "Wrong.java": template % ("Wrong", wrong)}, bindings)
    assert refusal.value.by_file.keys() == {"Wrong.java"}
