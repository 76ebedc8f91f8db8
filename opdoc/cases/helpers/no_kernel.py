"""Building ops that have no kernel to run."""

from collections.abc import Mapping
from typing import Any

from opdoc.cases.kit import Builder

NO_KERNEL = "no kernel on this device"


def build(g: Builder, shapes: Mapping[str, list[int]], **given: Any) -> None:
    """Calls the op under test. Each input that is not given is a placeholder, with the shape listed for its name."""
    for arg in g.ops[g.op_name].inputs:
        if arg.name not in given:
            placeholder = g.placeholder(arg.dtype or g.type, shapes[arg.name], arg.name)
            given[arg.name] = [placeholder] if arg.is_list else placeholder
    g.op(**given)
