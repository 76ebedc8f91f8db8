"""`opdoc.ops` beside `tf.raw_ops`: an eager call, adding a graph node, and the first call."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from os import environ

from benchmarks.harness import Row, run

_FIRST_CALL = """
import time, tensorflow as tf
x = tf.raw_ops.Neg(x=tf.constant([[1.0]]))
start = time.perf_counter()
from opdoc import ops
ops.MatMul(x, x)
print(time.perf_counter() - start)
"""


def calls(tf) -> dict[str, tuple[str, dict[str, object]]]:
    """An op and its arguments for each kind of call. floor.c and the bindings' programs make the same ones."""
    matrix, image, axis = tf.ones([2, 2]), tf.ones([1, 2, 2, 1]), tf.constant(0)
    return {
        "no attrs": ("AddV2", {"x": matrix, "y": matrix}),
        "an attr": ("MatMul", {"a": matrix, "b": matrix, "transpose_a": True}),
        "list attrs": ("MaxPool", {"input": image, "ksize": [1, 2, 2, 1], "strides": [1] * 4, "padding": "SAME"}),
        "a list input": ("ConcatV2", {"values": [matrix] * 3, "axis": axis}),
        "a list output": ("Split", {"axis": axis, "value": matrix, "num_split": 2}),
        "two outputs": ("TopKV2", {"input": matrix, "k": tf.constant(1)}),
    }


def _side_by_side(ours: Callable, peer: Callable, arguments: dict[str, object], count: int) -> list[float]:
    """Microseconds a call. Short rounds alternate, so that both meet the same noise."""
    best = [float("inf")] * 2
    for _ in range(20):
        for side, function in enumerate((ours, peer)):
            start = time.perf_counter()
            for _ in range(count):
                function(**arguments)
            best[side] = min(best[side], (time.perf_counter() - start) / count * 1e6)
    return best


def measure() -> Iterator[Row]:
    import tensorflow as tf

    from opdoc import ops

    def rows(job: str, count: int, limit: float) -> Iterator[Row]:
        for kind, (op, arguments) in calls(tf).items():
            ours, peer = _side_by_side(getattr(ops, op), getattr(tf.raw_ops, op), arguments, count)
            yield Row(f"`opdoc.ops`, {job}: {op}, {kind}", ours, "`tf.raw_ops`", peer, limit, "µs")

    yield from rows("eager call", 200, 1.0)
    with tf.Graph().as_default():
        in_graph = list(rows("adding a graph node", 20, 1 / 2.5))
    yield from in_graph
    first = min(float(run(sys.executable, "-c", _FIRST_CALL)) for _ in range(3))
    yield Row("`from opdoc import ops` and a first call", first * 1e3, "the target", 100, 1.0, "ms")
    with tempfile.TemporaryDirectory() as empty:
        cold = float(run(sys.executable, "-c", _FIRST_CALL, env=environ | {"OPDOC_CACHE": empty}))
    yield Row(
        "the same, once for each TensorFlow install, with an empty cache", cold * 1e3, "warm", first * 1e3, None, "ms"
    )
