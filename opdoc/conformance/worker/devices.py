"""Running an example on each device."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context

from opdoc.conformance.testees import empty_folder
from opdoc.conformance.worker.example import Example, Job, Reply, attempt, encode_bytes, encode_outputs, last_operations

tf.config.set_visible_devices([], "GPU")
tf.config.set_soft_device_placement(False)
tf.debugging.disable_traceback_filtering()

# No rewriting, so that the op under test is what runs.
_SESSION_CONFIG = tf.compat.v1.ConfigProto(allow_soft_placement=False, device_count={"GPU": 0})
_SESSION_CONFIG.graph_options.rewrite_options.disable_meta_optimizer = True
_SESSION_CONFIG.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0


def run_job(job: Job) -> Reply:
    if job["has_state"]:
        _forget_resources()
    return attempt(lambda: _DEVICES[job["device"]](Example(job), job))


def _forget_resources() -> None:
    """Named resources outlive their handles in an eager context, and would reach the next case."""
    context._reset_context()
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_soft_device_placement(False)


def _on_cpu(example: Example, job: Job) -> Reply:
    reply = attempt(lambda: _in_graph(example, job["is_run"]))
    if job["is_eager"]:
        empty_folder(Path(os.environ["OPDOC_SCRATCH"]))
        reply["eager"] = attempt(lambda: _values_of(example(*example.values())))
    return reply


def _in_graph(example: Example, is_run: bool) -> Reply:
    values = [value.numpy() for value in example.values()] if is_run else []
    with tf.Graph().as_default() as graph:
        placeholders = [tf.compat.v1.placeholder(spec.dtype, spec.shape, spec.name) for spec in example.specs()]
        outputs = example(*placeholders)
    reply = {"graph": encode_bytes(graph.as_graph_def().SerializeToString())}
    if not is_run:
        return reply
    with contextlib.closing(tf.compat.v1.Session(graph=graph, config=_SESSION_CONFIG)) as session:
        fetched, _ = session.run([outputs, last_operations(graph)], dict(zip(placeholders, values, strict=True)))
    return reply | encode_outputs(outputs, fetched)


def _values_of(tensors: list[Any]) -> Reply:
    return encode_outputs(tensors, [tensor.numpy() for tensor in tensors])


class _VariablesOutside:
    """An op layer that creates variables outside the function being traced, since XLA cannot create one."""

    def __init__(self, ops: Any) -> None:
        self._ops = ops

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ops, name)

    def VarHandleOp(self, **attrs: Any) -> Any:
        with tf.init_scope():
            return self._ops.VarHandleOp(**attrs)


def compiled(example: Example) -> Any:
    """The example as an XLA function of its inputs. They are arguments, so folding cannot stand in for a kernel."""
    if "ops" in example.names:
        example.names["ops"] = _VariablesOutside(example.names["ops"])

    def whole(*inputs: Any) -> list[Any]:
        outputs = example(*inputs)
        graph = tf.compat.v1.get_default_graph()
        graph.control_outputs.extend(op for op in last_operations(graph) if not op.outputs)
        return outputs

    return tf.function(whole, jit_compile=True, autograph=False)


def _under_xla(example: Example, job: Job) -> Reply:
    return _values_of(compiled(example)(*example.values()))


_DEVICES: dict[str, Callable[[Example, Job], Reply]] = {"cpu": _on_cpu, "xla": _under_xla}
