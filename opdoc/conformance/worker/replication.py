"""An example as a replicated TPU computation, and TensorFlow's TPU bridge, which turns that into a program.

As in `tf.compat.v1.tpu.replicate`, the nodes from `TPUReplicateMetadata` up to the first `TPUReplicatedOutput` run on
the TPU, and all others on its host.
"""

import re
from typing import Any

import tensorflow as tf
from tensorflow.python import pywrap_mlir

from opdoc.conformance.protocol import Job, ReplyMessage
from opdoc.conformance.worker.example import Example

_BRIDGE = "tf-replicated-clustering-bridge-v2"
_CLUSTER = tf.compat.v1.AttrValue(s=b"cluster")


class HostGraph:
    def __init__(self, example: Example) -> None:
        self.graph, self.placeholders, outputs = example.build()
        operations = self.graph.get_operations()
        types = [op.type for op in operations]
        start, end = (
            types.index(op_type) if op_type in types else len(types)
            for op_type in ("TPUReplicateMetadata", "TPUReplicatedOutput")
        )
        self.before, self.cluster, self.after = operations[:start], operations[start:end], operations[end:]
        for op in operations:
            # The host's nodes are ordered by when they are run, since a dequeue has to overlap the computation.
            inner = [earlier for earlier in op.control_inputs if op in self.cluster and earlier in self.cluster]
            op._remove_all_control_inputs()
            op._add_control_inputs(inner)
            if op in self.cluster:
                op._set_attr("_tpu_replicate", _CLUSTER)
            elif op.type == "TPUCompilationResult":
                op._set_attr("_tpu_compilation_status", _CLUSTER)
        with self.graph.as_default():
            # The bridge replaces the replication nodes, so they cannot be fetched.
            self.outputs = [tf.identity(output) for output in outputs]

    @property
    def metadata(self) -> Any:
        return self.cluster[0]


def through_bridge(example: Example, job: Job) -> ReplyMessage:
    host = HostGraph(example)
    fetches = [output.op.name for output in host.outputs]
    imported = pywrap_mlir.import_graphdef(host.graph.as_graph_def(), "", False, [], [], [], fetches)
    try:
        module = tf.mlir.experimental.run_pass_pipeline(imported, _BRIDGE)
    except tf.errors.OpError as error:
        # Such a kernel may come with the driver, so this is no verdict on hardware.
        if lacking := re.search(r"'tf\.(\w+)' op isn't compilable", error.message):
            return {"skipped": f"needs TPU hardware: without libtpu the TPU bridge has no kernel for {lacking[1]}"}
        raise
    replicate = re.search(r"tf_device\.replicate\b.*\bn = (\d+) :", module)
    replicas, wanted = int(replicate[1]) if replicate else 1, host.metadata.get_attr("num_replicas")
    if replicas != wanted:
        raise AssertionError(f"the TPU bridge made {replicas} replicas, not {wanted}")
    if module.count('"tf_device.cluster_func"') != 1 or '"tf.TPUReplicate' in module:
        raise AssertionError("the TPU bridge did not turn the replicated nodes into one computation")
    return {"not_run": f"the TPU bridge made one computation with {replicas} replica{'s' * (replicas != 1)} of it"}
