"""Tapes, graphs, users' rules, variables and checkpoints. The .NET and Java programs must see the same."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from tests.dotnet.support import observing
from tests.java.support import program
from tests.support import observations

pytestmark = pytest.mark.slow

SOURCES = {
    "csharp": {"Program.cs": observing("Gradients.cs")},
    "java": {name: program(name) for name in ("Derivatives.java", "Seen.java")},
}


def both(name, value):
    return {f"tape: {name}": value, f"graph: {name}": value}


VALUES = {
    **both("a value used twice", [7]),
    **both("flat", [0]),
    **both("stopped", [3]),
    **both("no rule, off the path", [2]),
    **both("a call", [24]),
    **both("own rule", [48]),
    "tape: second derivative": [12],
    "tape: nested": [12],
    "graph: whole numbers": [6],
    "graph: a scalar dx": [-10, -10],
    "graph: a reference": [6],
    "graph: deep": [1],
    "variable: changed after its use": [2, 6, 11, 12],
    "variable: in a graph": [0, 0],
    "checkpoint: from Python": [5, 6],
    "checkpoint: after refusals": [5, 6],
}
OWN_VALUES = {
    "csharp": {"disposed on the way": [32], "written on the way": [8], "in a task": [6], "an empty batch": []},
    "java": {"a loop": [8]},
}
REFUSALS = {
    **both("no rule", r"Cannot differentiate .*Lu.*: it has no rule"),
    **both("through a string", r"Cannot differentiate .*ParseTensor"),
    **both("a random call", r"Cannot differentiate .*its function has a RandomUniform"),
    **both("unconnected", "y was not computed from it"),
    "tape: not watched": "Watch it before",
    "tape: through a session": "Cannot differentiate S",
    "tape: own rule of the wrong shape": "Cannot differentiate Ceil: its rule gave",
    "variable: another shape": "shape",
    "checkpoint: missing": "other not found",
    "checkpoint: another shape": "'layer/count'.*shape",
    "checkpoint: one name twice": "'weight' is not one",
}
OWN_REFUSALS = {"csharp": {}, "java": {"a loop that needs its values": "Cannot differentiate whileLoop: .* a Mul"}}


def numbers(text):
    assert not text.startswith("refused"), text
    return [float(number) for number in re.findall(r"-?\d[\d.E-]*", text)]


@pytest.fixture(scope="module", params=SOURCES)
def ran(request, execute, from_python, tmp_path_factory):
    folder = shutil.copytree(from_python[0], tmp_path_factory.mktemp("gradients") / "files")
    seen = observations(execute(request.param, SOURCES[request.param], folder))
    return SimpleNamespace(language=request.param, folder=folder, seen=seen)


def test_values(ran):
    expected = VALUES | OWN_VALUES[ran.language]
    assert {name: numbers(ran.seen[name]) for name in expected} == expected


def test_refusals_name_their_cause(ran):
    expected = REFUSALS | OWN_REFUSALS[ran.language]
    assert {
        name: ran.seen[name] for name in expected if not re.match(f"refused: .*{expected[name]}", ran.seen[name])
    } == {}


def test_a_loaded_keras_model_has_pythons_gradients(ran, from_python):
    wanted = from_python[1] if ran.language == "csharp" else from_python[1][:1]  # Java does not show a node's inputs.
    assert numbers(ran.seen["model"]) == pytest.approx(np.concatenate(wanted, axis=None), rel=1e-4)


def test_python_reads_the_checkpoints(ran):
    import tensorflow as tf

    assert tf.train.load_variable(str(ran.folder / "eager"), "weight").tolist() == [11, 12]
    assert tf.train.load_variable(str(ran.folder / "eager"), "layer/count") == 7
    weight = tf.Variable([0.0, 0.0], name="weight")
    tf.train.Checkpoint(weight=weight).read(str(ran.folder / "graph"))
    assert weight.numpy().tolist() == [-11, -14]


def test_a_training_loop_frees_its_tensors(ran):
    assert int(ran.seen["growth"]) < 250  # Each of 400 steps makes 4 MB.
