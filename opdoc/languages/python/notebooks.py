"""Keeping eager examples apart, since the cells of a notebook share one TensorFlow context."""

from dataclasses import replace

from opdoc.model import DType
from opdoc.model.program import Node, Program
from opdoc.model.shared_state import SHARED_WHEN_UNNAMED
from opdoc.text.identifiers import snake_case


def with_own_resource_names(program: Program) -> Program:
    """Resources outlive their handles, and even unnamed ones are shared by eager calls that have the same attrs."""
    prefix = snake_case(program.name.partition("/")[0])

    def renamed(node: Node) -> Node:
        if "shared_name" not in node.op.attrs_by_name:
            return node
        name = node.attrs.get("shared_name")
        if not name and any(output.dtype is DType.resource for output in node.outputs):
            name = (node.op.name if node.op.name in SHARED_WHEN_UNNAMED else node.name).encode()
        if not name or not isinstance(name, bytes):
            return node
        return replace(node, attrs={**node.attrs, "shared_name": f"{prefix}/".encode() + name})

    return replace(program, nodes=tuple(map(renamed, program.nodes)))
