"""The runtime assembly, driven from C# by programs/Runtime.cs."""

import math

import ml_dtypes
import numpy as np
import pytest

from opdoc.model import DType
from opdoc.registry.installed import installed_tensorflow
from tests.dotnet.support import observing
from tests.support import observations

pytestmark = pytest.mark.slow

WORKS = {
    "scalars": 'Int32:2 Int64:2 Float:0.5 Double:0.5 Bool:True String:"é" Half:1.5 Complex128:<1; 2>',
    "rank 3": "[[[1, 2]], [[3, 4]]]",
    "reshaped": "3 1 2",
    "empty": "[[], []] []",
    "zeros": '[0, 0] ["", ""]',
    "strings": "0 5 100",
    "binary strings": "True",
    "every type": "[0, 1] [<0; 0>, <1; 0>] [False, True]",
    "negative int4": "[-8, -1, 7]",
    "from a span": "[[1], [2]]",
    "span writes in place": "[0, 7]",
    "span leaves a constant alone": "[9, 2] [1, 2]",
    "span outlives a collection": "3",
    "feeding and fetching share memory": "True",
    "a queue keeps its strings": str(2**20),
    "names": "a a_1 a_2 a_3 a_2_1 NoOp True",
    "described by hand": "2",
    "an imported function": "-6",
    "export and import": "-4",
    "inferred shapes": "-1 3 True",
    "scopes": "/device:CPU:0 first 0",
    "devices": "CPU /job:localhost/replica:0/task:0/device:CPU:0 True",
    "consumers": "('reader' (Sub), 1) 'waiter' (NoOp)",
    "attrs": "_b=False _bs=Boolean[](True) _f=0.5 _fs=Single[](1.5) _g=g _i=-3 _is=Int64[](1 -1) _s=é "
    '_shapes=Int64[][](Int64[]() Int64[](3)) _t=[7] _ts=Tensor[](1 "a") dtype=Int64 shape=Int64[](-1 2) Int64[]()',
    "a missing device": "InvalidArgument",
    "defaults stay unset": "Neg",
    "nested functions": "128",
    "dataset": "4 9 OutOfRange",
    "gradient descent": "3.000 1.000",
    "saved model": "[3.5, 6.5]",
    "error message": "InvalidArgument True",
    "a refused node leaves nothing": "0",
    "concurrent runs": "4000",
    "timeout": "DeadlineExceeded",
    "disposing cancels a run": "True",
}
REFUSED = {
    "ArgumentNullException": ["null input", "null in a list", "null attr", "null feed"],
    "ObjectDisposedException": [
        *["disposed feed", "disposed session", "disposed graph", "operation of a disposed graph", "disposed function"]
    ],
    "ArgumentException": [
        *["too few feeds", "foreign fetch", "foreign gradient", "negative size", "overflowing shape"],
        *["too few values", "lossy conversion", "NUL in a name"],
    ],
    "ArgumentOutOfRangeException": ["no such output"],
    "KeyNotFoundException": ["no such output name"],
    "InsufficientMemoryException": ["too much memory"],
    "InvalidCastException": ["wrong element type"],
    "NotSupportedException": ["span of strings", "data of a resource"],
    "InvalidOperationException": ["finished twice"],
    "InvalidArgument": ["feed of the wrong type", "unconnected gradient", "no such type", "no such op", "bad GraphDef"],
    "Unimplemented": ["gradient of a loop"],
    "NotFound": ["missing model"],
}
EXPECTED = WORKS | {name: error for error, names in REFUSED.items() for name in names}
NARROW_FLOATS = [dtype for dtype in DType if dtype.name.startswith(("bfloat", "float8", "float4"))]
# Ties, subnormals and overflows of every narrow format, all exact as float32.
TO_ROUND = [sign * step / 16 * 2.0**power for sign in (1, -1) for power in range(-22, 18) for step in range(16, 32)]
TO_ROUND += [0.0, -0.0, 1 + 2**-8, 1 + 3 * 2**-8, 2.0**-130, math.inf, -math.inf]


@pytest.fixture(scope="module")
def seen(standard, compile_program, launch, tmp_path_factory):
    import tensorflow as tf

    model = tf.Module()
    model.slope = tf.Variable(3.0)
    line = tf.function(lambda x: {"y": model.slope * x + 0.5}, input_signature=[tf.TensorSpec([None], name="x")])
    folder = tmp_path_factory.mktemp("modèle")
    tf.saved_model.save(model, str(folder), signatures=line)
    numbers = ",".join(map(repr, TO_ROUND)).replace("inf", "Infinity")
    return observations(launch(compile_program(standard("csharp"), observing("Runtime.cs")), folder, numbers))


@pytest.mark.parametrize("name", EXPECTED)
def test_runtime(seen, name):
    assert seen[name] == EXPECTED[name]


def test_version(seen):
    assert seen["version"] == installed_tensorflow().version


@pytest.mark.parametrize("dtype", NARROW_FLOATS, ids=lambda dtype: dtype.name)
def test_narrow_floats_round_as_ml_dtypes_does(seen, dtype):
    with np.errstate(all="ignore"):
        expected = np.array(TO_ROUND, np.float32).astype(getattr(ml_dtypes, dtype.name)).astype(np.float64)
    assert [repr(float(text)) for text in seen[f"rounding to {dtype.value}"].split()] == list(
        map(repr, expected.tolist())
    )


def test_100_000_runs_leak_nothing(seen):
    # Each run moves 3.5 kB through four tensors, so leaking even the smallest would cost 50 MB.
    assert int(seen["megabytes leaked"]) < 12


@pytest.mark.parametrize(("library", "cause"), [("", "is not set"), ("/no/such.so", "is '/no/such.so'")])
def test_a_missing_tensorflow_says_what_to_do(standard, compile_program, launch, library, cause):
    source = """
        try { new OpDoc.TensorFlow.Graph(); }
        catch (System.DllNotFoundException error) { System.Console.Write(error.Message); }
    """
    message = launch(compile_program(standard("csharp"), source), TENSORFLOW_LIBRARY=library)
    assert f"TENSORFLOW_LIBRARY {cause}" in message
    assert "opdoc library-path" in message
