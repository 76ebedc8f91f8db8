"""Running a rule on symbols. Each `if` on a symbol is taken both ways, and the results are joined."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NoReturn

from opdoc.gradients.expressions import Expression, Helper, expression, literal
from opdoc.model import Op


class MissingOp(Exception):
    """The rule needs an op or an attr that this TensorFlow lacks."""


class _Refusal(Exception):
    pass


@dataclass
class Tracer:
    ops: Mapping[str, Op]
    helpers: dict[object, Helper] = field(default_factory=dict)
    _answers: dict[Expression, bool] = field(default_factory=dict)  # On the path that is being taken.

    def decide(self, condition: Expression) -> bool:
        return self._answers.setdefault(condition, True)

    def trace(self, run: Callable[[], Sequence[Expression]], count: int) -> list[Expression]:
        """The `count` results of `run`, over all its paths."""
        outer, token = self._answers, _tracer.set(self)
        try:
            return self._paths(run, count, {})
        finally:
            self._answers = outer
            _tracer.reset(token)

    def _paths(
        self, run: Callable[[], Sequence[Expression]], count: int, given: dict[Expression, bool]
    ) -> list[Expression]:
        self._answers = dict(given)
        try:
            results = list(run())
        except _Refusal as refusal:
            results = [expression("Refuse", None, literal(str(refusal)))] * count
        taken = list(self._answers.items())
        for position in reversed(range(len(given), len(taken))):
            condition = taken[position][0]
            others = self._paths(run, count, dict(taken[:position]) | {condition: False})
            pairs = zip(results, others, strict=True)
            results = [one if one is other else expression("if", None, condition, one, other) for one, other in pairs]
        return results


_tracer: ContextVar[Tracer] = ContextVar("tracer")


def tracer() -> Tracer:
    return _tracer.get()


def refuse(why: str) -> NoReturn:
    """No input has a gradient on this path."""
    raise _Refusal(why)
