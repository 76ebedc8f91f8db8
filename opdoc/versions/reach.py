"""Which nodes of a graph TensorFlow loads, runs and compiles. A fault matters only where it is met."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from opdoc.registry.protos import Message
from opdoc.versions.folding import Folding
from opdoc.versions.nodes import ancestors, callees, node_of, stateless_ops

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
        self._run_nodes = self._served_nodes = None
        saved = [] if meta is None else list(meta.object_graph_def.concrete_functions)
        outputs = [] if meta is None else list(_signature_tensors(meta, "outputs"))
        run = served = graph.node if self.functions else []
        if outputs or saved:
            by_name = {node.name: node for node in graph.node}
            self._served_nodes = ancestors(by_name, outputs)
            self._run_nodes = ancestors(by_name, [*outputs, *start_nodes(meta)])
            run, served = list(self._run_nodes.values()), list(self._served_nodes.values())
        calls = self.calls(run, saved)
        self._run = {name for name, is_compiled in calls if not is_compiled}
        self._compiled = {name for name, is_compiled in calls if is_compiled}
        fed = set(map(node_of, _signature_tensors(meta, "inputs"))) if outputs else None
        self._folding = Folding(graph.node, fed, self.functions, self._live)
        self._folded = self._folding.whole_calls(self._run | self._compiled, saved) if self._compiled else set()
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
        is_constant = found[1] and (function in self._folded or node in self._folding.by_xla(function))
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
        return [(name, is_compiled or _must_compile(node)) for node in nodes for name in callees(node, self.functions)]

    def _named_by(self, nodes: Iterable[Message]) -> set[str]:
        pending, found = [nodes], set[str]()
        while pending:
            for name in {name for node in pending.pop() for name in callees(node, self.functions)} - found:
                if name in self.functions:
                    found.add(name)
                    pending.append(self.functions[name].node_def)
        return found

    def _live_nodes(self, name: str) -> dict[str, Message]:
        """TensorFlow prunes a function to what its results and its stateful nodes need."""
        function = self.functions[name]
        stateful = (node.name for node in function.node_def if node.op not in stateless_ops())
        ends = [*function.ret.values(), *function.control_ret.values(), *stateful]
        return ancestors({node.name: node for node in function.node_def}, ends)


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


def _signature_tensors(meta: Message, side: str) -> Iterator[str]:
    for signature in signatures(meta).values():
        yield from (name for info in getattr(signature, side).values() for name, _ in tensors_in(info))


def _must_compile(node_or_function: Message) -> bool:
    return "_XlaMustCompile" in node_or_function.attr and bool(node_or_function.attr["_XlaMustCompile"].b)
