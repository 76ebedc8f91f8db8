"""Which nodes of a graph TensorFlow loads, runs and compiles. A fault matters only where it is met."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from opdoc.registry.bundled import release_registry, releases
from opdoc.registry.protos import Message

_INIT_SIGNATURE = "__saved_model_init_op"
_INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")


@dataclass(frozen=True, eq=False)  # Compared by identity, which is quick. `_reach` makes each only once.
class Reach:
    is_loaded: bool  # TensorFlow looks at the node, if only to load the model.
    is_run: bool  # By a kernel of its own.
    is_compiled: bool  # By XLA, in a `jit_compile=True` function. Another caller may run it as well.
    is_served: bool  # Using the model runs or compiles it, as opposed to restoring or saving.
    is_constant: bool = False  # It is compiled, but needs only constants, so the CPU may work it out beforehand.


_reach = cache(Reach)


class Reaches:
    """`meta` is the graph's MetaGraphDef, or None. Any node at the top of a bare graph may be fetched."""

    def __init__(self, graph: Message, meta: Message) -> None:
        self.functions = {function.signature.name: function for function in graph.library.function}
        self._live = cache(self._live_nodes)
        self._constant = cache(self._constant_nodes)
        self._run_nodes = self._served_nodes = None
        saved = [] if meta is None else list(meta.object_graph_def.concrete_functions)
        outputs = [] if meta is None else list(_signature_outputs(meta))
        run = served = graph.node if self.functions else []
        if outputs or saved:
            by_name = {node.name: node for node in graph.node}
            self._served_nodes = ancestors(by_name, outputs)
            self._run_nodes = ancestors(by_name, [*outputs, *start_nodes(meta)])
            run, served = list(self._run_nodes.values()), list(self._served_nodes.values())
        calls = self.calls(run, saved)
        self._run = {name for name, is_compiled in calls if not is_compiled}
        self._compiled = {name for name, is_compiled in calls if is_compiled}
        # Constants are worked out only on the way from an ordinary caller, and Python may call a saved function itself.
        entries = [name for name in saved if name in self.functions and _must_compile(self.functions[name])]
        self._foldable = self._compiled - {name for name, _ in self.calls([], entries)}
        self._served = {name for name, _ in (calls if served is run else self.calls(served, [] if outputs else saved))}
        # `tf.saved_model.load` rebuilds every function, and a session only those that are called.
        self.loaded_functions = set(self.functions) if meta is not None else self._named_by(run)

    def at_top(self, node: str) -> Reach:
        if self._run_nodes is None or self._served_nodes is None:
            return _reach(True, True, False, True)
        return _reach(True, node in self._run_nodes, False, node in self._served_nodes)

    def inside(self, function: str, node: str) -> Reach:
        found = (function in self._run, function in self._compiled, function in self._served)
        is_live = any(found) and node in self._live(function)
        is_constant = function in self._foldable and node in self._constant(function)
        return _reach(function in self.loaded_functions, *(is_live and one for one in found), is_constant)

    def calls(self, nodes: Iterable[Message], functions: Sequence[str] = ()) -> set[tuple[str, bool]]:
        """The functions that running these leads to, each with whether it is compiled."""
        pending = [(name, False) for name in functions] + self._calls_of(nodes, False)
        found = set()
        while pending:
            name, is_compiled = pending.pop()
            if name in self.functions:
                call = name, is_compiled or _must_compile(self.functions[name])
                if call not in found:
                    found.add(call)
                    pending += self._calls_of(self._live(name).values(), call[1])
        return found

    def _calls_of(self, nodes: Iterable[Message], is_compiled: bool) -> list[tuple[str, bool]]:
        return [(name, is_compiled or _must_compile(node)) for node in nodes for name in self._callees(node)]

    def _callees(self, node: Message) -> Iterator[str]:
        if node.op in self.functions:
            yield node.op
        elif node.op not in _ops_without_functions():
            for value in node.attr.values():
                yield from functions_in(value)

    def _named_by(self, nodes: Iterable[Message]) -> set[str]:
        pending, found = [nodes], set[str]()
        while pending:
            for name in {name for node in pending.pop() for name in self._callees(node)} - found:
                if name in self.functions:
                    found.add(name)
                    pending.append(self.functions[name].node_def)
        return found

    def _live_nodes(self, name: str) -> dict[str, Message]:
        """TensorFlow prunes a function to what its results and its stateful nodes need."""
        function = self.functions[name]
        stateful = (node.name for node in function.node_def if node.op not in _stateless_ops())
        ends = [*function.ret.values(), *function.control_ret.values(), *stateful]
        return ancestors({node.name: node for node in function.node_def}, ends)

    def _constant_nodes(self, name: str) -> set[str]:
        """In one pass, which finds them all where nodes come after their inputs, as TensorFlow writes them."""
        found: set[str] = set()
        for node in self.functions[name].node_def:
            is_plain = node.op in _stateless_ops() and node.op in _ops_without_functions()
            if is_plain and (node.input or node.op == "Const") and found.issuperset(map(node_of, node.input)):
                found.add(node.name)
        return found


def ancestors(nodes: Mapping[str, Message], tensors: Iterable[str]) -> dict[str, Message]:
    """The nodes that give `tensors`, and all that those need."""
    pending, found = list(tensors), {}
    while pending:
        name = node_of(pending.pop())
        if name not in found and name in nodes:
            found[name] = nodes[name]
            pending += nodes[name].input
    return found


def node_of(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


def functions_in(value: Message) -> list[str]:
    """The names of the functions in an AttrValue."""
    return [value.func.name] if value.HasField("func") else [function.name for function in value.list.func]


def start_nodes(meta: Message) -> list[str]:
    """What loading a MetaGraphDef runs: restoring the variables, and filling the tables."""
    names = [meta.saver_def.restore_op_name]
    if _INIT_SIGNATURE in meta.signature_def:
        names += (info.name for info in meta.signature_def[_INIT_SIGNATURE].outputs.values())
    for collection in _INIT_COLLECTIONS:
        names += meta.collection_def[collection].node_list.value if collection in meta.collection_def else ()
    return list(filter(None, names))


def signatures(meta: Message) -> dict[str, Message]:
    return {name: meta.signature_def[name] for name in sorted(meta.signature_def) if name != _INIT_SIGNATURE}


def tensors_in(info: Message) -> Iterator[tuple[str, int]]:
    """The name and dtype of each tensor that a TensorInfo stands for. The dtype is 0 where it is not recorded."""
    sparse = info.coo_sparse
    parts = (sparse.values_tensor_name, sparse.indices_tensor_name, sparse.dense_shape_tensor_name)
    yield from ((name, dtype) for name, dtype in ((info.name, info.dtype), *((part, 0) for part in parts)) if name)
    for component in info.composite_tensor.components:
        yield from tensors_in(component)


def _signature_outputs(meta: Message) -> Iterator[str]:
    for signature in signatures(meta).values():
        yield from (name for info in signature.outputs.values() for name, _ in tensors_in(info))


def _must_compile(node_or_function: Message) -> bool:
    return "_XlaMustCompile" in node_or_function.attr and bool(node_or_function.attr["_XlaMustCompile"].b)


@cache
def _stateless_ops() -> set[str]:
    return {op.name for op in release_registry(releases()[-1]).op_list.op if not op.is_stateful}


@cache
def _ops_without_functions() -> set[str]:
    op_defs = release_registry(releases()[-1]).op_list.op
    return {op.name for op in op_defs if not any("func" in attr.type for attr in op.attr)}
