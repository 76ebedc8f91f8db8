"""Any tf.raw_ops call works unchanged, and builds the same graph."""

import functools
import inspect

import pytest
import tensorflow as tf

from opdoc import ops
from opdoc.cases import cases_by_op
from opdoc.cases.kit import NotApplicable
from opdoc.conformance.limits import Limits
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.worker.example import Example
from opdoc.languages.base import Context
from opdoc.registry import installed_registry


@pytest.mark.slow
def test_every_signature_is_that_of_raw_ops():
    shared = [name for name in installed_registry() if hasattr(tf.raw_ops, name)]
    assert len(shared) > 1300
    for name in shared:
        ours, theirs = (inspect.signature(getattr(layer, name)).parameters for layer in (ops, tf.raw_ops))
        assert list(ours) == list(theirs), name
        for parameter in ours.values():
            mine, wanted = parameter.default, theirs[parameter.name].default
            if mine is not None:
                assert mine == pytest.approx(wanted, rel=1e-5) if isinstance(mine, float) else mine == wanted, name
            assert (mine is parameter.empty) == (wanted is parameter.empty), name


class RawOps:
    """tf.raw_ops, with positional arguments."""

    def __getattr__(self, name):
        ours = getattr(ops, name)
        theirs = getattr(tf.raw_ops, name, ours)
        return lambda *given, **named: theirs(**inspect.signature(ours).bind(*given, **named).arguments)


@pytest.mark.slow
def test_each_ops_example_builds_the_graph_that_raw_ops_builds(tmp_path):
    registry = installed_registry()
    testee = PythonTestee(Context(registry), tmp_path, Limits())
    compared = 0
    for cases in cases_by_op(registry).values():
        try:
            program = cases[0].build(registry).program if cases and not cases[0].refused else None
        except NotApplicable:
            continue
        if program is None or program.functions:  # Each trace numbers its functions anew.
            continue
        example = Example(testee.job(Request(program), "graph"))
        graphs = []
        for layer in (ops, RawOps()):
            example.names["ops"] = layer
            try:
                graphs.append(example.build()[0].as_graph_def())
            except (ValueError, NotImplementedError) as error:
                graphs.append(type(error))
        assert graphs[0] == graphs[1], program.name
        compared += 1
    assert compared > 500


def under_every_scope(layer, x):
    graph = tf.compat.v1.get_default_graph()
    nodes = [layer.Neg(x=x, name=name) for name in (None, "", "given", "given", "exact/")]
    with tf.name_scope("outer"), tf.device("/cpu:0"), tf.control_dependencies([nodes[0], nodes[1].op]):
        nodes.append(layer.AddN(inputs=[nodes[0], x]))
        with graph.colocate_with(x), graph.gradient_override_map({"Sign": "Identity"}):
            nodes.append(layer.Sign(x=x, name="_inner"))
            nodes.append(layer.Sign(x=x))
    with graph.container("box"), graph._attr_scope({"_mark": tf.compat.v1.AttrValue(b=True)}):
        layer.VarHandleOp(dtype=tf.float32, shape=[])
    return nodes


def test_scopes_apply_as_for_raw_ops():
    def plain(layer):
        with tf.Graph().as_default() as graph:
            x = tf.constant(1.0)
            under_every_scope(layer, x)
            tf.compat.v1.cond(x > 0, lambda: layer.Neg(x=x), lambda: x)
            return [op.node_def for op in graph.get_operations() if "If" not in op.type]

    def traced(layer):
        function = tf.function(functools.partial(under_every_scope, layer), autograph=False)
        return function.get_concrete_function(tf.TensorSpec([])).graph.as_graph_def()

    assert plain(ops) == plain(tf.raw_ops)
    assert traced(ops) == traced(tf.raw_ops)


@pytest.mark.parametrize("layer", [ops, tf.raw_ops])
def test_bad_nodes_are_refused_as_by_raw_ops(layer):
    with tf.Graph().as_default() as graph:
        x = tf.ones([2, 3])
        with pytest.raises(ValueError, match="Dimensions must be equal"):
            layer.MatMul(a=x, b=x)
        with pytest.raises(ValueError, match="not a valid"):
            layer.Neg(x=x, name="no spaces")
        with pytest.raises(ValueError, match="SIDEWAYS"):
            layer.MirrorPad(input=x, paddings=tf.ones([2, 2], tf.int32), mode="SIDEWAYS")
        graph.finalize()
        with pytest.raises(RuntimeError, match="finalized"):
            layer.Neg(x=x)


@pytest.mark.parametrize("layer", [ops, tf.raw_ops])
def test_a_default_of_raw_ops_beats_that_of_the_op_def(layer):
    with tf.Graph().as_default():
        x, indices = tf.zeros([1]), tf.zeros([1], tf.int64)
        inputs = [[indices], [indices], [x], [x], x, x, [indices], [x], [x], x, "squared_loss", 0.0, 1.0, 1, 1]
        outputs = layer.SdcaOptimizer(**inspect.signature(ops.SdcaOptimizer).bind(*inputs).arguments)
    assert outputs.out_example_state_data.op.get_attr("adaptative") is True


def test_op_callbacks_see_the_calls():
    seen = []

    def callback(op_type, *_, **__):
        seen.append(tf.compat.as_str(op_type))

    from tensorflow.python.framework import op_callbacks

    x = tf.constant(1.0)
    op_callbacks.add_op_callback(callback)
    try:
        ops.Neg(x)
        ops.Squeeze(x, [])
        ops.Cast(x, "int32")
        tf.function(ops.Sign).get_concrete_function(x)
    finally:
        op_callbacks.remove_op_callback(callback)
    assert [op for op in seen if op in ("Neg", "Squeeze", "Cast", "Sign")] == ["Neg", "Squeeze", "Cast", "Sign"]
