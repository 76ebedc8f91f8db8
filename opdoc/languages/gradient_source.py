"""The gradient rules as source, for the languages whose expressions are written as in C.

A rule is a function of `step`, the runtime's object for one op on the way back. Besides the primitives of
`opdoc.gradients.expressions` it has `Needs(input)`, `Give(input, gradient)`, `Truth(value)`,
`Each(count, function)` and `Once(function)`, whose result works its value out when first asked.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from opdoc.gradients import calls, shipped_rules
from opdoc.gradients.expressions import INDEX, NOTHING, Expression, helpers, parts
from opdoc.model import DType

_CHEAP = ("literal", "parameter", "Input", "Output", "Gradient", "HasGradient", "Attr", "DType")
_BY_POSITION = ("Input", "Output", "Gradient", "HasGradient")


@dataclass(frozen=True)
class RuleSyntax:
    method: Callable[[str], str]  # Spells the name of a method, given in PascalCase or snake_case.
    arrow: str  # Of a lambda.
    value_of: str  # What follows a result of `Once` to give its value.
    negative_infinity: str


@dataclass(frozen=True)
class Method:
    name: str
    locals: Mapping[str, str]  # Each is declared with `var`, in this order.
    parameters: Sequence[str] = ()  # A helper's, after `step`. Each is of the type that holds any value.
    result: str = ""  # A helper's.
    ops: Sequence[str] = ()  # Those whose rule it is.
    gradients: Sequence[tuple[int, str]] = ()  # A rule's, with the position of each one's input.


@dataclass(frozen=True)
class GradientSource:
    rules: Sequence[Method]
    helpers: Sequence[Method]
    patterns: Mapping[str, str]  # String literals, by a name in capitals.


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def camel_case(name: str) -> str:
    return name[0].lower() + pascal_case(name)[1:]


@cache
def gradient_source(syntax: RuleSyntax) -> GradientSource:
    alike: dict[tuple[Expression, ...], list[str]] = defaultdict(list)
    for name, rule in shipped_rules().items():
        alike[tuple(rule.gradients)].append(name)
    rules, shared = [], []
    for gradients, names in alike.items():
        writer = _Writer(gradients, syntax)
        given = [(position, writer.use(each)) for position, each in enumerate(gradients) if each is not NOTHING]
        rules.append(Method(syntax.method(f"Of{names[0]}"), writer.locals, ops=names, gradients=given))
    for helper in helpers(each for gradients in alike for each in gradients):
        writer = _Writer([helper.body], syntax)
        shared.append(Method(syntax.method(helper.name), writer.locals, helper.parameters, writer.use(helper.body)))
    patterns = {name: json.dumps(getattr(calls, name)) for name in ("REPEATABLE", "WRITES_STATE")}
    return GradientSource(rules, shared, patterns)


class _Writer:
    """What is used more than once gets a local, which is lazy because only some gradients may be wanted."""

    def __init__(self, roots: Sequence[Expression], syntax: RuleSyntax) -> None:
        self._syntax = syntax
        self._names: dict[Expression, str] = {}
        self.locals: dict[str, str] = {}
        uses, in_a_loop = Counter(roots), {INDEX}
        for part in parts(roots):
            if part.function != "each" and not in_a_loop.isdisjoint(part.arguments):
                in_a_loop.add(part)
            uses.update(part.arguments * (2 if part in in_a_loop or part.function == "each" else 1))
        for part in parts(roots):
            if uses[part] > 1 and part not in in_a_loop and _costs(part):
                name = f"v{len(self.locals) + 1}"
                self.locals[name] = self._step("Once", f"() {syntax.arrow} {self.use(part)}")
                self._names[part] = name

    def use(self, part: Expression) -> str:
        if part in self._names:
            return self._names[part] + self._syntax.value_of
        arguments = list(map(self.use, part.arguments))
        match part.function:
            case "literal":
                return self._literal(part.detail)
            case "parameter":
                return str(part.detail)
            case "call":
                return f"{self._syntax.method(part.detail.name)}({', '.join(['step', *arguments])})"
            case "if":
                return f"({self._step('Truth', arguments[0])} ? {arguments[1]} : {arguments[2]})"
            case "each":
                return self._step("Each", arguments[0], f"{INDEX.detail} {self._syntax.arrow} {arguments[1]}")
            case name if name in _BY_POSITION:
                return self._step(name, str(part.arguments[0].detail))
        return self._step(part.function, *arguments)

    def _step(self, name: str, *arguments: str) -> str:
        return f"step.{self._syntax.method(name)}({', '.join(arguments)})"

    def _literal(self, value: object) -> str:
        if isinstance(value, DType):
            return f"{value.value}L /* {value.name} */"
        if value == -math.inf:
            return self._syntax.negative_infinity
        return f"{value}L" if type(value) is int else json.dumps(value, allow_nan=False)


def _costs(part: Expression) -> bool:
    return any(each.function not in (*_CHEAP, "List", "Equal", "KnownShape") for each in parts([part]))
