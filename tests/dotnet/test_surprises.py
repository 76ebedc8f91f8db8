"""Where TensorFlow alone would give a wrong result, crash or leak: programs/Surprises.cs."""

import pytest

from tests.dotnet.support import observing
from tests.support import observations

pytestmark = pytest.mark.slow

INPUT = "The input 'x' of signature 'serving_default'"
EXPECTED = {
    "unnamed variables": "1 2",
    "blank variables": "1 2",
    "named variables": "2 2",
    "a graph imported twice": "1 2",
    "unnamed mutexes": "2",
    **{
        f"{span}, {holder}": "[99, 2] [1, 2]"
        for span in ("an earlier span", "a later span")
        for holder in ("a variable", "a fetch", "a queue", "a function", "a variant")
    },
    "a dense table leaves its import alone": "0",
    "refilling copies nothing": "1 2 2 True",
    "round trips": "faults: ",
    "empty arrays": "String[0]0 String[0]0 Float[0 2]0 Float[2 0]0 Int32[0]0",
    "bytes as one string": "FFD8",
    "arrays of arrays": "[[1, 2], [3, 4]] [[[1], [2]], [[3], [4]]]",
    "a fetched handle": "6",
    "an anonymous handle": "1 1",
    "an eager handle": "8",
    "a stored tensor's handle": "-4",
    "a handle for a number": "InvalidArgument",
    "signatures": "serving_default",
    "composite outputs": "dense=[2, 4] ragged.flat_values=[1, 2] ragged.row_splits=[0, 0, 2] "
    "sparse.dense_shape=[2] sparse.indices=[[0], [1]] sparse.values=[1, 2]",
    "disposing after a failure": "True",
    "spans outlive collections": "3 4",
}
REFUSALS = {
    "ragged arrays": "row 0 is [2] and row 1 is [1]",
    "wrong dtype": f"{INPUT} takes Float [-1], but was given Int32 [2].",
    "wrong shape": f"{INPUT} takes Float [-1], but was given Float [].",
    "missing input": f"{INPUT} is missing.",
    "saved_model.pb": "Give its folder to SavedModel.Load.",
}


@pytest.fixture(scope="module")
def seen(standard, compile_program, launch, tmp_path_factory):
    import tensorflow as tf

    def composite(x):
        return {
            "dense": 2 * x,
            "ragged": tf.RaggedTensor.from_row_splits(x, [0, 0, 2]),
            "sparse": tf.sparse.from_dense(x),
        }

    def needs_python(x):
        return {"y": tf.numpy_function(abs, [x], tf.float32)}

    folders = [tmp_path_factory.mktemp("model") for _ in range(2)]
    for function, folder in zip((composite, needs_python), folders, strict=True):
        signature = tf.function(function, input_signature=[tf.TensorSpec([None], name="x")], autograph=False)
        tf.saved_model.save(tf.Module(), str(folder), signatures=signature)
    return observations(launch(compile_program(standard("csharp"), observing("Surprises.cs")), *folders))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_result_is_right(seen, name):
    assert seen[name] == EXPECTED[name]


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_its_cause(seen, name):
    assert REFUSALS[name] in seen[name]


@pytest.mark.parametrize("kind", ["strings", "spans", "writable spans"])
def test_memory_is_level_when_600_megabytes_are_not_disposed(seen, kind):
    assert int(seen[f"megabytes for {kind}"]) < 100
