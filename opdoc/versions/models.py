"""A stored model, reduced to the distinct ways in which it uses each op."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE
from opdoc.registry.files import MessageFile, field_pattern, read_message
from opdoc.registry.protos import Message

MAX_MODEL_BYTES = 2047 * MEGABYTE  # No protobuf message can be larger.
SAMPLES = 3

_OP_NAME = re.compile(r"[\w>.\-/]{1,1000}", re.ASCII)
_OTHER_FORMATS = {".keras": "a Keras archive", ".h5": "a Keras HDF5 file", ".hdf5": "a Keras HDF5 file"}
_OTHER_FORMATS |= {".tflite": "a TensorFlow Lite model", ".onnx": "an ONNX model"}


@dataclass
class Use:
    """Nodes that have the same op, attrs and number of inputs. A `Const`'s value is left out."""

    attrs: dict[str, Message]  # Without those that start with "_", which belong to no OpDef.
    inputs: int | None  # Tensors taken. None in a function, where one name may stand for a list.
    is_served: bool  # Whether running the model reaches them, as opposed to saving or restoring it.
    is_top_level: bool
    count: int = 0
    nodes: list[str] = field(default_factory=list)  # The first few.


@dataclass(frozen=True)
class Graph:
    uses: dict[str, list[Use]]  # By op.
    versions: Message
    op_defs: dict[str, Message]  # The ops as the writer knew them, which only a SavedModel records.
    written_by: str  # A TensorFlow version, or empty.
    functions: int

    @property
    def nodes(self) -> int:
        return sum(use.count for uses in self.uses.values() for use in uses)


def read_model(path: Path) -> list[Graph]:
    """The graphs of a SavedModel (its folder or its file), a GraphDef or a MetaGraphDef."""
    if path.suffix in _OTHER_FORMATS and path.is_file():
        raise OpdocError(f"{path}: this is {_OTHER_FORMATS[path.suffix]}. Export a SavedModel, and check that.")
    if path.is_dir():
        found = [file for file in (path / "saved_model.pb", path / "saved_model.pbtxt") if file.exists()]
        if not found:
            raise OpdocError(f"{path}: no saved_model.pb is in this folder. Give a SavedModel or a GraphDef.")
        path = found[0]
    file = read_message(path, ["GraphDef", "SavedModel", "MetaGraphDef"], MAX_MODEL_BYTES)
    kind = file.message.DESCRIPTOR.name
    if kind == "GraphDef":
        graphs = [_read_graph(file, file.message, None)]
    else:
        metas = file.message.meta_graphs if kind == "SavedModel" else [file.message]
        graphs = [_read_graph(file, meta.graph_def, meta) for meta in metas]
    if not any(graph.uses for graph in graphs):
        raise OpdocError(f"{path}: the model has no nodes. Give a SavedModel or a GraphDef.")
    return graphs


def _read_graph(file: MessageFile, graph: Message, meta: Message) -> Graph:
    functions = {function.signature.name: function for function in graph.library.function}
    served_nodes, served_functions = _served_nodes_and_functions(graph, functions, meta)
    uses: dict[str, list[Use]] = {}
    known: dict[tuple[bytes, int | None, bool], Use] = {}

    def add(nodes: Iterable[Message], function: str | None) -> None:
        # This loop is the whole cost of a large graph. It empties each node, so that what remains can be compared.
        for node in nodes:
            name, op = node.name, node.op
            if function is None:
                sources = node.input[:]
                inputs = len(sources) - "\n".join(["", *sources]).count("\n^")
                is_served = served_nodes is None or name in served_nodes
            else:
                inputs, is_served = None, served_functions is None or function in served_functions
            for part in ("name", "input", "device", "experimental_debug_info"):
                node.ClearField(part)
            if op == "Const" and "value" in node.attr and node.attr["value"].HasField("tensor"):
                node.attr["value"].tensor.Clear()
            key = node.SerializeToString(), inputs, is_served
            use = known.get(key)
            if use is None:
                if not name or not _OP_NAME.fullmatch(op):
                    raise OpdocError(
                        f"{file.place(field_pattern(name))}: the node {name[:80]!r} has no name, or no valid op."
                        " The file is damaged or cut short; make it again."
                    )
                attrs = {attr: node.attr[attr] for attr in sorted(node.attr) if not attr.startswith("_")}
                use = known[key] = Use(attrs, inputs, is_served, function is None)
                if op not in functions:
                    uses.setdefault(op, []).append(use)
            use.count += 1
            if use.count <= SAMPLES:
                use.nodes.append(name if function is None else f"{name} in {function}")

    add(graph.node, None)
    for name, function in functions.items():
        add(function.node_def, name)
    info = None if meta is None else meta.meta_info_def
    op_defs = {} if info is None else {op.name: op for op in info.stripped_op_list.op}
    return Graph(uses, graph.versions, op_defs, "" if info is None else info.tensorflow_version[:40], len(functions))


def _served_nodes_and_functions(
    graph: Message, functions: dict[str, Message], meta: Message
) -> tuple[set[str] | None, set[str] | None]:
    """The nodes and functions that a SavedModel's signatures, or else its tf.functions, reach. None means all."""
    if meta is None:
        return None, None
    signatures = [meta.signature_def[name] for name in meta.signature_def if not name.startswith("__saved_model_")]
    pending = [tensor for signature in signatures for info in signature.outputs.values() for tensor in _tensors(info)]
    called = [] if pending else list(meta.object_graph_def.concrete_functions)
    if not pending and not called:
        return None, None
    by_name = {node.name: node for node in graph.node}
    nodes, reached = set(), set()
    while pending:
        name = pending.pop().lstrip("^").partition(":")[0]
        if name not in nodes and name in by_name:
            nodes.add(name)
            pending += by_name[name].input
            called += _callees(by_name[name]) if functions else ()
    while called:
        name = called.pop()
        if name not in reached and name in functions:
            reached.add(name)
            called += (callee for node in functions[name].node_def for callee in _callees(node))
    return nodes, reached


def _tensors(info: Message) -> Iterator[str]:
    sparse = info.coo_sparse
    yield from filter(None, (info.name, sparse.values_tensor_name, sparse.indices_tensor_name))
    for component in info.composite_tensor.components:
        yield from _tensors(component)


def _callees(node: Message) -> Iterator[str]:
    yield node.op
    for value in node.attr.values():
        if value.HasField("func"):
            yield value.func.name
        elif value.HasField("list"):
            yield from (function.name for function in value.list.func)
