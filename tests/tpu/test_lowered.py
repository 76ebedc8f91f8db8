"""`--device tpu-lowered`, with the real TPU build."""

from dataclasses import replace
from pathlib import Path

import pytest

from opdoc.cases.kit import Case
from opdoc.conformance.limits import Limits
from opdoc.conformance.results import read_results
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.tpu import TpuTestee
from opdoc.model import DType
from opdoc.model.devices import DEVICES
from opdoc.registry import installed_registry
from opdoc.registry.kernels import tpu_kernels
from opdoc.registry.tpu_build import find_tpu_build
from tests.support import opdoc

pytestmark = pytest.mark.slow

OPS = "Sub Sum Cumsum Where AssignAddVariableOp AsString DecodeJxl TPUReplicate* LoadTPUEmbeddingADAMParameters"
OPS += " XlaRemoveDynamicDimensionSize"


@pytest.fixture(scope="module")
def run(tpu_python, tmp_path_factory):
    file = tmp_path_factory.mktemp("lowered") / "results.json"
    options = ["--device", "tpu-lowered", "--tpu-python", tpu_python, "--dtypes", "int8", "-j", 1, "--json", file]
    done = opdoc("conform", *OPS.split(), *options, "--cases", Path(__file__).with_name("planted_cases.py"), status=1)
    return done, read_results(file)


@pytest.fixture(scope="module")
def rows(run):
    return {f"{row.op}/{row.case}": row for row in run[1].rows}


@pytest.mark.parametrize(
    ("case_id", "status", "evidence", "reason"),
    [
        ("Sum/planted_constant_among_fed_scalars", "passed", "reference", ""),
        ("AssignAddVariableOp/planted_variable", "passed", "reference", ""),
        ("Cumsum/planted_running_total", "passed", "reference", ""),
        ("Cumsum/planted_running_total-int8", "unsupported", "", "No registered 'Cumsum' OpKernel for XLA_TPU_JIT"),
        ("Where/planted_dynamic_shape", "passed", "reference", ""),
        ("XlaRemoveDynamicDimensionSize/size_returns_to_its_bound", "passed", "built", "the CPU cannot run the result"),
        ("Sub/planted_wrong_reference", "failed", "", "differs from the reference"),
        ("AsString/", "unsupported", "", "no kernel on this device"),
        ("DecodeJxl/", "unsupported", "", "DecodeJxl is newer than tensorflow-tpu"),
        ("LoadTPUEmbeddingADAMParameters/round_trip_on_4_cores", "skipped", "", "needs TPU hardware"),
        ("TPUReplicateMetadata/two_replicas", "passed", "built", "with 2 replicas"),
        ("TPUReplicatedOutput/four_replicas", "passed", "built", "with 4 replicas"),
        ("TPUReplicatedOutput/too_many_outputs", "passed", "built", "refused"),
        ("TPUReplicatedInput/planted_inconsistent_replicas", "failed", "", "num_replicas=4 no. of inputs=2"),
    ],
)
def test_verdict(rows, case_id, status, evidence, reason):
    assert (rows[case_id].status, rows[case_id].evidence) == (status, evidence)
    assert reason in rows[case_id].reason


def test_only_the_planted_faults_are_findings(rows):
    assert {row.case for row in rows.values() if row.is_finding} == {
        "planted_wrong_reference",
        "planted_inconsistent_replicas",
    }


def test_both_versions_are_named_and_no_hardware_is_claimed(run, tpu_python):
    done, results = run
    assert results.tensorflow == installed_registry().tensorflow
    assert results.tpu_tensorflow == find_tpu_build(Path(tpu_python)).version
    assert {row.device for row in results.rows} == {"tpu-lowered"}
    assert "used no TPU" in done.stdout
    assert f"--tpu-python {tpu_python}" in done.stderr  # In the command that reruns a failure.


def test_an_attr_newer_than_the_build_is_reported(tpu_python, tmp_path):
    build = find_tpu_build(Path(tpu_python))
    newer_op = installed_registry()["MatMul"]
    newer_op = replace(newer_op, attrs=(*newer_op.attrs, replace(newer_op.attrs[0], name="fused")))
    case = Case("MatMul", "fused", lambda g: g.op(g.sample(2, 2), g.sample(2, 2), fused=True))
    with TpuTestee(build, None, tmp_path, Limits()) as testee:
        answer = testee.ask(Request(case.build({"MatMul": newer_op}).program, DEVICES["tpu-lowered"], case=case))
    assert answer.status == "unsupported"
    assert answer.reason == f"MatMul's attr fused is newer than tensorflow-tpu {build.version}"


def test_the_bundled_kernels_are_those_of_the_build(tpu_python):
    build = find_tpu_build(Path(tpu_python))
    for op in build.registry:
        recorded, real = (kernels.of(op, "tpu") for kernels in (tpu_kernels(), build.kernels))
        assert all(kernel in real for kernel in recorded) and all(kernel in recorded for kernel in real), op
    assert tpu_kernels().supports("Cumsum", "tpu", {"T": DType.int32})
    assert not tpu_kernels().supports("Cumsum", "tpu", {"T": DType.int8})
