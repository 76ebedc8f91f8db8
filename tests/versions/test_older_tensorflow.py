"""opdoc beside a real older TensorFlow.

OPDOC_TEST_OLD_PYTHON is the interpreter of an environment that has one, and opdoc's other dependencies.
"""

import json
import os
import sys
from pathlib import Path

import pytest

from opdoc.registry.bundled import release_of, release_registry
from opdoc.registry.kernels import recorded_kernels
from opdoc.registry.op_lists import read_registry
from opdoc.versions.check import Checker, Target
from opdoc.versions.models import read_model
from opdoc.versions.rules import Effect
from tests import support
from tests.support import REPOSITORY, require

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent


def run(python, *arguments):
    return support.run(python, *arguments, env={"PYTHONPATH": str(REPOSITORY)}).stdout


@pytest.fixture(scope="module")
def old_python():
    return os.path.abspath(require(os.environ.get("OPDOC_TEST_OLD_PYTHON"), "OPDOC_TEST_OLD_PYTHON"))


def test_check_foretells_what_tensorflow_does(old_python, tmp_path):
    run(sys.executable, HERE / "make_models.py", tmp_path)
    new, old = (json.loads(run(python, HERE / "run_models.py", tmp_path)) for python in (sys.executable, old_python))
    for real in (new, old):
        registry = release_registry(release_of(real["tensorflow"]))
        foretold, happened = {}, {}
        for name, outcome in real["outcomes"].items():
            findings = Checker(read_model(tmp_path / name)).findings(Target(registry, recorded_kernels(registry)))
            foretold[name] = all(finding.problem.effect is Effect.NOTE for finding in findings)
            happened[name] = "result" in outcome and outcome == new["outcomes"][name]
        assert foretold == happened
        assert set(happened.values()) == {True, False}


def test_the_bundled_snapshot_is_what_that_wheel_gives(old_python, tmp_path):
    run(old_python, "-m", "opdoc", "snapshot", "--structure-only", "-o", tmp_path / "old.binpb")
    made = read_registry(tmp_path / "old.binpb")
    bundled = release_registry(release_of(made.tensorflow))
    # Releases are recorded from tensorflow-cpu, which lacks the TensorRT ops that older `tensorflow` wheels have.
    assert list(bundled) == [op for op in made if "TRT" not in op and op != "GetCalibrationDataOp"]
    assert [op for op in bundled if made.op_def(op) != bundled.op_def(op)] == []


def test_opdoc_works_there(old_python, tmp_path):
    assert "Multiply the matrix" in run(old_python, "-m", "opdoc", "show", "MatMul", "--page", "--lang", "java")
    run(old_python, "-m", "opdoc", "bindings", "--only", "GatherNd", "-o", tmp_path)
    source = (tmp_path / "csharp/Graph.cs").read_text(encoding="utf-8")
    assert "GatherNd" in source and "bad_indices_policy" not in source
    # Conformance runs through `from opdoc import ops`, eagerly and in a graph.
    results = tmp_path / "results.json"
    run(old_python, "-m", "opdoc", "conform", "MatMul", "TopKV2", "If", "--workers", "1", "--json", results)
    passed = {row["op"] for row in json.loads(results.read_text())["results"] if row["evidence"] == "reference"}
    assert passed == {"MatMul", "TopKV2", "If"}
