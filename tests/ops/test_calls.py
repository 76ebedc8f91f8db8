"""`opdoc.ops` on real TensorFlow, in every mode."""

import contextlib
import inspect
import math
import pickle
import typing

import numpy as np
import pytest
import tensorflow as tf

from opdoc import ops
from opdoc.registry import installed_registry


def eagerly(work):
    return tf.nest.map_structure(lambda tensor: tensor.numpy().tolist(), work())


def in_function(work):
    return eagerly(tf.function(work))


def compiled(work):
    return eagerly(tf.function(work, jit_compile=True))


def in_graph(work):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        return tf.nest.map_structure(lambda value: np.asarray(value).tolist(), session.run(work()))


anywhere = pytest.mark.parametrize("run", [eagerly, in_function, compiled, in_graph])
uncompiled = pytest.mark.parametrize("run", [eagerly, in_function, in_graph])
either_mode = pytest.mark.parametrize("mode", [contextlib.nullcontext, lambda: tf.Graph().as_default()])


@anywhere
@pytest.mark.parametrize("make", [list, lambda rows: np.array(rows, np.float32), tf.constant])
def test_positional_and_keyword_arguments(run, make):
    assert run(lambda: ops.MatMul(make([[1.0, 2.0]]), make([[3.0, 5.0]]), True)) == [[3, 5], [6, 10]]
    assert run(lambda: ops.MatMul(b=make([[3.0, 5.0]]), a=make([[1.0, 2.0]]), transpose_b=True)) == [[13]]


@anywhere
def test_lists_go_in_and_come_out(run):
    assert run(lambda: ops.ConcatV2([[1, 2], [3]], axis=0)) == [1, 2, 3]
    assert run(lambda: ops.Split(0, [1, 2, 3, 4], num_split=2)) == [[1, 2], [3, 4]]
    assert run(lambda: ops.Split(0, [1, 2], num_split=1)) == [[1, 2]]


def test_a_required_attr_is_required():
    with pytest.raises(TypeError, match=r"Split.*num_split"):
        ops.Split(0, [1, 2, 3, 4])


@uncompiled
def test_every_output_has_a_name(run):
    def parse():
        return ops.ParseSingleExample(b"", [[7.0]], 0, [], ["key"], [], [[1]])

    assert run(parse)._asdict() == {
        "sparse_indices": [],
        "sparse_values": [],
        "sparse_shapes": [],
        "dense_values": [[7]],
    }
    array = ops.TensorArrayV3(2, tf.float32)
    assert (array.handle.dtype, array.flow.dtype) == (tf.resource, tf.float32)


@anywhere
def test_function_attrs(run):
    def branch():
        up, down = (
            tf.function(step).get_concrete_function(tf.TensorSpec([1], tf.int32))
            for step in (lambda x: x + 1, lambda x: x - 1)
        )
        return [ops.If(tf.constant(taken), [tf.constant([3])], [tf.int32], up, down) for taken in (True, False)]

    assert run(branch) == [[[4]], [[2]]]


def test_an_unknown_rank_is_not_a_scalar():
    assert eagerly(lambda: ops.EnsureShape([1, 2], None)) == [1, 2]
    with pytest.raises(tf.errors.InvalidArgumentError, match="not compatible"):
        ops.EnsureShape([1, 2], [])
    with tf.Graph().as_default():
        assert [ops.Placeholder(tf.int32, shape).shape.rank for shape in (None, [], [None])] == [None, 0, 1]


def test_default_node_names_do_not_collide():
    with tf.Graph().as_default():
        assert [ops.Placeholder(tf.int32).op.name for _ in "ab"] == ["Placeholder", "Placeholder_1"]


@uncompiled
def test_bytes_are_not_text(run):
    def join():
        return ops.DecodeRaw(ops.StringJoin([tf.constant("a"), tf.constant("b")], b"\xff\x00"), tf.uint8)

    assert run(join) == [0x61, 0xFF, 0x00, 0x62]


def test_awkward_defaults():
    def default(function, parameter):
        return inspect.signature(function).parameters[parameter].default

    assert default(ops.DebugNumericSummary, "lower_bound") == -math.inf
    assert default(ops.PrintV2, "end") == "\n"
    assert default(ops.SnapshotDataset, "shard_size_bytes") == 10737418240


@anywhere
def test_none_means_the_default(run):
    assert run(lambda: ops.LeakyRelu(tf.constant(-5.0), alpha=None)) == -1
    assert run(lambda: ops.LeakyRelu(-5.0, alpha=None)) == -1


def test_a_removed_op_points_to_its_replacement():
    assert "MatrixInverse instead" in ops.BatchMatrixInverse.__deprecated__
    assert "MatrixInverse instead" in ops.BatchMatrixInverse.__doc__
    with tf.Graph().as_default(), pytest.raises(NotImplementedError, match="MatrixInverse instead"):
        ops.BatchMatrixInverse(tf.eye(2))


def test_an_op_that_raw_ops_lacks():
    assert not hasattr(tf.raw_ops, "XlaSort")
    assert compiled(lambda: ops.XlaSort([3, 1, 2])) == [1, 2, 3]


@pytest.mark.parametrize("run", [eagerly, in_function, compiled])
@pytest.mark.parametrize("other", [[[1.0, 2.0]], tf.constant([[1.0, 2.0]])])
def test_gradients_of_a_captured_variable(run, other):
    variable = tf.Variable([[3.0, 4.0]])

    def gradient():
        with tf.GradientTape() as tape:
            product = ops.MatMul(variable, other, transpose_b=True)
            loss = ops.TopKV2(ops.Square(ops.Split(1, product, 1)[0]), 1).values
        return tape.gradient(loss, variable)

    assert run(gradient) == [[22, 44]]


