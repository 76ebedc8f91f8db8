"""The `when` of a known fault: an expression over a finding's values, which can call only what is listed here."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
import simpleeval

_FUNCTIONS = {
    name: getattr(np, name)
    for name in ("abs", "all", "any", "floor", "imag", "isfinite", "isinf", "isnan", "max", "min", "ndim", "real")
} | {"signbit": np.signbit, "size": np.size, "shape": np.shape, "len": len}
# simpleeval's own guard these against huge Python numbers, in ways that an array does not pass.
_OPERATORS = simpleeval.DEFAULT_OPERATORS | {
    ast.Add: np.add,
    ast.Mult: np.multiply,
    ast.Pow: np.float_power,
    ast.Invert: np.logical_not,
}


class ConditionError(Exception):
    """The expression cannot be worked out for this finding."""


class Condition:
    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._tree = ast.parse(" ".join(text.split()), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise ValueError(f"has a `when` that is no expression: {error}") from None

    def holds(self, value_of: Callable[[str], Any]) -> Any:
        """A truth, or one for each element. `value_of` raises KeyError for a name that it lacks."""
        evaluator = simpleeval.EvalWithCompoundTypes(_OPERATORS, dict(_FUNCTIONS), lambda node: value_of(node.id))
        del evaluator.nodes[ast.Attribute]
        try:
            with np.errstate(all="ignore"):
                return np.asarray(evaluator.eval(self.text, self._tree), bool)
        except Exception as error:
            raise ConditionError(f"`when = {self.text!r}` cannot be worked out: {error}") from None
