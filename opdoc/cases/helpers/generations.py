"""Many stateful ops come twice: the first generation takes a ref to a string, and "V2" takes a resource."""

from typing import Any

from opdoc.cases.kit import Builder


def both(*names: str) -> tuple[str, ...]:
    return (*names, *(f"{name}V2" for name in names))


def call(g: Builder, name: str, /, *arguments: Any, **attrs: Any) -> Any:
    """Calls `name` in the generation of the op under test."""
    return g.call(name + "V2" * g.op_name.endswith("V2"), *arguments, **attrs)
