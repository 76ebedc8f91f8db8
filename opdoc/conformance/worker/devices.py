"""Running an example on each device."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf
from tensorflow.python.eager import context

from opdoc.conformance.testees import empty_folder
from opdoc.conformance.worker import lowering, replication, tpu
from opdoc.conformance.worker.compiling import run_compiled
from opdoc.conformance.worker.example import (
    Example,
    Job,
    Reply,
    attempt,
    encode_bytes,
    encode_outputs,
    encode_values,
    last_operations,
)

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
        reply["eager"] = attempt(lambda: encode_values(example(*example.values())))
    return reply


def _in_graph(example: Example, is_run: bool) -> Reply:
    values = [value.numpy() for value in example.values()] if is_run else []
    graph, placeholders, outputs = example.build()
    reply = {"graph": encode_bytes(graph.as_graph_def().SerializeToString())}
    if not is_run:
        return reply
    with contextlib.closing(tf.compat.v1.Session(graph=graph, config=_SESSION_CONFIG)) as session:
        fetched, _ = session.run([outputs, last_operations(graph)], dict(zip(placeholders, values, strict=True)))
    return reply | encode_outputs(outputs, fetched)


_DEVICES: dict[str, Callable[[Example, Job], Reply]] = {
    "cpu": _on_cpu,
    "xla": lambda example, job: run_compiled(example, "/device:CPU:0"),
    # The steps of the two TPU devices; testees/tpu.py chooses among them.
    "tpu-lowered": lowering.lower,
    "lowered-on-cpu": lowering.run_lowered,
    "tpu-bridge": replication.through_bridge,
    "tpu": tpu.on_core,
    "tpu-host": tpu.from_host,
}
