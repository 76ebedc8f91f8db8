"""Visual Basic."""

import itertools
from collections.abc import Sequence
from typing import ClassVar

from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.syntax import LOWEST_LONG, Syntax
from opdoc.languages.layout import Expression, bracket, surround
from opdoc.languages.lexicon import Lexicon

_KEYWORDS = """
    addhandler addressof alias and andalso as boolean byref byte byval call case catch cbool cbyte cchar cdate cdbl cdec
    char cint class clng cobj const continue csbyte cshort csng cstr ctype cuint culng cushort date decimal declare
    default delegate dim directcast do double each else elseif end endif enum erase error event exit false finally for
    friend function get gettype getxmlnamespace global gosub goto handles if implements imports in inherits integer
    interface is isnot let lib like long loop me mod module mustinherit mustoverride mybase myclass nameof namespace
    narrowing new next not nothing notinheritable notoverridable object of on operator option optional or orelse
    overloads overridable overrides paramarray partial private property protected public raiseevent readonly redim rem
    removehandler resume return sbyte select set shadows shared short single static step stop string structure sub
    synclock then throw to true try trycast typeof uinteger ulong ushort using variant wend when while widening with
    withevents writeonly xor
"""
_OTHER_QUOTES = "\u201c\u201d\uff02"  # VB ends a string at these too.


class VisualBasicSyntax(Syntax):
    keywords = frozenset(_KEYWORDS.split())
    type_names: ClassVar = {
        "string": "String",
        "int": "Integer",
        "long": "Long",
        "ulong": "ULong",
        "float": "Single",
        "double": "Double",
        "bool": "Boolean",
        "Function": "[Function]",
    }
    number_suffixes: ClassVar = {"float": "F", "long": "L", "ulong": "UL"}
    ignores_case = True
    null = "Nothing"
    booleans = ("False", "True")
    void = ""
    new = "New "
    named_argument = ":="
    brackets = "()"

    def escape(self, keyword: str) -> str:
        return f"[{keyword}]"

    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        return self.row(items)

    def inner_array(self, element: str, items: Sequence[Expression]) -> Expression:
        return self.typed_array(element, items, 1)

    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        return surround(f"New {self.type(element)}({',' * (rank - 1)}) ", self.row(rows))

    def row(self, items: Sequence[Expression]) -> Expression:
        return bracket("{", items, "}")

    def tuple_type(self, types: Sequence[str], names: Sequence[str]) -> str:
        return f"({', '.join(map(' As '.join, zip(names, types, strict=True)))})"

    def tuple_item(self, variable: str, position: int, name: str) -> str:
        return f"{variable}.{name}"

    def integer(self, value: int, element: str = "long", *, is_typed: bool = False) -> str:
        # A minus sign is an operator, and the number after it must fit the type.
        if value == LOWEST_LONG:
            return "Long.MinValue"
        if value == -(2**31) and element == "int":
            return "Integer.MinValue"
        return super().integer(value, element, is_typed=is_typed)

    def string(self, text: str) -> str:
        """A literal has no escapes, so a character that it cannot hold is appended with `& ChrW(...)`."""
        parts = []
        for is_plain, run in itertools.groupby(text, lambda each: each.isprintable() and each not in _OTHER_QUOTES):
            characters = "".join(run)
            if is_plain:
                parts.append('"' + characters.replace('"', '""') + '"')
            else:
                parts += [f"ChrW({unit})" for unit in memoryview(characters.encode("utf-16")[2:]).cast("H")]
        return " & ".join(['""', *parts] if len(parts) < 2 and not "".join(parts).startswith('"') else parts)


class VisualBasic(DotNetLanguage):
    name = "vb"
    title = "VB"
    lexer = "vb.net"
    lexicon = Lexicon(
        "As Boolean Byte Dim Double Each End False For Function Imports In Integer Long Module New Next Nothing Of "
        "Optional Public SByte Short Single String Sub True UInteger ULong UShort Using false true",
        line_comment="'",
        string='"[^"]*"?',
        aliases=("vb", "vbnet"),
    )
    syntax = VisualBasicSyntax()
    extension = "vb"
    project_extension = "vbproj"
    assembly_suffix = ".VisualBasic"
    doc_marker = "'''"
    reserved = frozenset({"rem"})  # It starts a comment even inside a doc comment.
    declares_receiver = True

    def reserved_parameters(self, method_name: str) -> set[str]:
        """A function's name is also the variable that holds its result."""
        return {*super().reserved_parameters(method_name), method_name}
