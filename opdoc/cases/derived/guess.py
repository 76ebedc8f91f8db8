"""Cases for ops that nobody wrote one for, worked out from their schema.

A guess picks one of a few values for each input and required attr. The picks go into the case's name, as in
`from_schema_0102`, so that `guess_named` can make that case again from a results file.
"""

import difflib
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from opdoc.cases.derived.values import LAYOUTS, attr_guesses, input_guesses
from opdoc.cases.kit import Builder, Case, NotApplicable, array
from opdoc.model import Arg, Attr, AttrKind, DType, Op
from opdoc.model.devices import BASELINE
from opdoc.model.program import Node, Output
from opdoc.registry import Registry
from opdoc.registry.kernels import Kernels, kernels_for

NAME = "from_schema"

_DIGITS = string.digits + string.ascii_lowercase
_PREFERRED = (DType.float32, DType.int64, DType.int32, DType.float64, DType.string, DType.bool)
# A made-up value for one of these might be looked up, connected to or run.
_REACHES_OUT = re.compile(
    r"(^|_)(address(es)?|host(name)?s?|urls?|uris?|endpoints?|servers?|brokers?|targets?|bucket|project(_id)?|"
    r"connection\w*|conn|dsn|topics?|command|cmd)($|_(name|id|str))"
)
_SERIALIZED = re.compile(r"(^|_)(model|flatbuffer|proto)$")


def derived_cases(op: Op, registry: Registry) -> list[Case]:
    """The first guess for `op`, one of `registry`'s. Its siblings there may supply the handles that it takes."""
    guess = Guess(op, registry.whole, kernels_for(registry))
    swept = next((attr for attr in _type_attrs(op) if attr.name == "T" and not attr.is_list), None)
    texts = [arg.name for arg in op.inputs if arg.dtype is DType.string]
    texts += [attr.name for attr in op.attrs if attr.kind is AttrKind.STRING]
    risky = next((name for name in texts if _REACHES_OUT.search(name.lower())), None)
    case = Case(
        op.name,
        NAME,
        guess,
        module="derived",
        dtype=guess.dtypes(op, swept)[0] if swept else None,
        not_run=f"a made-up {risky} might reach outside this machine" if risky and op.is_stateful else "",
        varies="run" if op.is_stateful else "",
        is_guess=True,
    )
    return [case]


def guess_named(case: Case, name: str) -> Case:
    """The guess that a run reported as `name`, if that is one of `case`'s; otherwise `case`."""
    picks = re.fullmatch(rf"{NAME}_([0-9a-z]+)", name.partition("-")[0])
    if not picks or not isinstance(case.write, Guess):
        return case
    return with_picks(case, tuple(map(_DIGITS.index, picks[1])))


def without_picks(name: str) -> str:
    """The name of the first guess, from which a run finds the guess called `name` again."""
    return re.sub(rf"^{NAME}_[0-9a-z]+", NAME, name)


def with_picks(case: Case, picks: tuple[int, ...]) -> Case:
    assert isinstance(case.write, Guess)
    name = NAME + ("_" + "".join(_DIGITS[pick] for pick in picks) if picks else "")
    sweep = "".join(case.name.partition("-")[1:])
    return replace(case, name=name + sweep, write=replace(case.write, picks=picks, choices=[]))


@dataclass(frozen=True)
class _Choice:
    name: str
    options: Sequence[Any]
    pick: int
    is_tensor: bool
    op: str  # The op that takes it.

    @cached_property
    def ranks(self) -> list[int]:
        return [np.ndim(option) if self.is_tensor else 0 for option in self.options]

    @property
    def is_maker(self) -> bool:
        return any(isinstance(option, Op) for option in self.options)


