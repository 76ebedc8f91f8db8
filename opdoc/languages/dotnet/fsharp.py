"""F#."""

import itertools
from collections.abc import Iterator, Sequence
from typing import ClassVar

from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.methods import ATTR_TYPES
from opdoc.languages.dotnet.syntax import Syntax
from opdoc.languages.layout import Expression, bracket, surround
from opdoc.languages.lexicon import Lexicon
from opdoc.model import AttrKind

_KEYWORDS = """
    abstract and as asr assert base begin break checked class component const constraint continue default delegate do
    done downcast downto elif else end exception extern false finally fixed for fun function global if in include
    inherit inline interface internal land lazy let lor lsl lsr lxor match member mixin mod module mutable namespace new
    not null of open or override parallel params private process protected public pure rec return sealed select sig
    static struct tailcall then to trait true try type upcast use val virtual void when while with
    yield
"""
_MOST_SLICED = 5  # Dimensions.
_VALUE_TYPE_KINDS = (AttrKind.INT, AttrKind.FLOAT, AttrKind.BOOL, AttrKind.TYPE)


class FSharpSyntax(Syntax):
    keywords = frozenset(_KEYWORDS.split())
    type_names: ClassVar = {"long": "int64", "ulong": "uint64", "float": "float32", "double": "float"}
    void = "unit"
    named_argument = " = "
    marks_new_values = False
    converts_operations = False
    widens_integers = False
    literal_rank = 2

    def escape(self, keyword: str) -> str:
        return f"``{keyword}``"

    def nullable(self, element: str) -> str:
        """An optional parameter is an option already."""
        return element

    def tuple_type(self, types: Sequence[str], names: Sequence[str]) -> str:
        return " * ".join(types)

    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        return self.row(items)

    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        return surround("array2D " if rank == 2 else "", self.row(rows))

    def row(self, items: Sequence[Expression]) -> Expression:
        return bracket("[| ", items, " |]", ";")


class FSharp(DotNetLanguage):
    name = "fsharp"
    title = "F#"
    lexer = "fsharp"
    lexicon = Lexicon(
        "bool do false float float32 for fun in int int64 let member new null open static string true use",
        block_comment=r"(?ms)^\(\* .*^\*\)$",
    )
    syntax = FSharpSyntax()
    extension = "fs"
    project_extension = "fsproj"
    has_training_sample = True
    assembly_suffix = ".FSharp"
    # A parameter is a pattern, so one named like a union case or an active pattern would match it.
    reserved = frozenset(
        {
            "Call",
            "Describe",
            "Error",
            "Failure",
            "KeyValue",
            "Lazy",
            "None",
            "Null",
            "NonNull",
            "Ok",
            "Some",
            "ValueNone",
            "ValueSome",
        }
    )

    def project_files(self) -> Iterator[tuple[str, str]]:
        yield from super().project_files()
        yield "load.fsx", self._render("fsharp/load.jinja")

    def source_helpers(self) -> dict[str, object]:
        setters = [
            {
                "kind": name + "List" * is_list,
                "type": self.syntax.type(element, depth + is_list),
                "can_be_null": is_list or kind not in _VALUE_TYPE_KINDS,
            }
            for kind, (element, depth, name) in ATTR_TYPES.items()
            for is_list in (False, True)
        ]
        return super().source_helpers() | {"setters": setters, "slices": _slices()}


def _slices() -> Iterator[tuple[str, str]]:
    """The parameters of each `GetSlice`, and the subscripts that they mean. F# wants one for each mix of ranges."""
    for rank in range(1, _MOST_SLICED + 1):
        for ranges in filter(any, itertools.product((True, False), repeat=rank)):
            parts = [
                (f"first{at}: int option, last{at}: int option", f"inclusive first{at} last{at}")
                if is_range
                else (f"index{at}: int", f"at index{at}")
                for at, is_range in enumerate(ranges)
            ]
            yield ", ".join(declared for declared, _ in parts), "; ".join(subscript for _, subscript in parts)
