"""An example as one XLA function, for every device that compiles."""

from typing import Any

import tensorflow as tf
from tensorflow.python.ops import handle_data_util

from opdoc.conformance.protocol import Job, ReplyMessage
from opdoc.conformance.worker.example import Example, encode_values, last_operations

_latest: dict[str, Any] = {}  # By its source. Shrinking sends one program again and again, with other values.


class _VariablesOutside:
    """An op layer that creates variables outside the function being traced, since XLA cannot create one."""

    def __init__(self, ops: Any) -> None:
        self._ops = ops

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ops, name)

    def VarHandleOp(self, **attrs: Any) -> Any:
        with tf.init_scope():
            handle = self._ops.VarHandleOp(**attrs)
        # As a tf.Variable's handle does. Without it, some shape functions take the variable for a scalar.
        handle_data = handle_data_util.create_handle_data(tf.TensorShape(attrs["shape"]), tf.as_dtype(attrs["dtype"]))
        handle_data_util.set_handle_data(handle, handle_data)
        return handle


def with_effects(example: Example, *inputs: Any) -> list[Any]:
    """Traces the example, and keeps the nodes that give no output from being pruned."""
    outputs = example(*inputs)
    graph = tf.compat.v1.get_default_graph()
    if effects := [op for op in last_operations(graph) if not op.outputs]:
        # Through a node of our own: TensorFlow lists stateful ones itself, and refuses a repeat.
        with tf.control_dependencies(effects):
            graph.control_outputs.append(tf.no_op())
    return outputs


def run_compiled(example: Example, job: Job) -> ReplyMessage:
    """The inputs are arguments, so folding cannot stand in for a kernel."""
    if "ops" in example.names:
        example.names["ops"] = _VariablesOutside(example.names["ops"])
    function = tf.function(lambda *tensors: with_effects(example, *tensors), jit_compile=True, autograph=False)
    source = repr([job["functions"], job["inputs"], job["body"], job["outputs"]])
    function = function if job["has_state"] else _latest.get(source, function)
    _latest.clear()
    _latest[source] = function

    def run(inputs: list[Any]) -> ReplyMessage:
        with tf.device(job["placement"]):
            return encode_values(function(*inputs))

    return example.each_run(run)