@dataclass
class Guess:
    """Writes the case. Its Nth choice takes the option that `picks[N]` says, or the first."""

    op: Op
    siblings: Registry
    kernels: Kernels
    picks: tuple[int, ...] = ()
    choices: list[_Choice] = field(default_factory=list)  # Those met while the case was last written.
    calls: list[str] = field(default_factory=list)  # The ops whose arguments are being chosen, innermost last.

    def __call__(self, g: Builder) -> None:
        self.choices, self.calls = [], [self.op.name]
        layout = self._choose("", LAYOUTS)
        node = self._call(g, self.op, layout)
        g.fetch(*(output for output in node.outputs if not output.dtype.is_handle))

    def dtypes(self, op: Op, attr: Attr) -> list[DType]:
        """Those that the attr allows, with a CPU kernel if any has one."""
        ranked = (attr.default, *_PREFERRED, *attr.allowed)
        allowed: list[DType] = [
            dtype
            for dtype in dict.fromkeys(dtype for dtype in ranked if isinstance(dtype, DType))
            if dtype is not DType.invalid and (dtype in attr.allowed or not attr.allowed)
        ]
        return [
            dtype for dtype in allowed if self.kernels.supports(op.name, BASELINE.name, {attr.name: dtype})
        ] or allowed

    def _choose(self, name: str, options: Sequence[Any], *, is_tensor: bool = False) -> Any:
        options, position = options[: len(_DIGITS)], len(self.choices)
        pick = self.picks[position] % len(options) if position < len(self.picks) else 0
        self.choices.append(_Choice(name, options, pick, is_tensor, self.calls[-1]))
        return options[pick]

    def _call(self, g: Builder, op: Op, layout: tuple[int, ...]) -> Node:
        self.calls.append(op.name)
        values: dict[str, Any] = {}
        for attr in _type_attrs(op):
            is_swept = op is self.op and attr.name == "T" and not attr.is_list
            dtype = g.type if is_swept else self._choose(attr.name, self.dtypes(op, attr)[:4])
            values[attr.name] = [dtype] * max(attr.minimum or 0, 1) if attr.is_list else dtype
        for attr in op.signature.inferred:
            if attr.kind is AttrKind.INT:
                lengths = dict.fromkeys(max(length, attr.minimum or 0) for length in (1, 2, 0))
                values[attr.name] = self._choose(attr.name, list(lengths))
        arguments = {arg.name: self._input(g, arg, values, layout) for arg in op.inputs}
        for attr in (*op.signature.required, *op.signature.optional):
            if attr.name in values:
                arguments[attr.name] = values[attr.name]
            elif attr.kind is AttrKind.FUNC and not attr.is_optional:
                raise NotApplicable(f"no case yet, and the function {attr.name} cannot be guessed")
            elif not attr.is_optional:
                arguments[attr.name] = self._choose(attr.name, attr_guesses(attr))
        # By position, since a parameter may have a name that `call` keeps for itself.
        required = [arguments.pop(member.name) for member in op.inputs]
        required += [arguments.pop(attr.name) for attr in op.signature.required]
        g.call(op.name, *required, **arguments)
        self.calls.pop()
        return next(reversed(g.nodes.values()))

    def _input(self, g: Builder, arg: Arg, values: dict[str, Any], layout: tuple[int, ...]) -> Any:
        dtypes = values[arg.type_list_attr] if arg.type_list_attr else [arg.dtype or values[arg.type_attr]]
        dtype = dtypes[0]
        if dtype.is_handle:
            tensor = self._handle(g, arg, dtype, layout)
        elif dtype in (DType.uint8, DType.string) and _SERIALIZED.search(arg.name):
            raise NotApplicable(f"no case yet, and {arg.name} is in a format that cannot be guessed")
        else:
            tensor = self._choose(arg.name, input_guesses(arg, dtype, layout), is_tensor=True)
            if arg.is_ref:
                tensor = g.Assign(g.VariableV2(tensor.shape, dtype), tensor)
        return [tensor] * values.get(arg.number_attr, len(dtypes)) if arg.is_list else tensor

    def _handle(self, g: Builder, arg: Arg, dtype: DType, layout: tuple[int, ...]) -> Output:
        def likeness(maker: Op) -> float:
            pairs = [(maker.name, self.op.name), *((output.name, arg.name) for output in maker.outputs)]
            return -max(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs)

        makers: list[Op | str] = sorted(
            (
                op
                for op in self.siblings.values()
                if any(output.dtype is dtype and not output.is_list for output in op.outputs)
                and not any(given.dtype and given.dtype.is_handle for given in op.inputs)
                and not any(_REACHES_OUT.search(member.name.lower()) for member in op.signature.parameters)
            ),
            key=likeness,
        )[:3]  # type: ignore[assignment]
        if dtype is DType.resource:
            makers = ["table", *makers, "variable"] if "table" in arg.name else [*makers, "variable", "table"]
        if not makers:
            raise NotApplicable(f"no case yet, and no op of the library makes the {dtype.name} {arg.name}")
        maker = self._choose(arg.name, makers)
        if isinstance(maker, Op):
            return next(output for output in self._call(g, maker, layout).outputs if output.dtype is dtype)
        if maker == "variable":
            return g.variable(input_guesses(Arg("value"), DType.float32, layout)[0])
        table: Output = g.HashTableV2("string", "int64", shared_name=f"table_{len(g.nodes)}")
        g.LookupTableImportV2(table, array(["Hello", "a", "tree"], "string"), array([0, 1, 2], "int64"))
        return table


def _type_attrs(op: Op) -> list[Attr]:
    """Those that must be given a value: an input has them, or they have no default."""
    return [attr for attr in (*op.signature.inferred, *op.signature.required) if attr.kind is AttrKind.TYPE]
