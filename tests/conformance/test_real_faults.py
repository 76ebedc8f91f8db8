"""The shipped specs find TensorFlow's own faults, on each device, and their inputs go through each binding."""

import os
import sys

import pytest

from opdoc.conformance.fault_examples import shipped_examples
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.results import CLASSES, read_results
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java.jdk import find_jdk
from tests.conformance.support import script_in
from tests.support import opdoc, require, require_tool, run
from tools.mutation.__main__ import verdicts

pytestmark = pytest.mark.slow
SOME_OPS = ("Cumsum", "StringLength", "Complex", "Maximum")


def conform(folder, *options):
    opdoc("conform", "--thorough", *options, "--json", folder / "results.json")
    return read_results(folder / "results.json").rows


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    ops = ("Max", "Erf", "Mean", "CheckNumerics", "BatchDataset")
    return conform(tmp_path_factory.mktemp("thorough"), *ops, "--device", "cpu,xla")


def test_every_class_runs_on_both_devices(rows):
    assert {(row.inputs, row.device) for row in rows if row.inputs} == {(c, d) for c in CLASSES for d in ("cpu", "xla")}


def test_every_shipped_fault_has_a_kind():
    assert [fault.why for fault in KnownFaults("").all if not fault.kind] == []


@pytest.mark.parametrize(
    ("op", "case", "device", "kind"),
    [
        ("Max", "special-float32", "xla", "wrong value"),
        ("Erf", "special-float64", "cpu", "wrong value"),
        ("Mean", "large-float16", "cpu", "lost precision"),
        ("CheckNumerics", "special-float32", "xla", "invalid input accepted"),
    ],
)
def test_a_fault_that_one_small_input_misses_is_found(rows, op, case, device, kind):
    (row,) = (row for row in rows if (row.op, row.case, row.device) == (op, case, device))
    assert (row.status, row.kind) == ("known-fault", kind)


def test_a_dataset_is_read_through_an_iterator(rows):
    assert any(row.op == "BatchDataset" and row.status == "known-fault" and not row.inputs for row in rows)


def test_a_faults_script_shows_it_in_plain_tensorflow(rows):
    (row,) = (row for row in rows if (row.op, row.case, row.device) == ("Erf", "special-float64", "cpu"))
    assert "nan" in run(sys.executable, "-I", "-c", script_in(row.reason)).stdout


def test_the_shipped_examples_are_of_listed_faults():
    shown = {example.why for row in shipped_examples() for example in row.examples}
    assert len(shown) > 250
    assert shown <= {fault.why for fault in KnownFaults("").all}


@pytest.mark.parametrize(("op", "shown"), [("XlaSvd", "nan"), ("ArgMax", "tf.Tensor(0,")])
def test_a_shipped_script_runs(op, shown):
    examples = (example for row in shipped_examples() if row.op == op for example in row.examples)
    script = next(example.script for example in examples if example.kind == "wrong value")
    assert shown in run(sys.executable, "-I", "-c", script).stdout


def test_another_seed_on_the_tpu_compiler(tmp_path):
    tpu_python = require(os.environ.get("OPDOC_TPU_PYTHON"), "OPDOC_TPU_PYTHON")
    lowered = conform(tmp_path, *SOME_OPS, "--seed", "1", "--device", "tpu-lowered", "--tpu-python", tpu_python)
    assert {"Maximum", "Cumsum", "Complex"} <= {row.op for row in lowered if row.inputs and row.is_executed}


def test_a_sample_goes_through_each_binding(tmp_path):
    require_tool(find_sdk, "the .NET 10 SDK")
    require_tool(find_jdk, "JDK 22 or later")
    passes = {(row.language, row.op) for row in conform(tmp_path, *SOME_OPS, "--lang", "all") if row.inputs}
    assert passes == {(name, op) for name in ("python", "csharp", "vb", "fsharp", "java") for op in SOME_OPS}


def test_mutants_of_some_ops_are_caught():
    tried = verdicts(["Cumsum", "StringLength", "Maximum", "MatMul", "QueueDequeueV2"], workers=1)
    assert len(tried) > 20
    assert [str(mutant) for mutant, is_caught in tried.items() if not is_caught and not mutant.is_equivalent] == []
