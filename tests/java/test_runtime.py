"""The runtime, on the real TensorFlow."""

import json

import ml_dtypes
import numpy as np
import pytest

from opdoc.model import DType
from opdoc.registry.installed import installed_tensorflow
from tests.java.support import FIXED_HEAP

pytestmark = pytest.mark.slow

ORIGINAL = {
    "hello": f"Hello from {installed_tensorflow().version}",
    "import": "[in/x, in/y] 2 <AddN 'in/y:0' shape=[?, 2] dtype=FLOAT> null [[2.0, 4.0]]",
    "scopes": "[layer/Const, layer/Const_1, layer/w, layer_1/Const]",
    "buffers": "0 3 [9, 1, 2, 0] 8 [1, 2, -1]",
    "scalars": "[1, 2, 3.0, 4.0, true]",
    "arrays": "[[[true], [false]], [1, 2], [[1], []]]",
    "control dependencies": "5",
    "default type": "INT64 INT32 [[0]] [[0, 0]]",
    "acronym": "RGBToHSV",
    "zeros": "[0.0, 0.0]",
    "zeros of strings": "IllegalArgumentException",
    "groups": "a/MatrixInverse [[1.0, -0.5], [0.0, 0.5]] [1.0, 3.0] [[1.0, 1.0, 1.0, 1.0], [0.0, 2.0, 0.0, 2.0]]",
    "type among attrs": "INT32",
    "builders": "true",
    "eager": "3 true",
    "strings in a buffer": '30 ["a", "", "bc"]',
    "gradients": "6.0 60.0",
    "while loop": "16",
    "metadata": "1 true",
    "op list": "true",
    "saved model": "[3.0, 6.0]",
    "no saved model": "TensorFlowException",
}
FEATURES = {
    "line": "3.000 2.000",
    "while": "243",
    "dataset": "[1, 4, 9] OUT_OF_RANGE",
    "function by name": "-2",
    "device": "/device:CPU:0",
    "missing device": "IllegalArgumentException",
    "taken names": "4",
    "unique names": "[a_2, a, a_1, a_3, a_1_1, a_3_1, a_4, a_01, a_5]",
    "error code": "INVALID_ARGUMENT true",
    "memory segments": "[5.0, true, true]",
    "other dtypes": "[0.099975586, 65504.0] [1.5] 1.0-2.0i 18446744073709551615 [-8, 7] [[-128]] [-2]",
    "binary strings": "true",
}
SAFE = {
    "collections": "150",
    "concurrent runs": "8",
    "closed during runs": "[refused]",
    "closed while blocked": "refused",
    "segment outlives its tensor": "1",
}
# What Safety.java's misuse must throw, by the start of its name.
REFUSALS = {
    "closed graph": "IllegalStateException",
    "closed tensor": "IllegalStateException",
    "state": "IllegalStateException",
    "null": "NullPointerException",
    "wrong": "IllegalArgumentException",
    "unsupported": "UnsupportedOperationException",
    "index": "IndexOutOfBoundsException",
    "memory": "OutOfMemoryError",
}
SMALL_FLOATS = [dtype for dtype in DType if dtype.is_floating and dtype not in (DType.float32, DType.float64)]


@pytest.fixture(scope="module")
def original(observe, tmp_path_factory):
    import tensorflow as tf

    model = tf.Module()
    model.weight = tf.Variable(3.0)
    serve = tf.function(lambda x: {"y": model.weight * x}, input_signature=[tf.TensorSpec([None], name="x")])
    folder = tmp_path_factory.mktemp("saved model é")
    tf.saved_model.save(model, str(folder), signatures=serve)
    return observe("Original", folder, LC_ALL="C.UTF-8")


@pytest.fixture(scope="module")
def features(observe):
    return observe("Features")


@pytest.fixture(scope="module")
def safety(observe):
    return observe("Safety", options=FIXED_HEAP)


@pytest.mark.parametrize("name", ORIGINAL)
def test_a_program_for_the_original_api(original, name):
    assert original[name] == ORIGINAL[name]


@pytest.mark.parametrize("name", FEATURES)
def test_beyond_the_original_api(features, name):
    assert features[name] == FEATURES[name]


def test_the_unoptimized_config_turns_off_both_optimizers(features):
    import tensorflow as tf

    options = tf.compat.v1.ConfigProto.FromString(bytes.fromhex(features["unoptimized"])).graph_options
    assert options.rewrite_options.disable_meta_optimizer
    assert options.optimizer_options.opt_level == tf.compat.v1.OptimizerOptions.L0


@pytest.mark.parametrize("dtype", SMALL_FLOATS, ids=lambda dtype: dtype.name)
def test_small_floats_convert_as_in_numpy(features, dtype):
    narrow = np.dtype(getattr(ml_dtypes, dtype.name, dtype.name))
    decoded, inputs, rounded = map(np.array, json.loads(features[f"floats {dtype.value}"]))
    with np.errstate(all="ignore"):
        patterns = np.arange(len(decoded), dtype=f"u{narrow.itemsize}")
        np.testing.assert_array_equal(decoded, patterns.view(narrow).astype(float))
        np.testing.assert_array_equal(rounded, inputs.astype(narrow).astype(float))


@pytest.mark.parametrize("name", SAFE)
def test_threads_and_the_collector_cannot_crash_it(safety, name):
    assert safety[name] == SAFE[name]


@pytest.mark.parametrize("kind", REFUSALS)
def test_misuse_is_an_exception(safety, kind):
    thrown = {name: seen for name, seen in safety.items() if name.startswith(f"{kind}:") and "message" not in name}
    assert set(thrown.values()) == {REFUSALS[kind]}, thrown


def test_nothing_leaks(safety):
    # Leaking either tensor of each run would take 50 MB, and never freeing unclosed ones 1,600 MB.
    assert int(safety["growth"]) < 15
    assert int(safety["growth unclosed"]) < 500


@pytest.mark.parametrize("library", ["", "/no/such/libtensorflow.so"])
def test_a_missing_library_says_what_to_do(observe, library):
    seen = observe("Version", TENSORFLOW_LIBRARY=library)
    assert seen["version"] == seen["again"] == "UnsatisfiedLinkError"
    assert library in seen["version message"]
    assert "opdoc library-path" in seen["again message"]


@pytest.mark.linux
def test_the_systems_library_is_found(observe, tmp_path):
    tensorflow = installed_tensorflow()
    (tmp_path / "libtensorflow.so").symlink_to(tensorflow.library)
    seen = observe("Version", TENSORFLOW_LIBRARY="", LD_LIBRARY_PATH=f"{tmp_path}:{tensorflow.folder}")
    assert seen["version"] == tensorflow.version
