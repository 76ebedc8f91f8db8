"""A model's graphs, reduced to the distinct ways in which they use each op."""

import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field

from opdoc.errors import OpdocError
from opdoc.registry.files import field_pattern
from opdoc.registry.protos import Message
from opdoc.versions.models import Model, fills_its_shape
from opdoc.versions.reach import Reach, Reaches

SAMPLES = 3

_OP_NAME = re.compile(r"[\w>.\-/]{1,1000}", re.ASCII)


@dataclass
class Use:
    """Nodes that have the same op, attrs, device and number of inputs. Of a `Const`'s value only the dtype is kept."""

    attrs: dict[str, Message]  # Without those that start with "_", which belong to no OpDef.
    device: str
    inputs: int | None  # Tensors taken. None in a function, where one name may stand for a list.
    reach: Reach
    is_top_level: bool
    has_damaged_value: bool
    count: int = 0
    nodes: list[str] = field(default_factory=list)  # The first few.


@dataclass(frozen=True)
class Graph:
    uses: dict[str, list[Use]]  # By op.
    versions: Message
    op_defs: dict[str, Message]  # The ops as the writer knew them, which only a SavedModel records.
    written_by: str  # A TensorFlow version, or empty.
    reaches: Reaches
    has_objects: bool  # It is a SavedModel of the second generation.

    @property
    def nodes(self) -> int:
        return sum(use.count for uses in self.uses.values() for use in uses)


def graphs_of(model: Model) -> list[Graph]:
    return [_graph_of(model, meta) for meta in model.metas]


def _graph_of(model: Model, meta: Message) -> Graph:
    reaches = Reaches(model.graph_def(meta), meta)
    uses: dict[str, list[Use]] = {}
    known: dict[object, Use] = {}

    def add(nodes: Iterable[Message], function: str | None) -> None:
        # This loop is the whole cost of a large graph. It empties each node, so that what remains can be compared.
        for node in nodes:
            name, op = node.name, node.op
            if function is None:
                sources = node.input[:]
                inputs, reach = len(sources) - "\n".join(["", *sources]).count("\n^"), reaches.at_top(name)
            else:
                inputs, reach = None, reaches.inside(function, name)
            for part in ("name", "input", "experimental_debug_info"):
                node.ClearField(part)
            is_damaged = op == "Const" and "value" in node.attr and not _empty(node.attr["value"])
            key = node.SerializeToString(deterministic=True), inputs, reach, is_damaged
            use = known.get(key)
            if use is None:
                if not name or not _OP_NAME.fullmatch(op):
                    raise OpdocError(
                        f"{model.file.place(field_pattern(name))}: the node {name[:80]!r} has no name, or no valid op."
                        " The file is damaged or cut short; make it again."
                    )
                attrs = {attr: node.attr[attr] for attr in sorted(node.attr) if not attr.startswith("_")}
                use = known[key] = Use(attrs, node.device, inputs, reach, function is None, is_damaged)
                if op not in reaches.functions:
                    uses.setdefault(op, []).append(use)
            use.count += 1
            if use.count <= SAMPLES:
                use.nodes.append(name if function is None else f"{name} in {function}")

    graph = deepcopy(model.graph_def(meta))
    add(graph.node, None)
    for function in graph.library.function:
        add(function.node_def, function.signature.name)
    info = None if meta is None else meta.meta_info_def
    op_defs = {} if info is None else {op.name: op for op in info.stripped_op_list.op}
    written_by = "" if info is None else info.tensorflow_version[:40]
    return Graph(
        uses, graph.versions, op_defs, written_by, reaches, meta is not None and bool(meta.object_graph_def.nodes)
    )


def _empty(value: Message) -> bool:
    """Takes all but the dtype out of a tensor, and says whether it was whole."""
    if not value.HasField("tensor"):
        return True
    tensor = value.tensor
    dtype, is_whole = tensor.dtype, fills_its_shape(tensor)
    tensor.Clear()
    tensor.dtype = dtype
    return is_whole
