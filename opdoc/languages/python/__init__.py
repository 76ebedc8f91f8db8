"""Python: the functions of `opdoc.ops`, and the same functions as a standalone package."""

from opdoc.languages.python.language import Python

__all__ = ["Python"]
