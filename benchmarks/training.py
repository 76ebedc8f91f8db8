"""A training step of a dense network, 64 to 64 to 10 on batches of 32, beside the same step with Python's gradients."""

import os
import tempfile
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, Row, least, run
from opdoc.languages.base import Context
from opdoc.languages.building import write_files
from opdoc.languages.dotnet import CSharp
from opdoc.languages.dotnet import testee as dotnet
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java import Java
from opdoc.languages.java import testee as java
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow

_X, _LABELS = np.random.default_rng(2).normal(size=(32, 64)).astype(np.float32), np.arange(32, dtype=np.int32) % 10


def measure() -> Iterator[Row]:
    import tensorflow as tf

    eager, graph = _eager_step(tf), _graph_step(tf, _pythons_graph(tf))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for title, program in ((CSharp.title, _csharp(folder)), (Java.title, _java(folder))):
            ours = least(*program, "eager", 500, 60)
            yield Row(f"{title}: an eager training step", ours, "`tf.GradientTape`", _time(eager, 20), 0.5)
            library = {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)}
            run(*program, "graph", folder / "graph.pb", env=os.environ | library)
            # Python runs both graphs, in turns, so that nothing else differs.
            step = _graph_step(tf, tf.compat.v1.GraphDef.FromString((folder / "graph.pb").read_bytes()))
            ours, theirs = map(min, zip(*((_time(step, 3), _time(graph, 3)) for _ in range(40)), strict=True))
            yield Row(f"{title}: a graph's training step", ours, "with `tf.gradients`", theirs, 1.1)


def _csharp(folder: Path) -> Sequence[object]:
    csharp = CSharp(Context(installed_registry()))
    bindings, sources = dotnet.build_bindings(csharp), {"Jobs.cs": (HERE / "training.cs").read_text()}
    write_files(folder, {**bindings, **dotnet.build_against(csharp, bindings, sources, "Jobs", is_program=True)})
    return find_sdk().executable, folder / "Jobs.dll"


def _java(folder: Path) -> Sequence[object]:
    jars = java.build_bindings(Java(Context(installed_registry())))
    jars.append(java.compile_jar({"Jobs.java": (HERE / "training.java").read_text()}, jars))
    return find_jdk().java, "--enable-native-access=ALL-UNNAMED", "-cp", java.class_path(folder, jars), "Jobs"


def _time(step: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(step, repeat=repeats, number=50)) / 50


def _weights(tf) -> list:
    shapes = [64, 64], [64], [64, 10], [10]
    return [tf.Variable(tf.raw_ops.StatelessRandomNormal(shape=shape, seed=[1, 0]) * 0.1) for shape in shapes]


def _loss(tf, weights: list, x, labels):
    hidden = tf.nn.relu(tf.nn.bias_add(tf.matmul(x, weights[0]), weights[1]))
    logits = tf.nn.bias_add(tf.matmul(hidden, weights[2]), weights[3])
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits), 0, name="loss")


def _descend(tf, weights: list, gradients: list, rate) -> list:
    pairs = zip(weights, gradients, strict=True)
    return [tf.raw_ops.ResourceApplyGradientDescent(var=each.handle, alpha=rate, delta=delta) for each, delta in pairs]


def _eager_step(tf) -> Callable[[], object]:
    weights, x, labels, rate = _weights(tf), tf.constant(_X), tf.constant(_LABELS), tf.constant(0.01)

    def step() -> None:
        with tf.GradientTape() as tape:
            loss = _loss(tf, weights, x, labels)
        _descend(tf, weights, tape.gradient(loss, weights), rate)

    return step


def _pythons_graph(tf):
    with tf.Graph().as_default() as graph:
        weights, placeholder = _weights(tf), tf.compat.v1.placeholder
        loss = _loss(tf, weights, placeholder(tf.float32, [None, 64], "x"), placeholder(tf.int32, [None], "labels"))
        tf.group(_descend(tf, weights, tf.gradients(loss, weights), tf.constant(0.01)), name="step")
        tf.group([weight.initializer for weight in weights], name="start")
    return graph.as_graph_def()


def _graph_step(tf, graph_def) -> Callable[[], object]:
    from tensorflow.core.protobuf.config_pb2 import CallableOptions

    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    session = tf.compat.v1.Session(graph=graph)
    session.run("start")
    # `session.run` would add more time of Python's own than the step takes.
    options = CallableOptions(feed=["x:0", "labels:0"], fetch=["loss:0"], target=["step"])
    return partial(session._make_callable_from_options(options), _X, _LABELS)
