"""Running an example on this machine's own TPU. Whatever can be shared with a device that CI runs lives elsewhere."""

import contextlib
import os
import sys
import weakref
from typing import Any

import tensorflow as tf
from tensorflow.core.protobuf.tpu.topology_pb2 import TopologyProto, TPUHardwareFeature
from tensorflow.core.protobuf.tpu.tpu_embedding_configuration_pb2 import TPUEmbeddingConfiguration
from tensorflow.python.eager import context

from opdoc.conformance.protocol import Job, ReplyMessage
from opdoc.conformance.worker.compiling import run_compiled
from opdoc.conformance.worker.example import Example, encode_outputs
from opdoc.conformance.worker.replication import HostGraph

_initialised: weakref.WeakSet[Any] = weakref.WeakSet()  # Eager contexts: each case with state gets a new one.


def initialise() -> Any:
    """Resets the TPU, and returns its topology."""
    if not tf.config.list_physical_devices("TPU"):
        sys.stderr.write("TensorFlow finds no TPU, or another process holds it.\n")
        sys.stderr.flush()
        os._exit(1)  # An orderly exit would wait for the thread that reads jobs.
    # Any other name would have the resolver ask a metadata server.
    topology = tf.tpu.experimental.initialize_tpu_system(tf.distribute.cluster_resolver.TPUClusterResolver("local"))
    _initialised.add(context.context())
    return topology


def on_core(example: Example, job: Job) -> ReplyMessage:
    if context.context() not in _initialised:
        initialise()
    return run_compiled(example, job)


def from_host(example: Example, job: Job) -> ReplyMessage:
    """For a case that drives the TPU itself: replication, infeed and outfeed, embeddings."""
    return on_topology(example, initialise())


def on_topology(example: Example, topology: Any) -> ReplyMessage:
    host = HostGraph(example)
    if misfit := assign_devices(host, topology):
        return {"skipped": misfit}
    return run_in_steps(host, [value.numpy() for value in example.values()])


def assign_devices(host: HostGraph, topology: Any) -> str:
    """Places every node. Returns why the case does not fit this TPU, if it does not."""
    cores = topology.num_tasks * topology.num_tpus_per_task
    for op in (*host.before, *host.after):
        is_setup = op.type == "ConfigureTPUEmbedding"
        if is_setup and (misfit := _why_no_embeddings(op.get_attr("config"), topology, cores)):
            return misfit
        if not op.type.startswith("TPUReplicated"):
            op._set_device("/device:TPU_SYSTEM:0" if is_setup else "/device:CPU:0")
    if host.cluster:
        replicas = host.metadata.get_attr("num_replicas")
        if replicas > cores:
            return f"the case needs {replicas} cores, and this TPU has {cores}"
        assignment = tf.tpu.experimental.DeviceAssignment.build(topology, num_replicas=replicas)
        coordinates = tf.compat.v1.AttrValue.ListValue(i=assignment.core_assignment.flatten().tolist())
        host.metadata._set_attr("topology", tf.compat.v1.AttrValue(s=topology.serialized()))
        host.metadata._set_attr("device_assignment", tf.compat.v1.AttrValue(list=coordinates))
    return ""


def _why_no_embeddings(config: bytes, topology: Any, cores: int) -> str:
    feature = TopologyProto.FromString(topology.serialized()).tpu_hardware_feature.embedding_feature
    if feature != TPUHardwareFeature.V1:  # V2 is SparseCores, which other ops drive.
        has = TPUHardwareFeature.EmbeddingFeature.Name(feature)
        return f"the case needs the embedding feature V1, and this TPU's is {has}"
    wanted = TPUEmbeddingConfiguration.FromString(config).num_tensor_cores
    return "" if wanted == cores else f"the case configures embeddings for {wanted} cores, and this TPU has {cores}"


def run_in_steps(host: HostGraph, values: list[Any]) -> ReplyMessage:
    """Sets up and enqueues in the order written, then computes and dequeues, and last reads embedding tables back."""
    feeds = dict(zip(host.placeholders, values, strict=True))
    outputs = dict(enumerate(host.outputs))
    tables = {at: output for at, output in outputs.items() if output.op.inputs[0].op.type.startswith("Retrieve")}
    config = tf.compat.v1.ConfigProto(allow_soft_placement=False)
    # A session would take the older bridge. `tpu-lowered` and tf.function take the MLIR one, which lacks this op.
    if all(op.type != "InfeedDequeue" for op in host.cluster):
        config.experimental.mlir_bridge_rollout = config.experimental.MLIR_BRIDGE_ROLLOUT_ENABLED
    with contextlib.closing(tf.compat.v1.Session(graph=host.graph, config=config)) as session:
        for op in host.before:
            if not op.outputs:
                session.run(op, feeds)
        fetched = session.run({at: output for at, output in outputs.items() if at not in tables}, feeds)
        fetched |= session.run(tables, feeds)
    return encode_outputs(host.outputs, [fetched[at] for at in outputs])
