"""What a file of cases imports. docs/cases.md shows how to write one."""

from opdoc.cases.kit.arrays import Array, array, wide
from opdoc.cases.kit.compare import close
from opdoc.cases.kit.declare import Case, case
from opdoc.cases.kit.graph import Graph
from opdoc.cases.kit.operands import CaseError, NotApplicable
from opdoc.cases.kit.scenario import Builder, Scenario

__all__ = [
    "Array",
    "Builder",
    "Case",
    "CaseError",
    "Graph",
    "NotApplicable",
    "Scenario",
    "array",
    "case",
    "close",
    "wide",
]
