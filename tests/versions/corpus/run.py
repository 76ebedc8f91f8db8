"""A script, `run.py FOLDER ANSWERS`, that runs each model in each way, and adds what happens to the file ANSWERS.

It needs only TensorFlow. Each model gets a forked process, since some crash it.
"""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def sample(dtype, shape):
    shape = [2 if size is None else size for size in tf.TensorShape(shape).as_list()]
    if dtype == tf.string:
        return np.full(shape, b"b", object)
    return (np.arange(np.prod(shape)) % 5).reshape(shape).astype(tf.as_dtype(dtype).as_numpy_dtype)


def as_objects(path):
    model = tf.saved_model.load(str(path))
    function = model.signatures["serving_default"]
    specs = function.structured_input_signature[1]
    outputs = function(**{name: tf.constant(sample(spec.dtype, spec.shape)) for name, spec in specs.items()})
    return outputs[min(outputs)].numpy()


def as_served(path):
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(path)).signature_def["serving_default"]
        feeds = {info.name: sample(info.dtype, info.tensor_shape) for info in signature.inputs.values()}
        return session.run(signature.outputs[min(signature.outputs)].name, feeds)


def import_graph(path):
    """The inputs, and the output."""
    tf.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
    graph = v1.get_default_graph()
    return [op.outputs[0] for op in graph.get_operations() if op.name == "x"], graph.get_tensor_by_name("result:0")


def in_a_session(path):
    with tf.Graph().as_default(), v1.Session() as session:
        inputs, result = import_graph(path)
        return session.run(result, {x: sample(x.dtype, x.shape) for x in inputs})


def wrapped(path):
    ends = []
    function = v1.wrap_function(lambda: ends.extend(import_graph(path)), []).prune(*ends)
    return function(*(tf.constant(sample(x.dtype, x.shape)) for x in ends[0])).numpy()


def outcome(way, path):
    try:
        result = np.asarray(way(path))
        return {"dtype": str(result.dtype), "values": result.astype(str if result.dtype == object else float).tolist()}
    except Exception as error:
        return {"error": f"{way.__name__}: {type(error).__name__}: {str(error)[-1500:]}"}


def outcomes(path):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        signal.alarm(60)
        ways = (as_objects, as_served) if path.is_dir() else (in_a_session, wrapped)
        with open(writing, "w") as pipe:
            json.dump([outcome(way, path) for way in ways], pipe)
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer) if answer else [{"error": "it crashed or hung"}]


if __name__ == "__main__":
    folder, file = map(Path, sys.argv[1:])
    known = json.loads(file.read_text())["outcomes"] if file.exists() else {}
    for path in sorted(folder.iterdir()):
        if path.name not in known:
            known[path.name] = outcomes(path)
            file.write_text(json.dumps({"tensorflow": tf.__version__, "outcomes": known}))
