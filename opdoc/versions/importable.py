"""A graph and each of its functions, as GraphDefs for TensorFlow to import.

The C API takes a function on trust until it is called, so each body is given as a graph of its own.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy

from opdoc.registry.protos import Message, message_class
from opdoc.registry.values import REF_OFFSET
from opdoc.versions.nodes import node_of
from opdoc.versions.reach import signatures, start_nodes, tensors_in

STAND_IN = "OpdocStandInFor"

_LONGEST_LIST = 100_000


def top_level(graph: Message, meta: Message, stand_ins: Mapping[str, Message]) -> bytes:
    """The graph, with a node that takes each tensor that `meta` names. `stand_ins` are OpDefs to use, by op."""
    if stand_ins or graph.versions.min_consumer or graph.versions.bad_consumers:
        graph = deepcopy(graph)
        graph.versions.CopyFrom(type(graph.versions)(producer=graph.versions.producer))
        _stand_in(graph, stand_ins)
    takers = type(graph)()
    for index, (owner, tensor, dtype) in enumerate(() if meta is None else _named_tensors(meta)):
        _take(takers, f"{owner}/tensor_{index}_of_the_model", tensor, dtype)
    return bytes(graph.SerializeToString() + takers.SerializeToString())  # Which parses as both merged.


def function_body(
    function: Message, producer: int, op_defs: Mapping[str, Message], stand_ins: Mapping[str, Message]
) -> bytes:
    """`op_defs` has the other functions' signatures too. A tensor that is not there raises LookupError."""
    graph = message_class("GraphDef")(versions={"producer": producer})
    shapes = function.attr["_input_shapes"].list.shape if "_input_shapes" in function.attr else ()
    places = {}
    for index, arg in enumerate(function.signature.input_arg):
        node = graph.node.add(name=arg.name, op="Placeholder", attr={"dtype": {"type": arg.type}})
        if index < len(shapes) and not arg.handle_data:
            node.attr["shape"].shape.CopyFrom(shapes[index])
        places[arg.name] = range(1)
    for node in function.node_def:
        places.update(_outputs(node, op_defs.get(node.op)))

    def tensors(reference: str) -> list[str]:
        if reference.startswith("^"):
            return [reference]
        group, _, index = reference.rpartition(":")
        if reference in places:
            return [f"{node_of(reference)}:{place}" for place in places[reference][:_LONGEST_LIST]]
        if group in places and re.fullmatch(r"[0-9]{1,9}", index) and (chosen := places[group][int(index) :]):
            return [f"{node_of(group)}:{chosen[0]}"]
        raise LookupError(f"it has no tensor {reference[:200]!r}")

    for original in function.node_def:
        graph.node.append(original)
        node = graph.node[-1]
        node.input[:] = [tensor for reference in original.input for tensor in tensors(reference)]
        node.attr.pop("_class", None)  # In a function, TensorFlow passes over a colocation with an absent node.
        _show_shape(node)
    for index, arg in enumerate(function.signature.output_arg):
        if arg.name not in function.ret:
            raise LookupError(f"it does not return its output {arg.name[:200]!r}")
        for tensor in tensors(function.ret[arg.name])[:1]:
            _take(graph, f"output_{index}_of_the_function", tensor, arg.type)
    for index, name in enumerate(function.control_ret.values()):
        _take(graph, f"effect_{index}_of_the_function", name, 0)
    _stand_in(graph, stand_ins)
    return bytes(graph.SerializeToString())


def _show_shape(node: Message) -> None:
    """Nothing in a function can be fed, so there these only hide their input's shape from TensorFlow."""
    type_attr = {"PlaceholderWithDefault": "dtype", "EnsureShape": "T"}.get(node.op)
    if type_attr and type_attr in node.attr and "shape" in node.attr and node.attr["shape"].shape.unknown_rank:
        node.op, node.attr["T"].type = "Identity", node.attr[type_attr].type


def _outputs(node: Message, op_def: Message) -> Iterator[tuple[str, range]]:
    """A function names a node's outputs, and a graph numbers them."""
    start = 0
    for arg in () if op_def is None else op_def.output_arg:
        count = 1
        if name := arg.number_attr or arg.type_list_attr:
            defaults = (attr.default_value for attr in op_def.attr if attr.name == name)
            value = node.attr[name] if name in node.attr else next(defaults, message_class("AttrValue")())
            count = value.i if arg.number_attr else len(value.list.type)
        yield f"{node.name}:{arg.name}", range(start, start + count)
        start += count


def _named_tensors(meta: Message) -> Iterable[tuple[str, str, int]]:
    for name, signature in signatures(meta).items():
        owner = "signature/" + re.sub(r"\W", "_", name, flags=re.ASCII)
        for info in (*signature.inputs.values(), *signature.outputs.values()):
            yield from ((owner, tensor, dtype) for tensor, dtype in tensors_in(info))
    for name in filter(None, (*start_nodes(meta), meta.saver_def.filename_tensor_name)):
        yield "loading", name, 0


def _take(graph: Message, name: str, tensor: str, dtype: int) -> None:
    if dtype:
        graph.node.add(name=name, op="Identity", input=[tensor], attr={"T": {"type": dtype % REF_OFFSET}})
    else:
        graph.node.add(name=name, op="NoOp", input=[f"^{node_of(tensor)}"])


def _stand_in(graph: Message, op_defs: Mapping[str, Message]) -> None:
    """A function with no body declares an op: TensorFlow holds nodes against its signature, and infers no shapes."""
    used = set()
    for nodes in (graph.node, *(function.node_def for function in graph.library.function)):
        for node in nodes:
            if node.op in op_defs:
                used.add(node.op)
                node.op = STAND_IN + node.op
                node.attr["_disable_call_shape_inference"].b = True
    for name in sorted(used):
        graph.library.function.add(signature=op_defs[name]).signature.name = STAND_IN + name
