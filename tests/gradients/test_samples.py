"""The training sample of each language, beside the same network in Python."""

import re

import pytest

from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.registry import installed_registry
from tests.support import blocks

pytestmark = pytest.mark.slow

SAMPLES = {"csharp": "train/Program.cs", "fsharp": "train/Program.fs", "java": "sample/Train.java"}


@pytest.fixture(scope="module")
def in_python():
    """The losses, and the weights at the end."""
    import tensorflow as tf

    def random(shape, seed):
        return tf.raw_ops.StatelessRandomNormal(shape=shape, seed=[seed, 0]) * 0.3

    tokens = tf.raw_ops.StatelessRandomUniformInt(shape=[64, 1, 8], seed=[1, 0], minval=0, maxval=16)
    labels = tf.minimum(tf.reduce_min(tokens, [1, 2]), 2)
    first = [random([16, 8], 2), random([1, 3, 8, 16], 3), tf.ones(16), tf.zeros(16), random([16, 3], 4)]
    embedding, filters, scale, offset, dense = weights = list(map(tf.Variable, first))
    momenta = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
    losses = []
    for _ in range(30):
        with tf.GradientTape() as tape:
            x = tf.nn.conv2d(tf.gather(embedding, tokens), filters, 1, "SAME")
            x = tf.nn.batch_normalization(x, *tf.nn.moments(x, [0, 1, 2]), offset, scale, 1e-4)
            logits = tf.reduce_mean(tf.nn.relu(x), [1, 2]) @ dense
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        for weight, momentum, gradient in zip(weights, momenta, tape.gradient(loss, weights), strict=True):
            weight.assign_sub(0.1 * momentum.assign(0.9 * momentum + tf.convert_to_tensor(gradient)))
        losses.append(float(loss))
    return losses, dict(zip(("embedding", "filter", "scale", "offset", "dense"), weights, strict=True))


@pytest.mark.parametrize("name", SAMPLES)
def test_it_learns_as_python_does(name, execute, in_python, tmp_path):
    import tensorflow as tf

    source = dict(language(name, Context(installed_registry())).project())[SAMPLES[name]]
    printed = execute(name, {SAMPLES[name].partition("/")[2]: source}, tmp_path)
    losses, weights = in_python
    assert losses[-1] < losses[0] / 2
    assert list(map(float, re.findall(r"loss (\S+)", printed))) == pytest.approx(losses, rel=2e-3)
    for key, weight in weights.items():
        assert tf.train.load_variable(str(tmp_path / "trained"), key) == pytest.approx(weight.numpy(), abs=5e-3)


def test_the_manuals_java_prints_what_it_says(execute, tmp_path):
    body = "\n".join(blocks("gradients.md", "java"))
    packages = ("java.util", "org.tensorflow", "org.tensorflow.op", "org.tensorflow.train")
    source = "".join(f"import {package}.*;" for package in packages)
    source += f"class Manual {{ public static void main(String[] args) {{\n{body}}} }}"
    assert execute("java", {"Manual.java": source}, tmp_path).splitlines() == re.findall("// prints (.*)", body)
