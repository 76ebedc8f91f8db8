"""Following the edges and calls of a graph."""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache

from opdoc.registry.bundled import release_registry, releases
from opdoc.registry.protos import Message


def ancestors(nodes: Mapping[str, Message], tensors: Iterable[str], fed: Container[str] = ()) -> dict[str, Message]:
    """The nodes that give `tensors`, and all that those need, short of the nodes that are `fed`."""
    pending, found = list(tensors), {}
    while pending:
        name = node_of(pending.pop())
        if name not in found and name in nodes and name not in fed:
            found[name] = nodes[name]
            pending += nodes[name].input
    return found


def node_of(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


def functions_in(value: Message) -> list[str]:
    """The names of the functions in an AttrValue."""
    return [value.func.name] if value.HasField("func") else [function.name for function in value.list.func]


def callees(node: Message, functions: Container[str]) -> Iterator[str]:
    if node.op in functions:
        yield node.op
    elif node.op not in ops_without_functions():
        for value in node.attr.values():
            yield from functions_in(value)


@cache
def stateless_ops() -> set[str]:
    return {op.name for op in release_registry(releases()[-1]).op_list.op if not op.is_stateful}


@cache
def ops_without_functions() -> set[str]:
    op_defs = release_registry(releases()[-1]).op_list.op
    return {op.name for op in op_defs if not any("func" in attr.type for attr in op.attr)}
