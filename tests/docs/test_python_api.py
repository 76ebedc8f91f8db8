"""What is read from TensorFlow's Python source, against what TensorFlow itself reports."""

import contextlib
import functools
import importlib
import itertools

import pytest

from opdoc.registry import installed_registry
from opdoc.registry.python_api import installed_python_api

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tf():
    return importlib.import_module("tensorflow")


def resolve(tf, name):
    return functools.reduce(getattr, name.split(".")[1:], tf)


def test_gradients_are_those_that_tensorflow_registers(tf):
    gradients = {op: module for op, module in installed_python_api().gradients.items() if op in installed_registry()}
    for module in set(gradients.values()) - {""}:
        importlib.import_module(module)
    registered = importlib.import_module("tensorflow.python.framework.ops")._gradient_registry
    actual = {op: registered.lookup(op) is not None for op in registered.list() if op in installed_registry()}
    assert {op: bool(module) for op, module in gradients.items()} == actual


def test_every_name_exists(tf):
    api = installed_python_api()
    assert all(callable(resolve(tf, name)) for names in api.names.values() for name in names)
    assert set(api.raw_ops) == {name for name in dir(tf.raw_ops) if not name.startswith("_")}


def test_a_name_makes_the_op_that_it_is_listed_for(tf):
    names = installed_python_api().names
    checked = set()
    for op in installed_registry().values():
        if op.signature.required or len(op.inputs) not in (1, 2) or any(arg.is_list for arg in op.inputs):
            continue
        for name in names.get(op.name, ()):
            is_called = False
            with tf.Graph().as_default() as graph:
                for dtype, shape in itertools.product((tf.float32, tf.complex64, tf.int32), ([2, 2], None)):
                    with contextlib.suppress(Exception):  # It wants other arguments.
                        resolve(tf, name)(*(tf.compat.v1.placeholder(dtype, shape) for _ in op.inputs))
                        is_called = True
            if is_called:
                # Some functions choose between ops by their arguments, and are listed for each.
                assert any(name in names.get(made.type, ()) for made in graph.get_operations()), name
                checked.add(name)
    assert len(checked) > 150
    assert {"tf.linalg.matmul", "tf.nn.softmax", "tf.math.add", "tf.linalg.inv"} <= checked


@pytest.mark.parametrize("name", ["tf.zeros", "tf.divide", "tf.random.normal", "tf.Variable", "tf.strings.split"])
def test_the_recorded_calls_are_what_the_function_builds(name):
    from tools.python_calls.tracing import calls_of

    built = {op for ops in calls_of([name]) for op in ops}
    recorded = installed_python_api().calls[name]
    assert recorded[0] in built
    assert set(recorded) <= built
