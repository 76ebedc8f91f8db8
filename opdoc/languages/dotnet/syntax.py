"""How a .NET language spells types, literals and expressions. The base class has the most common spellings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from opdoc.languages.layout import Expression, bracket, call, surround
from opdoc.model.values import shortest_float

LOWEST_LONG = -(2**63)


class Syntax(ABC):
    """Types go by their C# names here (`long`, `float`, `Output`), and come out in the language's own."""

    keywords: ClassVar[frozenset[str]]
    type_names: ClassVar[Mapping[str, str]] = {}
    number_suffixes: ClassVar[Mapping[str, str]] = {"float": "f", "long": "L", "ulong": "UL"}
    ignores_case: ClassVar[bool] = False
    null: ClassVar[str] = "null"
    booleans: ClassVar[tuple[str, str]] = ("false", "true")
    void: ClassVar[str] = "void"
    annotates_null: ClassVar[bool] = False  # Whether a reference type says if it may be null.
    new: ClassVar[str] = "new "
    marks_new_values: ClassVar[bool] = True  # Whether a struct is made with `new`, as a class is.
    dot: ClassVar[str] = "."  # Before a member of an object.
    scope: ClassVar[str] = "."  # Before a member of a type or namespace.
    named_argument: ClassVar[str] = ""  # Between name and value; empty if arguments have no names.
    brackets: ClassVar[str] = "[]"
    converts_operations: ClassVar[bool] = True  # Whether an Operation converts implicitly to an Output everywhere.
    widens_integers: ClassVar[bool] = True  # Whether `2` converts implicitly to a long everywhere.
    prefers_long_to_double: ClassVar[bool] = True  # Whether `2` chooses between overloads for those two.
    converts_scalars: ClassVar[bool] = True  # Whether `2` converts implicitly to a Tensor as an argument.
    imports_methods: ClassVar[bool] = False  # Whether examples call the methods of `Ops` without its name.
    literal_rank: ClassVar[int] = 3  # The highest rank that reads well as nested literals.

    @abstractmethod
    def escape(self, keyword: str) -> str: ...

    @abstractmethod
    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        """An array for a parameter of known type. With a `depth` of 2, its items are arrays."""

    @abstractmethod
    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        """A rectangular array that says its own type. Above rank 1, `rows` come from `row`."""

    @abstractmethod
    def row(self, items: Sequence[Expression]) -> Expression: ...

    def identifier(self, name: str) -> str:
        return self.escape(name) if (name.lower() if self.ignores_case else name) in self.keywords else name

    def qualified(self, dotted: str) -> str:
        return self.scope.join(map(self.identifier, dotted.split(".")))

    def type(self, element: str, depth: int = 0) -> str:
        return self.type_names.get(element, element) + self.brackets * depth

    def nullable(self, element: str) -> str:
        return f"{element}?"

    def omitted(self, type_name: str, default: str) -> str:
        """The argument that stands for leaving out a parameter whose signature shows `default`."""
        return default

    def inner_array(self, element: str, items: Sequence[Expression]) -> Expression:
        """An array that is an item of another."""
        return self.array(element, items)

    def tuple_type(self, types: Sequence[str], names: Sequence[str]) -> str:
        return f"({', '.join(map(' '.join, zip(types, names, strict=True)))})"

    def tuple_value(self, types: Sequence[str], values: Sequence[str]) -> str:
        return f"({', '.join(values)})"

    def tuple_item(self, variable: str, position: int, name: str) -> str:
        """Empty if a tuple is taken apart where it is defined."""
        return ""

    def index(self, target: str, key: str) -> str:
        return f"{target}{self.brackets[0]}{key}{self.brackets[1]}"

    def output(self, operation: str, name: str, *, is_list: bool) -> str:
        """The expression for the output of `operation` that the OpDef calls `name`."""
        key = self.string(name)
        return f"{operation}{self.dot}OutputList({key})" if is_list else self.index(operation, key)

    def construct(self, type_name: str, *arguments: Expression) -> Expression:
        return call(self.new + type_name, *arguments)

    def construct_value(self, type_name: str, *arguments: Expression) -> Expression:
        """C++/CLI and F# make a struct without their word for new."""
        return call(self.new * self.marks_new_values + type_name, *arguments)

    def string(self, text: str) -> str:
        return '"' + "".join(map(self._escaped_character, text)) + '"'

    def integer(self, value: int, element: str = "long", *, is_typed: bool = False) -> str:
        """A literal of type `element`. Unless `is_typed`, it has no suffix where the compiler can infer one."""
        return f"{value}{self.number_suffixes.get(element, '') if is_typed or element == 'ulong' else ''}"

    def real(self, value: float, element: str = "float") -> str:
        if not math.isfinite(value):
            name = "NaN" if math.isnan(value) else "PositiveInfinity" if value > 0 else "NegativeInfinity"
            return f"{'Single' if element == 'float' else 'Double'}{self.scope}{name}"
        digits = repr(shortest_float(value) if element == "float" else value)
        return self._finite_literal(digits.upper(), element) + self.number_suffixes.get(element, "")

    def _finite_literal(self, digits: str, element: str) -> str:
        return digits.removesuffix(".0") if element == "float" else digits

    def _escaped_character(self, character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        if character.isprintable():
            return character
        return f"\\u{ord(character):04X}" if ord(character) < 0x10000 else f"\\U{ord(character):08X}"


_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}

_CSHARP_KEYWORDS = """
    abstract as base bool break byte case catch char checked class const continue decimal default delegate do double
    else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is
    lock long namespace new null object operator out override params private protected public readonly ref return sbyte
    sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe
    ushort using virtual void volatile while
"""


class CSharpSyntax(Syntax):
    """Here, and not with the other three, because every language's runtime is written in C#."""

    keywords = frozenset(_CSHARP_KEYWORDS.split())
    named_argument = ": "
    annotates_null = True
    imports_methods = True

    def escape(self, keyword: str) -> str:
        return f"@{keyword}"

    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        return bracket("[", items, "]")

    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        return surround(f"new {element}[{',' * (rank - 1)}] ", self.row(rows))

    def row(self, items: Sequence[Expression]) -> Expression:
        return bracket("{ ", items, " }")
