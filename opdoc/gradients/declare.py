"""Declaring rules, and tracing them against a registry's ops."""

import contextlib
import functools
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from opdoc.gradients.expressions import NOTHING, Expression, Helper, Primitive, expression
from opdoc.gradients.symbols import Setting, Symbol, Tensor, Tensors, primitive, source_of
from opdoc.gradients.tracing import MissingOp, Tracer, refuse, tracer
from opdoc.model import Arg, Op
from opdoc.registry.bundled import release_registry, releases

Function = Callable[..., Any]
P = ParamSpec("P")
S = TypeVar("S", bound=Symbol)
F = TypeVar("F", bound=Function)


@dataclass(frozen=True)
class Rule:
    op: Op
    gradients: Sequence[Expression]  # For each input. Null where the outputs do not change with it.
    convention: str  # What it gives in place of the derivative, for an op that is meant to; else empty.
    outputs: int  # How many of the op's outputs, from the first, have a derivative.

    def refuses(self, position: int) -> bool:
        """Whether that input never has a gradient."""
        source = self.gradients[position]
        return any(part.function == "Refuse" for part in (source, *source.arguments[:1]))


_declared: dict[str, tuple[Function, str, int]] = {}


def rule(*ops: str, convention: str = "", outputs: int = 0) -> Callable[[F], F]:
    """Declares the decorated function as the rule of each of `ops`, or of so many of their `outputs`."""

    def declare(function: F) -> F:
        for op in ops:
            assert op not in _declared, f"{op} has two rules"
            _declared[op] = function, convention, outputs
        return function

    return declare


def rules(table: Mapping[str, Function], convention: str = "") -> None:
    """Declares a rule for each key, which is one op or several with spaces between."""
    for names, function in table.items():
        rule(*names.split(), convention=convention)(function)


def shared(function: Callable[P, S]) -> Callable[P, S]:
    """Rendered once rather than in each rule. Its annotations say which kind of symbol each parameter is."""
    signature = inspect.signature(function)

    def traced() -> list[Expression]:
        symbols = [each.annotation(expression("parameter", name)) for name, each in signature.parameters.items()]
        return [function(*symbols).source]  # type: ignore[call-arg]

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        known = tracer().helpers
        if function not in known:
            (body,) = tracer().trace(traced, 1)
            known[function] = Helper(function.__name__.strip("_"), tuple(signature.parameters), body)
        return signature.return_annotation(expression("call", known[function], *map(source_of, arguments)))

    return call  # type: ignore[return-value]


def refused(why: str) -> Tensor:
    """In place of the gradient of one input."""
    return Tensor(primitive("Refuse", why))


def has_gradient(output: int) -> Setting:
    return Setting(primitive("HasGradient", output))


def rules_for(ops: Mapping[str, Op]) -> dict[str, Rule]:
    """The rules of those ops whose rule needs nothing that `ops` lacks."""
    package = importlib.import_module(f"{__package__}.rules")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    traced, shared_tracer = {}, Tracer(ops)
    for name in sorted(_declared.keys() & ops.keys()):
        op, (function, convention, outputs) = ops[name], _declared[name]
        outputs = outputs or len(op.outputs)
        with contextlib.suppress(MissingOp):
            gradients = shared_tracer.trace(functools.partial(_apply, function, op, outputs), len(op.inputs))
            traced[name] = Rule(op, gradients, convention, outputs)
    return traced


@functools.cache
def shipped_rules() -> Mapping[str, Rule]:
    """Those of the bindings. They are for the newest release that opdoc knows, so that all runtimes are the same."""
    return rules_for(release_registry(releases()[-1]))


def _apply(function: Function, op: Op, outputs: int) -> list[Expression]:
    """Hands the rule what its parameters name. A parameter with any other name gets the input at its position."""

    def symbols(kind: Primitive, args: Sequence[Arg]) -> list[Symbol]:
        return [(Tensors if arg.is_list else Tensor)(primitive(kind, position)) for position, arg in enumerate(args)]

    for position, arg in list(enumerate(op.outputs))[outputs:]:
        if has_gradient(position):
            refuse(f"its output '{arg.name}' serves only its own gradient")
    inputs, results, grads = symbols("Input", op.inputs), symbols("Output", op.outputs), symbols("Gradient", op.outputs)
    attrs = {
        attr.name: Setting(primitive("Attr", attr.name)) for attr in (*op.signature.required, *op.signature.optional)
    }
    named = attrs | {arg.name: symbol for arg, symbol in zip(op.inputs, inputs, strict=True)}
    others = {"grad": grads[0], "grads": grads, "result": results[0], "results": results}
    offered = named | others | {"inputs": inputs, "attrs": attrs, "op": op.name}
    arguments = {}
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if name in offered:
            arguments[name] = offered[name]
        elif parameter.default is parameter.empty:
            if position >= len(inputs):
                raise MissingOp(f"{op.name}.{name}")
            arguments[name] = inputs[position]
    returned = function(**arguments)
    gradients = list(map(source_of, returned if isinstance(returned, tuple) else [returned]))
    return gradients + [NOTHING] * (len(inputs) - len(gradients))
