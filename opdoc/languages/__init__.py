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


def language_class(name: str) -> "type[Language]":
    """Imports a language only when it is asked for, to keep start-up short."""
    found: type[Language] = pkgutil.resolve_name(f"{__name__}.{_CLASSES[name]}")
    return found


def language(name: str, context: "Context") -> "Language":
    return language_class(name)(context)
