"""`opdoc diff`, and `opdoc check` on a graph of 100,000 nodes."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import OPDOC, Row, beside_import, run
from opdoc.registry.protos import Message, message_class

NODES = 100_000

# The other way to find out whether a graph loads.
_LOAD = (
    "import sys, tensorflow as tf; graph_def = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], 'rb').read())\n"
    "with tf.Graph().as_default(): tf.import_graph_def(graph_def)"
)


def large_graph(nodes: int) -> Message:
    """A chain of layers, each with weights of its own."""
    graph = message_class("GraphDef")(versions={"producer": 2474})
    floats = {"T": {"type": 1}}
    last = graph.node.add(name="x", op="Placeholder", attr={"dtype": {"type": 1}}).name
    for layer in range(nodes // 4):
        tensor = {"dtype": 1, "tensor_shape": {"dim": [{"size": 2}] * 2}, "float_val": [layer, 1, 2, 3]}
        graph.node.add(name=f"w{layer}", op="Const", attr={"dtype": {"type": 1}, "value": {"tensor": tensor}})
        graph.node.add(name=f"m{layer}", op="MatMul", input=[last, f"w{layer}"], attr=floats | {"grad_a": {"b": False}})
        graph.node.add(name=f"a{layer}", op="AddV2", input=[f"m{layer}", last], attr=floats)
        last = graph.node.add(name=f"r{layer}", op="Relu", input=[f"a{layer}"], attr=floats).name
    return graph


def measure() -> Iterator[Row]:
    yield beside_import("`opdoc diff 2.15 2.22`", "diff", "2.15", "2.22", limit=0.1)
    yield beside_import("the same, cold cache", "diff", "2.15", "2.22", limit=1, repeats=3, has_cache=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.pb")
        path.write_bytes(large_graph(NODES).SerializeToString())
        ours = [_times(*OPDOC, "check", path, "--against", "2.15") for _ in range(3)]
        (elapsed, processor), loading = map(min, zip(*ours, strict=True)), _times(sys.executable, "-c", _LOAD, path)
        job, peer = f"`opdoc check`, {NODES:,} nodes, every release", "loading it in one TensorFlow"
        yield Row(job, elapsed, peer, loading[0], 0.2)
        yield Row(f"{job}: processor time", processor, peer, loading[1])


def _times(*command: object) -> tuple[float, float]:
    """Seconds that pass, and seconds of the processor's. `check` works in two processes at once."""
    before = os.times()
    run(*command)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, used
