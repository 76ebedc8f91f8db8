"""Expressions that fit themselves to the width of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

_WIDTH = 96
_INDENT = "    "


@dataclass(frozen=True)
class Group:
    """Items in brackets: on one line if they fit, and otherwise on lines of their own."""

    opening: str
    items: tuple["Expression", ...]
    closing: str
    separator: str = ","
    is_packed: bool = False  # Whether items may share a line, as the numbers of an array do.

    @cached_property
    def line(self) -> str:
        items = (item if isinstance(item, str) else item.line for item in self.items)
        return self.opening + f"{self.separator} ".join(items) + self.closing


Expression = str | Group


def call(function: str, *arguments: Expression) -> Group:
    return Group(f"{function}(", arguments, ")")


def bracket(opening: str, items: Sequence[Expression], closing: str, separator: str = ",") -> Group:
    """The items of an array. Padding inside the brackets goes if there are none."""
    if not items:
        opening, closing = opening.rstrip(), closing.lstrip()
    return Group(opening, tuple(items), closing, separator, all(isinstance(item, str) for item in items))


def surround(before: str, expression: Expression, after: str = "") -> Expression:
    if isinstance(expression, str):
        return before + expression + after
    return replace(expression, opening=before + expression.opening, closing=expression.closing + after)


def lay_out(expression: Expression, column: int = 0) -> str:
    """`column` is where its first line starts."""
    return "\n".join(_lines(expression, _WIDTH, column))


def _lines(expression: Expression, width: int, column: int = 0) -> list[str]:
    if isinstance(expression, str):
        return [expression]
    if column + len(expression.line) <= width or not expression.items:
        return [expression.line]
    width -= len(_INDENT)
    lines: list[str] = []
    for item in expression.items:
        first, *rest = _lines(item, width)
        if lines:
            lines[-1] += expression.separator
        if expression.is_packed and lines and len(lines[-1]) + len(first) < width:
            lines[-1] += f" {first}"
        else:
            lines.append(first)
        lines += rest
    return [expression.opening.rstrip(), *(_INDENT + line for line in lines), expression.closing.lstrip()]
