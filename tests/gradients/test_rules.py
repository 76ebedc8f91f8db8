"""Every rule beside central differences, on a few samples. `opdoc conform --gradients` tries many more."""

import pytest

from opdoc.cases import specs_by_op
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.gradients.runner import GradientRunner
from opdoc.conformance.gradients.trials import Trials
from opdoc.conformance.limits import Limits
from opdoc.conformance.results import read_results
from opdoc.conformance.testees.python import PythonTestee
from opdoc.gradients import shipped_rules
from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels
from tests.support import opdoc, require_tool

pytestmark = pytest.mark.slow

TWICE = """
    AddV2 AvgPool BatchMatMulV2 BiasAdd Conv2D Conv3D DepthwiseConv2dNative Einsum Elu Exp FusedBatchNormV3 Log
    LogSoftmax MatMul MaxPool Mean Mul Pow RealDiv Relu Sigmoid Softmax SoftmaxCrossEntropyWithLogits Softplus
    SparseSoftmaxCrossEntropyWithLogits Sqrt Sum Tanh
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    registry, limits = installed_registry(), Limits(workers=1)
    targets = [language(name, Context(registry)) for name in ("csharp", "java")]
    for target in targets:
        require_tool(target.check_toolchain, f"a compiler for {target.title}")
    specs = {
        op: own for op, own in specs_by_op(registry).items() if op in shipped_rules() and not registry[op].is_removed
    }
    with PythonTestee(Context(registry), tmp_path_factory.mktemp("python"), limits) as python:
        trials = Trials(registry, installed_kernels(), shipped_rules(), python, seed=0, is_brief=True)
        runner = GradientRunner(trials, KnownFaults(""), limits, lambda items, *_: items)
        return list(runner.run(specs, lambda row: True, targets))


@pytest.mark.parametrize("name", ["csharp", "java"])
def test_the_rules_are_right(rows, name):
    own = [row for row in rows if row.language == name]
    assert [(row.op, row.reason) for row in own if row.is_finding] == []
    assert len({row.op for row in own if (row.gradient, row.status) == (1, "passed")}) >= 300
    assert {row.op for row in own if (row.gradient, row.status) == (2, "passed")} >= set(TWICE.split())


def test_the_command_checks_pythons_own_gradients(tmp_path):
    opdoc("conform", "Cholesky", "Sin", "--gradients", "--case", "*gradient*", "--json", tmp_path / "results.json")
    rows = read_results(tmp_path / "results.json").rows
    assert {(row.op, row.status) for row in rows if row.gradient == 1} == {
        ("Cholesky", "known-fault"),
        ("Sin", "passed"),
    }
