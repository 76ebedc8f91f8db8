"""Run by the TPU build. Takes each job on stdin down the hardware's path, and prints the error at which it stops."""

import json
import sys
from functools import partial

import tensorflow as tf
from tensorflow.core.protobuf.tpu.topology_pb2 import TopologyProto

from opdoc.conformance.worker.example import Example, catching_errors
from opdoc.conformance.worker.tpu import on_topology


def topology(cores_a_chip, embedding_feature="V1"):
    """Of one host with four chips."""
    places = [number for y in (0, 1) for x in (0, 1) for core in range(cores_a_chip) for number in (x, y, 0, core)]
    described = TopologyProto(
        mesh_shape=[2, 2, 1, cores_a_chip],
        num_tasks=1,
        num_tpu_devices_per_task=4 * cores_a_chip,
        device_coordinates=places,
        tpu_hardware_feature={"embedding_feature": embedding_feature},
    )
    return tf.tpu.experimental.Topology(described.SerializeToString())


if __name__ == "__main__":
    replies = {
        name: catching_errors(partial(on_topology, Example(job), topology(2 if name.endswith("8_cores") else 1)))
        for name, job in json.load(sys.stdin).items()
    }
    print(json.dumps(replies))
