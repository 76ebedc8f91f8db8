"""A script, `run_models.py FOLDER`, that runs what make_models.py saved and prints each result or error as JSON."""

import json
import sys
from pathlib import Path

import tensorflow as tf


def run(path):
    if path.is_dir():
        model = tf.saved_model.load(str(path))
        return model.signatures["serving_default"]()["result"].numpy()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(path.read_bytes()), name="")
        return session.run("result:0")


def outcome(path):
    try:
        result = run(path)
        return {"result": f"{result.dtype} {result.tolist()}"}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    outcomes = {path.name: outcome(path) for path in sorted(Path(sys.argv[1]).iterdir())}
    print(json.dumps({"tensorflow": tf.__version__, "outcomes": outcomes}))
