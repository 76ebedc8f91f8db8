"""C++/CLI."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.methods import Method, Parameter
from opdoc.languages.dotnet.syntax import LOWEST_LONG, Syntax
from opdoc.languages.layout import Expression, bracket, surround
from opdoc.languages.lexicon import C_KEYWORDS, DOUBLE_QUOTED, Lexicon
from opdoc.languages.shells import EXPORT_LIBRARY, Shell

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do
    double dynamic_cast else enum explicit export extern false float for friend gcnew generic goto if inline int long
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor
    xor_eq
"""
_REFERENCE_TYPES = ("String", "Output", "Operation", "Tensor", "Function", "GraphBase")
_TUPLE_ITEMS = 7  # The next item of a ValueTuple is another, with the rest.


class CppCliSyntax(Syntax):
    keywords = frozenset(_KEYWORDS.split())
    type_names: ClassVar = {"string": "String^", "long": "long long", "ulong": "unsigned long long"} | {
        name: f"{name}^" for name in _REFERENCE_TYPES
    }
    number_suffixes: ClassVar = {"float": "f", "long": "LL", "ulong": "ULL"}
    null = "nullptr"
    new = "gcnew "
    dot = "->"
    scope = "::"
    marks_new_values = False
    converts_operations = False
    converts_scalars = False
    prefers_long_to_double = False

    def escape(self, keyword: str) -> str:
        return f"__identifier({keyword})"

    def type(self, element: str, depth: int = 0) -> str:
        return f"array<{self.type(element, depth - 1)}>^" if depth else super().type(element)

    def nullable(self, element: str) -> str:
        return f"Nullable<{element}>"

    def array(self, element: str, items: Sequence[Expression], depth: int = 1) -> Expression:
        start = f"gcnew array<{self.type(element, depth - 1)}>"
        return surround(f"{start} ", self.row(items)) if items else f"{start}(0)"

    def typed_array(self, element: str, rows: Sequence[Expression], rank: int) -> Expression:
        return surround(f"gcnew array<{self.type(element)}{f', {rank}' * (rank > 1)}> ", self.row(rows))

    def row(self, items: Sequence[Expression]) -> Expression:
        return bracket("{ ", items, " }")

    def tuple_type(self, types: Sequence[str], names: Sequence[str] = ()) -> str:
        rest = [self.tuple_type(types[_TUPLE_ITEMS:])] if types[_TUPLE_ITEMS:] else []
        return f"ValueTuple<{', '.join([*types[:_TUPLE_ITEMS], *rest])}>"

    def tuple_value(self, types: Sequence[str], values: Sequence[str]) -> str:
        rest = [self.tuple_value(types[_TUPLE_ITEMS:], values[_TUPLE_ITEMS:])] if types[_TUPLE_ITEMS:] else []
        return f"{self.tuple_type(types)}({', '.join([*values[:_TUPLE_ITEMS], *rest])})"

    def tuple_item(self, variable: str, position: int, name: str) -> str:
        return f"{variable}{'.Rest' * (position // _TUPLE_ITEMS)}.Item{position % _TUPLE_ITEMS + 1}"

    def string(self, text: str) -> str:
        return "L" + super().string(text)

    def integer(self, value: int, element: str = "long", *, is_typed: bool = False) -> str:
        if value == LOWEST_LONG or (value == -(2**31) and element == "int"):
            return "Int64::MinValue" if value == LOWEST_LONG else "Int32::MinValue"
        return super().integer(value, element, is_typed=is_typed)

    def omitted(self, type_name: str, default: str) -> str:
        return f"{type_name}()" if type_name.startswith("Nullable") else default

    def _finite_literal(self, digits: str, element: str) -> str:
        return digits

    def _escaped_character(self, character: str) -> str:
        # A universal character name may not stand for a control character.
        is_control = not character.isprintable() and ord(character) < 0xA0 and character not in "\n\r\t"
        return f"\\{ord(character):03o}" if is_control else super()._escaped_character(character)


class CppCli(DotNetLanguage):
    name = "cpp"
    title = "C++/CLI"
    lexer = "cpp"
    lexicon = Lexicon(
        f"{C_KEYWORDS} array auto delete each gcnew in namespace nullptr signed unsigned",
        string=f"L?{DOUBLE_QUOTED}",
        aliases=("c++",),
    )
    convention = replace(DotNetLanguage.convention, has_named_arguments=False)
    is_compiled_by_opdoc = False
    shells = ("powershell",)
    syntax = CppCliSyntax()
    extension = "h"
    project_extension = "vcxproj"
    assembly_suffix = ".Cpp"
    reserved = frozenset(
        {
            *_REFERENCE_TYPES,
            "DataType",
            "Eager",
            "Int64",
            "Nullable",
            "Single",
            "TensorFlowLibrary",
            "ValueTuple",
            "array",
        }
    )
    declares_receiver = True
    readme_template = "cpp/README.md.jinja"

    def requirements(self) -> str:
        return (
            "You need Visual Studio with C++/CLI support, the .NET 10 SDK and a Developer PowerShell. .NET makes no "
            "executable from C++/CLI, so the sample is a library, which a small C# program calls. Only MSVC compiles "
            "C++/CLI, and conformance does not use it, so the C++/CLI examples are marked as not compiled."
        )

    def first_commands(self, folder: str, shell: Shell) -> list[str]:
        host = f"{folder}/sample/host"
        return [EXPORT_LIBRARY[shell], f"msbuild {host}/Host.csproj -restore -p:Platform=x64", f"{host}/bin/Host.exe"]

    def source_helpers(self) -> dict[str, object]:
        from opdoc.languages.dotnet.xml_docs import summary

        return super().source_helpers() | {
            "declared": _parameter_list,
            "overloads": self._overloads,
            "summary": lambda method, indent: self.comment(summary(method), indent),
        }

    @property
    def sources(self) -> list[str]:
        """A class has one definition, so both kinds of method for custom ops are in one header."""
        return super().sources[: 1 if self.libraries else 2]

    def project_files(self) -> Iterator[tuple[str, str]]:
        yield self.project_file, self._render("cpp/project.jinja", root=".", source=f"{self.class_name}.cpp")
        yield f"{self.class_name}.cpp", self._render("cpp/source.jinja")
        yield "sample/Program.cpp", self._render("cpp/sample.jinja")
        yield "sample/Sample.vcxproj", self._render("cpp/project.jinja", root="..", source="Program.cpp")
        yield "sample/host/Host.cs", self._render("cpp/host.jinja")
        yield "sample/host/Host.csproj", self._render("cpp/host_project.jinja")

    def _overloads(self, method: Method) -> Iterator[tuple[str, str]]:
        """The parameters of each shorter method, and what it passes to the whole one.

        MSVC allows no default arguments on the members of a managed class.
        """
        names = [parameter.name for parameter in method.parameters]
        defaults = [self.syntax.omitted(parameter.type, parameter.default) for parameter in method.parameters]
        for count in range(len(names) - len(method.optional), len(names)):
            yield _parameter_list(method.parameters[:count]), ", ".join(names[:count] + defaults[count:])


def _parameter_list(parameters: Sequence[Parameter]) -> str:
    return ", ".join(f"{parameter.type} {parameter.name}" for parameter in parameters)
