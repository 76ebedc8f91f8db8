"""What a rule is once it has been traced: a tree of calls to the few functions that each binding's runtime has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

# A value is a tensor, a list of values, or a plain one: null, a bool, a whole number, a float or a text.
# A dtype is TensorFlow's number for it, and a shape is a list of sizes.
Primitive = Literal[
    # Of the op that is being differentiated. Inputs and outputs go by their position in the OpDef, and may be lists.
    "Input",  # (position)
    "Output",  # (position)
    "Gradient",  # (position) What flows into that output; zeros if nothing does.
    "HasGradient",  # (position)
    "Attr",  # (name)
    "Op",  # (type, list of inputs, name, value, name, value...) Adds or runs an op that gives one tensor.
    "Ops",  # Likewise, for a list of all the op's tensors.
    "Constant",  # (a number, or a list of them; dtype)
    "DType",  # (tensor)
    "KnownShape",  # (tensor) Null unless every size is known.
    "KnownSize",  # (tensor, axis) Null unless it is known. A negative axis counts from the end.
    "List",  # (item, item...)
    "Item",  # (list, position) A negative position counts from the end.
    "Length",  # (list)
    "Equal",  # (one, other) Lists are compared item by item.
    "Less",  # (whole number, whole number)
    "Has",  # (list, item)
    "Plus",  # (whole number, whole number)
    "Matches",  # (text, regular expression) Whether it is found anywhere.
    "Replace",  # (text, regular expression, replacement with $1 and so on)
    "Refuse",  # (why) Raises an error that names the op.
]
# What a language has syntax for, rather than its runtime.
Form = Literal[
    "literal",  # `detail` is the value.
    "parameter",  # `detail` is its name.
    "call",  # `detail` is a Helper.
    "if",  # (condition, if true, if false)
    "each",  # (count, item) A list. The item is worked out for each value of INDEX.
]


@dataclass(frozen=True, eq=False)
class Expression:
    """Equal expressions are one object, so a value that is used twice is worked out once."""

    function: Primitive | Form
    arguments: tuple["Expression", ...]
    detail: Any


@dataclass(frozen=True, eq=False)
class Helper:
    """A function that several rules share."""

    name: str
    parameters: tuple[str, ...]
    body: Expression


@lru_cache(maxsize=None, typed=True)
def expression(function: Primitive | Form, detail: Any, *arguments: Expression) -> Expression:
    return Expression(function, arguments, detail)


def literal(value: object) -> Expression:
    return expression("literal", value)


INDEX = expression("parameter", "index")
NOTHING = literal(None)


def parts(roots: Iterable[Expression]) -> Iterator[Expression]:
    """Each expression once, and after those that it is made of."""
    seen = set()

    def visit(part: Expression) -> Iterator[Expression]:
        if part not in seen:
            seen.add(part)
            for argument in part.arguments:
                yield from visit(argument)
            yield part

    for root in roots:
        yield from visit(root)


def helpers(roots: Iterable[Expression]) -> list[Helper]:
    """Those that the roots call, directly or not."""
    found = {part.detail: None for part in parts(roots) if part.function == "call"}
    return list(found | dict.fromkeys(helpers(helper.body for helper in found))) if found else []
