"""Faults that users have met in other bindings, ruled out in C#, VB and F# on the real TensorFlow."""

import math

import pytest

from opdoc.languages.building import CompileError
from opdoc.registry.protos import message_class
from tests.dotnet.support import COMPILED, program
from tests.support import observations

pytestmark = pytest.mark.slow

EXPECTED = {
    "list input": "[1, 2, 3]",
    "required attr": "[1, 2] [3, 4]",
    "outputs by name": "Resource Float",
    "empty output lists": "0 [7]",
    "function attrs": "[4]",
    "unknown rank": "[1, 2] [1, 2]",
    "scalar shape": "InvalidArgument",
    "keywords": "5 6 [6, 7]",
    "default names": "Placeholder Placeholder_1",
    "bytes": "61FF0062",
    "collections": "600",
    "null string": "ArgumentNullException",
    "disposed tensor": "ObjectDisposedException",
    "another graph": "ArgumentException",
    "batch function": "[2, 4]",
}
SPLIT_WITHOUT_ITS_ATTR = {
    "csharp": ("new OpDoc.TensorFlow.Graph().Split(null, null);", "CS7036.*num_split"),
    "vb": (
        "Module M\nSub Main()\nCall New OpDoc.TensorFlow.Graph().Split(Nothing, Nothing)\nEnd Sub\nEnd Module",
        "BC30455.*num_split",
    ),
    "fsharp": ("(new OpDoc.TensorFlow.Graph()).Split(null, null) |> ignore", "FS0501.*num_split"),
}


@pytest.fixture(scope="module", params=COMPILED)
def seen(request, standard, compile_program, launch):
    target = standard(request.param)
    return observations(launch(compile_program(target, program(f"Faults.{target.extension}"))))


@pytest.fixture(scope="module")
def python_nodes():
    import tensorflow as tf

    ops = tf.raw_ops
    with tf.Graph().as_default() as graph:
        types = {"i": tf.int32, "f": tf.float32, "s": tf.string, "v": tf.variant}
        i, f, s, v = (ops.Placeholder(dtype=dtype, name=name) for name, dtype in types.items())
        ops.DebugNumericSummary(input=f)
        ops.PrintV2(input=s)
        ops.SnapshotDataset(input_dataset=v, path=s, output_types=[tf.float32], output_shapes=[[]])
        ops.TPUReplicateMetadata(
            num_replicas=2, topology=b"\n\xff\0", use_tpu=False, device_assignment=[0, 1], host_compute_core=["a"]
        )
        ops.DynamicEnqueueTPUEmbeddingRaggedTensorBatch(
            sample_splits=[i, i],
            embedding_indices=[i, i],
            aggregation_weights=[f, f],
            mode_override=s,
            device_ordinal=i,
            table_ids=[0, 1],
            combiners=["sum", "mean"],
        )
    return {op.type: parse_node(op.node_def.SerializeToString()) for op in graph.get_operations()}


def parse_node(data):
    return message_class("NodeDef").FromString(data)


@pytest.mark.parametrize("kind", EXPECTED)
def test_fault_is_absent(seen, kind):
    assert seen[kind] == EXPECTED[kind]


@pytest.mark.parametrize(
    "op", ["TPUReplicateMetadata", "DynamicEnqueueTPUEmbeddingRaggedTensorBatch", "PrintV2", "SnapshotDataset"]
)
def test_node_equals_pythons(seen, python_nodes, op):
    assert parse_node(bytes.fromhex(seen[op])) == python_nodes[op]


def test_awkward_defaults(seen):
    def attrs(op):
        return parse_node(bytes.fromhex(seen[op])).attr

    assert attrs("DebugNumericSummary")["lower_bound"].f == -math.inf
    assert attrs("PrintV2")["end"].s == b"\n"
    assert attrs("SnapshotDataset")["shard_size_bytes"].i == 10737418240


@pytest.mark.parametrize("name", COMPILED)
def test_a_required_attr_cannot_be_left_out(standard, compile_program, name):
    source, message = SPLIT_WITHOUT_ITS_ATTR[name]
    with pytest.raises(CompileError, match=message):
        compile_program(standard(name), source)
