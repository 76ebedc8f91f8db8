"""One package a language: its types, literals, identifiers and doc comments."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opdoc.languages.base import Context, Language

_CLASSES = {
    "csharp": "dotnet:CSharp",
    "vb": "dotnet:VisualBasic",
    "cpp": "dotnet:CppCli",
    "fsharp": "dotnet:FSharp",
    "java": "java:Java",
    "python": "python:Python",
}
LANGUAGES = tuple(_CLASSES)


def language(name: str, context: "Context") -> "Language":
    """Imports a language only when it is asked for, to keep start-up short."""
    language_class: type[Language] = pkgutil.resolve_name(f"{__name__}.{_CLASSES[name]}")
    return language_class(context)
