"""Loading and calling SavedModels."""

import pytest

pytestmark = pytest.mark.slow

SEEN = {
    "signatures": "[serving_default]",
    "outputs": "{dense=[[0.0, 6.0]], ragged.flat_values=[0.0, 2.0], ragged.row_splits=[0, 2], "
    "sparse.dense_shape=[1, 2], sparse.indices=[[0, 1]], sparse.values=[2.0]}",
    "eagerly": "[[0.0, 6.0]]",
    "closed after failing": "300",
}
REFUSED = {
    "wrong type": "The input 'x' of signature 'serving_default' takes FLOAT [?, 2], but was given INT32 [1, 2].",
    "wrong shape": "takes FLOAT [?, 2], but was given FLOAT [1, 3].",
    "missing input": "The input 'x' of signature 'serving_default' is missing.",
    "unknown input": "has no input 'z'. It has: x.",
    "unknown signature": "It has: serving_default.",
    "as a GraphDef": "SavedModelBundle.load",
}


@pytest.fixture(scope="module")
def seen(observe, tmp_path_factory):
    import tensorflow as tf

    model = tf.Module()
    model.weight = tf.Variable(3.0)

    def parts(x):
        return {"dense": model.weight * x, "ragged": tf.RaggedTensor.from_tensor(x), "sparse": tf.sparse.from_dense(x)}

    def python(x):
        return {"y": tf.numpy_function(abs, [x], tf.float32)}

    folder = tmp_path_factory.mktemp("models")
    for function in (parts, python):
        serve = tf.function(function, input_signature=[tf.TensorSpec([None, 2], name="x")], autograph=False)
        tf.saved_model.save(model, str(folder / function.__name__), signatures=serve)
    return observe("Models", folder, TF_CPP_MIN_LOG_LEVEL="2")


@pytest.mark.parametrize("name", SEEN)
def test_a_signature_is_called(seen, name):
    assert seen[name] == SEEN[name]


@pytest.mark.parametrize("name", REFUSED)
def test_a_mistake_is_named(seen, name):
    assert seen[name] == "IllegalArgumentException"
    assert REFUSED[name] in seen[f"{name} message"]
