"""Doing what a job asks: one function for each `protocol.Step`."""

import contextlib
import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.util._pywrap_util_port import IsMklEnabled

from opdoc.conformance.protocol import Job, ReplyMessage, Step, encode_bytes
from opdoc.conformance.scratch import SCRATCH_VARIABLE, empty_folder
from opdoc.conformance.worker import lowering, replication, tpu
from opdoc.conformance.worker.compiling import run_compiled
from opdoc.conformance.worker.example import (
    Example,
    catching_errors,
    encode_outputs,
    encode_values,
    last_operations,
    placed_on,
)

tf.config.set_visible_devices([], "GPU")
tf.config.set_soft_device_placement(False)
tf.debugging.disable_traceback_filtering()

# No rewriting, so that the op under test is what runs.
_SESSION_CONFIG = tf.compat.v1.ConfigProto(allow_soft_placement=False, device_count={"GPU": 0})
_SESSION_CONFIG.graph_options.rewrite_options.disable_meta_optimizer = True
_SESSION_CONFIG.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0


def run_job(job: Job) -> ReplyMessage:
    if job["has_state"]:
        _forget_resources()
    reply = catching_errors(lambda: _STEPS[job["step"]](Example(job), job))
    if not empty_folder(Path(os.environ[SCRATCH_VARIABLE])):  # On Windows, a resource holds its file.
        _forget_resources()
    return reply


def _forget_resources() -> None:
    """Named resources outlive their handles in an eager context, and would reach the next case."""
    context._reset_context()
    gc.freeze()  # That collected garbage, and would walk the survivors again each time.
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_soft_device_placement(False)


def _in_graph_and_eagerly(example: Example, job: Job) -> ReplyMessage:
    reply = catching_errors(lambda: _in_graph(example, job))
    reply["uses_onednn"] = IsMklEnabled()
    if job["is_eager"]:
        empty_folder(Path(os.environ[SCRATCH_VARIABLE]))
        eager = _eagerly(example, job)
        later = eager.pop("more", [])
        # A graph that cannot be built has one reply for all its runs.
        reply["more"] = reply.get("more") or [reply.copy() for _ in later]
        for in_graph, eagerly in zip((reply, *reply["more"]), (eager, *later), strict=True):
            in_graph["eager"] = eagerly
    return reply


def _eagerly(example: Example, job: Job) -> ReplyMessage:
    def run(inputs: list[Any]) -> ReplyMessage:
        with placed_on(job["placement"]):
            return encode_values(example(*inputs))

    return example.each_run(run)


def _in_graph(example: Example, job: Job) -> ReplyMessage:
    graph, placeholders, outputs = example.build(job["placement"])
    reply: ReplyMessage = {"graph": encode_bytes(graph.as_graph_def().SerializeToString())}
    if not job["is_run"]:
        return reply
    fetches = [outputs, last_operations(graph)]

    def run(inputs: list[Any]) -> ReplyMessage:
        feeds = dict(zip(placeholders, inputs, strict=True))
        return encode_outputs(outputs, session.run(fetches, feeds)[0])

    with contextlib.closing(tf.compat.v1.Session(graph=graph, config=_SESSION_CONFIG)) as session:
        return reply | example.each_run(run, as_arrays=True)


_STEPS: dict[Step, Callable[[Example, Job], ReplyMessage]] = {
    "graph": _in_graph_and_eagerly,
    "eager": _eagerly,
    "compile": run_compiled,
    "lower-for-tpu": lowering.lower,
    "run-lowered": lowering.run_lowered,
    "tpu-bridge": replication.through_bridge,
    "tpu-core": tpu.on_core,
    "tpu-host": tpu.from_host,
}
