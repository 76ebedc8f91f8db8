"""Generated inputs find each kind of fault, shrink it, and show it in plain TensorFlow."""

import re
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from opdoc.conformance.results import read_results
from opdoc.registry import installed_registry
from tests.conformance.support import script_in
from tests.support import blocks, opdoc, run

pytestmark = pytest.mark.slow
PLANTED = Path(__file__).with_name("planted_specs.py")
LISTED = """
[[fault]]
why = "Planted."
kind = "wrong value"
ops = "Neg"
device = "cpu"
when = "(x > largest) & (expected == 0) & (actual < 0)"
inputs = "special"
"""


def conform(folder, *options, status=0):
    done = opdoc("conform", *options, "--thorough", "-j1", "--json", "results.json", status=status, cwd=folder)
    rows = {(row.op, row.case, row.device): row for row in read_results(folder / "results.json").rows}
    return SimpleNamespace(rows=rows, stderr=done.stderr, stdout=done.stdout, folder=folder)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return conform(tmp_path_factory.mktemp("planted"), "Neg", "Cumsum", "--cases", PLANTED, "--case", "*_*", status=1)


def rows_of(planted, name):
    return {row.inputs: row for row in planted.rows.values() if re.fullmatch(rf"[a-z]+_{name}(-.*)?", row.case)}


@pytest.mark.parametrize(
    ("name", "inputs", "shown"),
    [
        ("infinity", "special", 'x = tf.constant([float("inf")], tf.float32)'),
        ("zero", "special", "x = tf.constant([0.0], tf.float32)"),
        ("tiny", "extremes", "expected [0.], shape [1]"),
        ("lowest", "extremes", "x = tf.constant([-128], tf.int8)"),
        ("empty", "shapes", "x = tf.constant([], tf.float32"),
        ("rank", "shapes", "shape [1, 1, 1, 1, 1, 1"),
        ("tail", "large", " in 1 of "),
        ("percent", "shapes", "tf.float16"),
        ("combination", "attrs", "exclusive=True, reverse=True"),
        ("refusal", "special", "must be refused were accepted"),
        ("accepts", "invalid", "x is invalid: it was accepted"),
        ("misspelt", "shapes", "axes is no parameter of Neg"),
        ("mistake", "shapes", "the spec itself is faulty, at planted_specs.py:"),
    ],
)
def test_each_is_found_by_its_class_and_shrunk(planted, name, inputs, shown):
    row = rows_of(planted, name)[inputs]
    assert row.status == "failed"
    assert shown in row.reason


@pytest.mark.parametrize(
    ("name", "evidence"),
    [("sound", "reference"), ("loose", "reference"), ("undefined", "reference"), ("unchecked", "agreement")],
)
def test_a_sound_op_passes_with_the_evidence_that_it_met(planted, name, evidence):
    rows = rows_of(planted, name)
    assert {row.status for row in rows.values()} == {"passed"}
    assert rows["large"].evidence == evidence


def test_the_kind_follows_from_the_symptom(planted):
    assert rows_of(planted, "percent")["shapes"].kind == "lost precision"
    assert rows_of(planted, "infinity")["special"].kind == "wrong value"
    assert rows_of(planted, "refusal")["special"].kind == "invalid input accepted"


def test_the_printed_command_reruns_just_that_row(planted):
    (line,) = re.findall(r"rerun: (.*special_zero.*)", planted.stderr)
    again = opdoc(*shlex.split(line)[1:], "-j1", status=1, cwd=planted.folder)
    assert re.findall(r"FAILED (\S+)", again.stderr) == ["Neg/special_zero-float32"]


def test_a_listed_fault_hides_no_other(tmp_path):
    (tmp_path / "faults.toml").write_text(f'tensorflow = "{installed_registry().tensorflow}"\n{LISTED}')
    names = ["--case", "special_listed*", "--case", "special_two*"]
    rows = conform(tmp_path, "Neg", "--cases", PLANTED, "--known-faults", "faults.toml", *names, status=1).rows
    listed, two = rows["Neg", "special_listed-float32", "cpu"], rows["Neg", "special_two-float32", "cpu"]
    assert (listed.status, listed.kind, listed.faults) == ("known-fault", "wrong value", ("Planted.",))
    assert 'float("inf")' in listed.reason
    assert two.status == "failed"
    assert 'float("-inf")' in two.reason


def test_an_entry_that_no_input_shows_fails_a_whole_run(tmp_path):
    (tmp_path / "faults.toml").write_text(f'tensorflow = "{installed_registry().tensorflow}"\n{LISTED}')
    assert "no generated input shows it" in conform(tmp_path, "Neg", "--known-faults", "faults.toml", status=1).stderr


def test_the_manuals_specs_run(tmp_path):
    (tmp_path / "my_specs.py").write_text(*blocks("specs.md", "python"))
    options = ["--cases", "my_specs.py", "--case", "shapes-float32", "--case", "invalid-*", "--seed", "5"]
    rows = conform(tmp_path, "Cosh", "MatMul", "GatherV2", *options).rows
    assert {rows[op, "shapes-float32", "cpu"].evidence for op in ("Cosh", "MatMul", "GatherV2")} == {"reference"}


def test_a_custom_ops_finding_comes_with_a_script_that_needs_only_tensorflow(tmp_path, custom_op_library):
    (tmp_path / "specs.py").write_text(
        "from opdoc.cases.kit import OneOf, Tensor, spec\n"
        'domain = {"x": Tensor(special="none"), "y": Tensor(special="none"), "scale": OneOf(2.0, 3.0)}\n'
        'spec("AddScaled", domain=domain, reference=lambda x, y: x + 2 * y, accuracy="terms")\n'
    )
    options = ["--library", custom_op_library, "--cases", "specs.py", "--case", "attrs*"]
    rows = conform(tmp_path, "AddScaled", *options, status=1).rows
    assert {case for _, case, _ in rows} == {"attrs-float32", "attrs-int32"}  # float64 has no kernel.
    script = script_in(rows["AddScaled", "attrs-int32", "cpu"].reason)
    assert "scale=3.0" in script
    assert re.match(r"tf.Tensor\(\[4\]", run(sys.executable, "-I", "-c", script).stdout)


def test_pytest_runs_a_test_for_each_class(tmp_path):
    options = ["--opdoc-thorough", "--opdoc-seed", "3", "--opdoc-cases", PLANTED, "-k", "Neg/shapes or Tanh/large"]
    command = [sys.executable, "-m", "pytest", "--pyargs", "opdoc.conformance.suite", "-rA", *options]
    output = run(*command, status=1, cwd=tmp_path, env={"PYTEST_ADDOPTS": ""}).stdout
    assert re.search(r"FAILED \S*test_op\[Neg/shapes-cpu\]", output)
    assert re.search(r"PASSED \S*test_op\[Tanh/large-cpu\]", output)


@pytest.mark.parametrize(("options", "remedy"), [([], "Add --thorough"), (["--thorough"], "Leave out --case")])
def test_a_name_that_fits_no_row_is_refused(options, remedy):
    assert remedy in opdoc("conform", "Neg", "--case", "special-flaot32", "-j1", *options, status=2).stderr


def test_a_seed_without_thorough_is_refused():
    assert "Add --thorough" in opdoc("conform", "Neg", "--seed", "1", status=2).stderr