def test_effects_in_a_function_keep_their_order():
    variable = tf.Variable(1.0)

    @tf.function
    def step(x):
        ops.AssignVariableOp(variable.handle, x)
        ops.AssignAddVariableOp(variable.handle, x)
        return ops.ReadVariableOp(variable.handle, tf.float32)

    assert step(tf.constant(4.0)) == 8


def test_inside_control_flow_with_gradients():
    @tf.function
    def power(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            _, y = tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, ops.Mul(ops.Abs(y), x)), (0, x))
        return tape.gradient(y, x)

    assert power(tf.constant(2.0)) == 12


def test_no_outputs_give_the_operation_in_a_graph_and_none_eagerly():
    assert ops.Assert(True, [1]) is None
    with tf.Graph().as_default():
        assert ops.Assert(True, [1]).type == "Assert"


def test_ragged_tensors_are_dispatched():
    assert ops.Acosh(tf.ragged.constant([[1.0], []])).to_list() == [[0.0], []]


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("AddV2", {"x": 1, "y": np.float64(2)}),
        ("AddV2", {"x": 1, "y": tf.constant(2, tf.int64)}),
        ("AddV2", {"x": np.int8(1), "y": 2}),
        ("AddV2", {"x": 1.5, "y": 2}),
        ("Sqrt", {"x": [4.0]}),
        ("Sum", {"input": [[1, 2]], "axis": np.int64(1), "keep_dims": True}),
        ("Pack", {"values": (1, tf.constant(2.0, tf.float64))}),
        ("IdentityN", {"input": [1, "a", np.float16(2)]}),
        ("Cast", {"x": 1.5, "DstT": np.int8}),
        ("Cast", {"x": 1.5, "DstT": "int8"}),
        ("Fill", {"dims": tf.TensorShape([2]), "value": True}),
        ("RangeDataset", {"start": 0, "stop": 1.5, "step": 1, "output_types": [tf.int64], "output_shapes": [[]]}),
        ("Squeeze", {"input": [[1]], "axis": (np.int32(0),)}),
        ("Complex", {"real": 1, "imag": 2}),
    ],
)
@either_mode
def test_values_convert_as_for_raw_ops(mode, op, arguments):
    def outcome(layer):
        with mode():
            try:
                tensors = tf.nest.flatten(getattr(layer, op)(**arguments))
            except (TypeError, RuntimeError, tf.errors.OpError) as error:
                return type(error)
            return [(tensor.dtype, tensor.shape, str(tf.get_static_value(tensor))) for tensor in tensors]

    assert outcome(ops) == outcome(tf.raw_ops)


@pytest.mark.parametrize(
    ("op", "call", "argument"),
    [
        ("MatMul", lambda: ops.MatMul(tf.eye(2), tf.eye(2, dtype=tf.int32)), "b"),
        ("MatMul", lambda: ops.MatMul(tf.eye(2), tf.eye(2), transpose_a="yes"), "transpose_a"),
        ("MatMul", lambda: ops.MatMul(tf.eye(2), "text"), "b"),
        ("MatMul", lambda: ops.MatMul(None, tf.eye(2)), "a"),
        ("Split", lambda: ops.Split(0.5, [1, 2], 2), "axis"),
        ("ConcatV2", lambda: ops.ConcatV2(3, 0), "values"),
        ("Squeeze", lambda: ops.Squeeze(tf.eye(1), 0), "axis"),
        ("Cast", lambda: ops.Cast(tf.eye(1), "no such type"), "DstT"),
        ("DynamicStitch", lambda: ops.DynamicStitch([[0], [1]], [[1.0]]), "data"),
        ("StringJoin", lambda: ops.StringJoin([["a", None]]), "inputs"),
    ],
)
@either_mode
def test_errors_name_the_op_and_the_argument(mode, op, call, argument):
    kinds = (TypeError, ValueError, tf.errors.InvalidArgumentError)
    with mode(), pytest.raises(kinds, match=f"{op}: argument '{argument}'"):
        call()


def test_a_tensor_of_another_graph_is_refused():
    with tf.Graph().as_default():
        foreign = tf.constant(1.0)
    with tf.Graph().as_default(), pytest.raises(ValueError, match="same graph"):
        ops.AddV2(tf.constant(1.0), foreign)


def test_a_ref_op_says_that_it_needs_a_graph():
    with pytest.raises(RuntimeError, match="Assign does not support eager execution, because 'ref'"):
        ops.Assign(1.0, 2.0)


def test_remembered_attrs_are_not_mixed_up():
    with tf.Graph().as_default():
        x = tf.eye(2)
        assert [str(ops.LeakyRelu(x, alpha).op.get_attr("alpha")) for alpha in (0.0, -0.0)] == ["0.0", "-0.0"]
        ops.MatMul(x, x, True)
        with pytest.raises(TypeError, match="transpose_a"):
            ops.MatMul(x, x, 1)


def test_functions_look_like_written_ones():
    assert "transposed" in ops.MatMul.__doc__
    assert "def MatMul(" in inspect.getsource(ops.MatMul)
    assert typing.get_args(typing.get_type_hints(ops.Conv2D)["padding"]) == ("SAME", "VALID", "EXPLICIT")
    assert pickle.loads(pickle.dumps(ops.MatMul)) is ops.MatMul
    assert pickle.loads(pickle.dumps(ops.Unique([1, 1]))).y == [1]


def test_it_has_the_public_ops_and_no_others():
    assert dir(ops) == list(installed_registry())
    with pytest.raises(AttributeError, match="no such public op"):
        ops.TestStringOutput  # noqa: B018 - importing TensorFlow registers it.
