"""Expressions that fit themselves to the width of a page."""

from collections.abc import Sequence

_WIDTH = 96
_INDENT = "    "


class Group:
    """Items in brackets: on one line if they fit, and otherwise on lines of their own.

    It is no dataclass, since the site makes a quarter of a million.
    """

    __slots__ = ("closing", "is_packed", "items", "line", "opening", "separator")

    def __init__(
        self, opening: str, items: tuple["Expression", ...], closing: str, separator: str = ",", is_packed: bool = False
    ) -> None:
        self.opening, self.items, self.closing, self.separator = opening, items, closing, separator
        self.is_packed = is_packed  # Whether items may share a line, as the numbers of an array do.
        lines = [item if isinstance(item, str) else item.line for item in items]
        self.line: str = opening + f"{separator} ".join(lines) + closing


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
    opening, closing = before + expression.opening, expression.closing + after
    return Group(opening, expression.items, closing, expression.separator, expression.is_packed)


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
