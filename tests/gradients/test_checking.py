"""The parts of the check that need no TensorFlow."""

from dataclasses import replace

import numpy as np
import pytest

from opdoc.conformance.gradients.differences import PRECISIONS, slopes
from opdoc.conformance.gradients.support import gradient_support
from opdoc.conformance.results import Result
from opdoc.gradients import declare, shipped_rules


def slope_of(function, at):
    def evaluate(every):
        return [[function(feeds["x"])] for feeds in every]

    return slopes(evaluate, {"x": np.array(at)}, [np.ones(2)], {"x": np.array([1.0, 0.5])}, PRECISIONS[1, True], {})


def test_a_gradient_that_is_slightly_off_is_caught():
    at = [0.3, 2.0]
    slope = slope_of(np.sin, at)["x"]
    assert slope.admits(np.cos(at))
    assert not slope.admits(np.cos(at) * 1.001)
    assert not slope.admits(np.array([np.nan, 1.0]))


@pytest.mark.parametrize("function", [np.abs, np.sign, np.sqrt])
def test_a_kink_a_jump_and_an_edge_are_left_out(function):
    assert slope_of(function, [0.0, 2.0]) == {}


def verdicts(op, rows, in_python):
    found = gradient_support(op, ["csharp", "java", "python"], rows, in_python)
    return {each.verdict: list(each.languages) for each in found}


def test_support_claims_only_what_was_run():
    passed = Result("Sin", "gradient-float64", "cpu", "csharp", "passed", "reference", gradient=1)
    wrong = replace(passed, language="python", status="known-fault")
    assert verdicts("Sin", [], {"Sin": "math_grad"}) == {"has a rule, not run": ["csharp", "java", "python"]}
    assert verdicts("Sin", [passed, wrong, replace(passed, language="java", gradient=0)], None) == {
        "checked": ["csharp"],
        "has a rule, not run": ["java"],
        "wrong on some inputs": ["python"],
    }
    assert verdicts("If", [], {"If": "cond_v2"}) == {"none": ["csharp", "java"], "has a rule, not run": ["python"]}
    assert verdicts("If", [], None) == {"none": ["csharp", "java"]}


def test_no_rule_is_dropped_for_naming_what_its_op_lacks():
    assert shipped_rules().keys() == declare._declared.keys()
