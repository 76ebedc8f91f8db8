"""opdoc beside a real older TensorFlow.

OPDOC_TEST_OLD_PYTHON is the interpreter of an environment that has one, and opdoc's other dependencies.
"""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from opdoc.registry.bundled import release_of, release_registry
from opdoc.registry.op_lists import read_registry
from opdoc.versions.stablehlo import NEWEST
from tests import support
from tests.support import REPOSITORY, require
from tests.versions import differential
from tests.versions.corpus.damage import write_each_once

pytestmark = pytest.mark.slow


def run(python, *arguments):
    return support.run(python, *arguments, env={"PYTHONPATH": str(REPOSITORY)}).stdout


@pytest.fixture(scope="module")
def old_python():
    return os.path.abspath(require(os.environ.get("OPDOC_TEST_OLD_PYTHON"), "OPDOC_TEST_OLD_PYTHON"))


SAMPLE = """keras_dense* keras_lstm frozen_cnn.pb vocabulary first_generation loop.pb jit.pb jit_strings jit_assert.pb
jit_strings_of_input.pb jit_signature_constant_strings jit_input_and_*_strings.pb jit_strings_of_default
stablehlo_1_12_*.pb pinned_to_absent_device* channels_first.pb
numpy_function stablehlo_0_19 stablehlo_call_10.pb bad_gather gradient.pb top_k_int64.pb removed_op_in_old_graph.pb"""


def test_check_foretells_what_tensorflow_does(old_python, tmp_path):
    """A sample of what `python -m tests.versions.differential` does."""
    differential.write_sound(sys.executable, tmp_path / "models", patterns=SAMPLE.split())
    write_each_once(tmp_path / "models", seed=0)
    real = dict(differential.real_outcomes(python, tmp_path) for python in (sys.executable, old_python))
    tally = differential.compare(tmp_path / "models", real)
    assert (tally.false_passes, tally.false_alarms) == ([], [])
    assert min(tally.working, tally.broken) > 20


def test_what_a_release_reads_of_stablehlo_is_what_its_wheel_declares(old_python):
    script = "from opdoc.registry.installed import installed_tensorflow as f; print(f().version, f().folder)"
    for python in (sys.executable, old_python):
        version, folder = run(python, "-c", script).strip().split(maxsplit=1)
        header = Path(folder, "include/external/stablehlo/stablehlo/dialect/Version.h").read_text()
        source = Path(folder, "compiler/tf2xla/python/xla.py").read_text()
        call_version = re.search(r"(?s)def call_module_maximum_supported_version.*?return (\d+)", source)[1]
        stablehlo = re.search(r"getCurrentVersion.*Version\((.*)\)", header)[1].replace(", ", ".")
        assert NEWEST[release_of(version)] == (int(call_version), stablehlo)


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
