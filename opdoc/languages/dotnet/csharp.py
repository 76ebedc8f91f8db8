"""C#."""

from collections.abc import Sequence

from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.syntax import Syntax
from opdoc.languages.layout import Expression, bracket, surround

_KEYWORDS = """
    abstract as base bool break byte case catch char checked class const continue decimal default delegate do double
    else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is
    lock long namespace new null object operator out override params private protected public readonly ref return sbyte
    sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe
    ushort using virtual void volatile while
"""


class CSharpSyntax(Syntax):
    keywords = frozenset(_KEYWORDS.split())
    named_argument = ": "

    def escape(self, keyword: str) -> str:
        return f"@{keyword}"

    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        return bracket("[", items, "]")

    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        return surround(f"new {element}[{',' * (rank - 1)}] ", self.row(rows))

    def row(self, items: Sequence[Expression]) -> Expression:
        return bracket("{ ", items, " }")


class CSharp(DotNetLanguage):
    name = "csharp"
    title = "C#"
    lexer = "csharp"
    syntax = CSharpSyntax()
    extension = "cs"
    project_extension = "csproj"
