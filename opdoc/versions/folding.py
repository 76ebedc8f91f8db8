"""Which nodes of compiled functions need only constants. The CPU works those out first, so XLA never sees them."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from opdoc.registry.protos import Message
from opdoc.versions.nodes import callees, node_of, ops_without_functions, stateless_ops

# TensorFlow keeps no result of over 10 MB, and compiles its node after all. These bounds keep results far smaller.
_MOST_ELEMENTS = 256
_GROWS = (
    *("Fill", "Tile", "Range", "LinSpace", "BroadcastTo", "OneHot", "Pad", "MirrorPad", "ScatterNd", "Resize"),
    *("SparseToDense", "Unsorted", "Bincount", "DenseBincount", "StatelessRandom", "StatelessTruncated", "Decode"),
)
_MOST_FUNCTIONS = 100  # Each may call the next, and Python has only so much stack.
_CALLS = ("PartitionedCall", "StatelessIf", "StatelessCase")
_DEFAULTED = "PlaceholderWithDefault"


class Folding:
    """`live` gives a function's nodes that run. `fed` are the nodes at the top that a caller may feed; None for any."""

    def __init__(
        self,
        top: Iterable[Message],
        fed: Collection[str] | None,
        functions: Mapping[str, Message],
        live: Callable[[str], Mapping[str, Message]],
    ) -> None:
        self._top, self._fed, self._functions, self._live = top, fed, functions, live
        self._is_pure: dict[str, bool] = {}
        self.by_xla = cache(self._by_xla)

    def whole_calls(self, reached: Collection[str], saved: Iterable[str]) -> set[str]:
        """The functions whose every call has only constant arguments. Python may call the `saved` ones with any."""
        bodies = {None: self._top} | {name: self._functions[name].node_def for name in reached}
        open_calls: dict[str | None, set[str]] = {}  # Those with other arguments, by their caller.
        for caller, nodes in bodies.items():
            constant = self._constants(nodes, self._may_be_fed if caller is None else lambda node: False)
            calls = (node for node in nodes if node.name not in constant)
            open_calls[caller] = {name for node in calls for name in callees(node, self._functions)}
        pending, found = [*open_calls[None], *saved], set[str]()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += open_calls.get(name, ())
        return set(reached) - found

    def _by_xla(self, function: str) -> set[str]:
        """What the compiler works out within one function. It takes a default for an input."""
        return self._constants(self._functions[function].node_def, lambda node: True, follows_calls=False)

    def _may_be_fed(self, node: Message) -> bool:
        return self._fed is None or node.name in self._fed

    def _constants(
        self, nodes: Iterable[Message], is_input: Callable[[Message], bool], *, follows_calls: bool = True
    ) -> set[str]:
        """In one pass, which finds them all where nodes come after their inputs, as TensorFlow writes them."""
        found: set[str] = set()
        for node in nodes:
            if (node.op == _DEFAULTED and is_input(node)) or (node.op in _CALLS and not follows_calls):
                continue
            if found.issuperset(map(node_of, node.input)) and self._folds(node):
                found.add(node.name)
        return found

    def _folds(self, node: Message) -> bool:
        if node.op in _CALLS:
            return all(map(self._folds_whole, callees(node, self._functions)))
        if node.op == "Const":
            dims = node.attr["value"].tensor.tensor_shape.dim if "value" in node.attr else ()
            return math.prod(dim.size for dim in dims) <= _MOST_ELEMENTS
        is_plain = node.op in stateless_ops() and node.op in ops_without_functions()
        return bool(is_plain and node.input and not node.op.startswith((*_GROWS, "Xla")))

    def _folds_whole(self, function: str) -> bool:
        if function not in self._is_pure:
            self._is_pure[function] = False  # For one that calls itself.
            is_there = function in self._functions and len(self._is_pure) < _MOST_FUNCTIONS
            self._is_pure[function] = is_there and all(map(self._folds, self._live(function).values()))
        return self._is_pure[function]
