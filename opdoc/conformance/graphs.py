"""Whether two languages built the same nodes, whatever they called them."""

from collections.abc import Mapping
from functools import cache

from opdoc.model import AttrKind, Op
from opdoc.model.shared_state import GIVEN_NAME_PREFIX
from opdoc.registry.protos import Message, message_class
from opdoc.registry.values import read_dtype, read_value
from opdoc.text.facts import value_text


def node_difference(graph: bytes, baseline: bytes, op: str, ops: Mapping[str, Op]) -> str:
    """How the nodes of `op` in one GraphDef differ from those in the other; empty if they do not."""
    found, wanted = _describe(graph, op, ops), _describe(baseline, op, ops)
    if found == wanted:
        return ""
    return (
        f"the NodeDef differs from Python's\n  expected {_first(wanted - found)}\n  actual   {_first(found - wanted)}"
    )


def _first(descriptions: set[str]) -> str:
    return min(descriptions, default="no such node")[:1000]


def _describe(serialized: bytes, op: str, ops: Mapping[str, Op]) -> set[str]:
    graph = message_class("GraphDef").FromString(serialized)
    nodes = {node.name: node for node in graph.node}
    signatures = {function.signature.name: function.signature for function in graph.library.function}

    def attr_text(node: Message, name: str) -> str:
        attr, value = ops[node.op].attrs_by_name[name], node.attr[name]
        if attr.kind is AttrKind.FUNC:
            functions = value.list.func if attr.is_list else [value.func]
            return str([_signature_text(signatures.get(function.name)) for function in functions])
        if name == "shared_name" and value.s.startswith(GIVEN_NAME_PREFIX.encode()):
            return value_text(b"")  # Python leaves it so.
        return value_text(read_value(value, attr.kind, attr.is_list))

    @cache
    def tensor_text(reference: str, depth: int) -> str:
        name, _, index = reference.partition(":")
        node = nodes[name]
        if node.op == "Placeholder":
            return name
        if node.op == "Const":
            return attr_text(node, "value")
        return f"{node_text(node, depth - 1) if depth else node.op}:{index or 0}"

    def node_text(node: Message, depth: int) -> str:
        inputs = [tensor_text(reference, depth) for reference in node.input if not reference.startswith("^")]
        attrs = [f"{name}={attr_text(node, name)}" for name in sorted(node.attr) if name in ops[node.op].attrs_by_name]
        return f"{node.op}({', '.join(inputs + attrs)})"

    # Two levels of producers tell any two inputs of a case apart, and keep the text short.
    return {node_text(node, 2) for node in graph.node if node.op == op}


def _signature_text(signature: Message | None) -> str:
    sides = () if signature is None else (signature.input_arg, signature.output_arg)
    return " -> ".join(value_text(tuple(read_dtype(arg.type) for arg in side)) for side in sides)
