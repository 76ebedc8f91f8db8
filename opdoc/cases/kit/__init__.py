"""What a file of cases imports. docs/cases.md shows how to write a case, and docs/specs.md a spec."""

from opdoc.cases.kit.accuracy import Accuracy, Partial, Refused
from opdoc.cases.kit.arrays import Array, array, wide
from opdoc.cases.kit.compare import close
from opdoc.cases.kit.declare import Case, case
from opdoc.cases.kit.domains import Dims, Indices, OneOf, Size, Tensor, axes, axis, between, require
from opdoc.cases.kit.graph import Graph
from opdoc.cases.kit.operands import CaseError, NotApplicable
from opdoc.cases.kit.scenario import Builder, Scenario
from opdoc.cases.kit.specs import Spec, spec

__all__ = [
    "Accuracy",
    "Array",
    "Builder",
    "Case",
    "CaseError",
    "Dims",
    "Graph",
    "Indices",
    "NotApplicable",
    "OneOf",
    "Partial",
    "Refused",
    "Scenario",
    "Size",
    "Spec",
    "Tensor",
    "array",
    "axes",
    "axis",
    "between",
    "case",
    "close",
    "require",
    "spec",
    "wide",
]
