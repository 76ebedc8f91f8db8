"""Calling each function, and putting the ops that it built in order of importance."""

import contextlib
import functools
import inspect
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from opdoc.progress import track
from opdoc.registry.python_api import is_named_alike
from tools.python_calls.arguments import Make, guesses
from tools.python_calls.written import WRITTEN

_MODULES = (
    "audio bitwise debugging dtypes image io linalg math nn quantization ragged random sets signal sparse strings"
)
# Functions from here only add nodes to a graph. Others may touch files, devices or the network.
_BUILDERS = re.compile(r"tensorflow\.python\.ops\.(?!gradients|(.*\.)?gen_)")
_PLUMBING = {"Const", "Identity", "IdentityN", "NoOp", "Placeholder", "PartitionedCall", "StatefulPartitionedCall"}
# These mostly prepare arguments, and so say little of a function that builds others too.
_MINOR = re.compile(
    "Assert|AssignVariableOp|VarIsInitializedOp|Bitcast|BroadcastTo|Cast|ConcatV2|Cos|ExpandDims|Fill|FloorDiv|FloorMod|Is[A-Z].*"
    "|Greater.*|Less.*|Logical.*|Pack|Prod|Rank|Real|Reshape|Round|Select.*|Shape|Size|Squeeze|StopGradient|Unpack"
)
_MOST_OPS = 12


def table() -> str:
    """A line for each function: its names, and for each way of calling it, the ops with the most telling first."""
    traced = {names: calls for names in track(functions(), "Functions", None) if (calls := calls_of(names))}
    builders = Counter(op for calls in traced.values() for op in set().union(*calls))
    lines = [f"# Recorded from TensorFlow {tf.__version__} by `python -m tools.python_calls`."]
    for names, calls in sorted(traced.items()):
        ranks = {
            op: (not _is_namesake(op, names), bool(_MINOR.fullmatch(op)), builders[op]) for ops in calls for op in ops
        }
        ranked = (sorted(ops, key=ranks.__getitem__) for ops in calls)
        lines.append("\t".join([" ".join(names), *(" ".join(ops[:_MOST_OPS]) for ops in ranked)]))
    return "\n".join(lines) + "\n"


def _is_namesake(op: str, names: Sequence[str]) -> bool:
    return any(is_named_alike(op, name) for name in names)


def functions() -> list[tuple[str, ...]]:
    """The names of each function that is written by hand, the shortest first. Generated ones say what they wrap."""
    aliases = defaultdict(list)
    for module in ("tf", *(f"tf.{name}" for name in _MODULES.split())):
        for name, value in vars(_resolve(module)).items():
            if inspect.isfunction(value) and not name.startswith("_"):
                aliases[value].append(f"{module}.{name}")
    found = [
        tuple(sorted(names, key=lambda name: (len(name), name)))
        for function, names in aliases.items()
        if WRITTEN.keys() & names or _BUILDERS.match(function.__module__)
    ]
    return found + [(name,) for name in sorted(WRITTEN.keys() - set().union(*found))]


def calls_of(names: Sequence[str]) -> list[list[str]]:
    """The ops of each written call, or else of the first guess that the function takes."""
    if name := next((name for name in names if name in WRITTEN), None):
        return [ops for make in WRITTEN[name] if (ops := _built(_callable(name), make, names))]
    function = _resolve(names[0])
    for make in guesses(function):
        with contextlib.suppress(Exception):  # It wants other arguments.
            if ops := _built(function, make, names):
                return [] if _PLUMBING.issuperset(ops) and not _is_namesake(ops[0], names) else [ops]
    return []


def _resolve(name: str) -> Any:
    return functools.reduce(getattr, name.split(".")[1:], tf)


def _callable(name: str) -> Callable[..., Any]:
    owner, _, member = name.rpartition(".")
    kind = _resolve(owner)
    if inspect.isclass(kind) and inspect.isfunction(inspect.getattr_static(kind, member)):
        return lambda self, *arguments: getattr(self, member)(*arguments)  # A subclass may have its own.
    return _resolve(name)  # type: ignore[no-any-return]


def _built(function: Callable[..., Any], make: Make, names: Sequence[str]) -> list[str]:
    """Each kind of op, the last built first. The graph is a function's, as under `tf.function`."""
    with tf.Graph().as_default() as outer, tf.__internal__.FuncGraph("call").as_default() as inner:
        arguments = make()
        before = {*outer.get_operations(), *inner.get_operations()}
        result = function(*arguments)
    made = [node for graph in (outer, inner) for node in reversed(graph.get_operations()) if node not in before]
    needed = _ancestors(result)
    kinds = list(
        dict.fromkeys(kind for node in [one for one in made if one in needed] or made for kind in _kinds(node))
    )
    # The op that does the work may be inside a function that another op calls, as a reader of files is.
    library = inner.as_graph_def().library.function
    kinds += sorted({node.op for body in library for node in body.node_def if _is_namesake(node.op, names)} - {*kinds})
    return [kind for kind in kinds if kind not in _PLUMBING] or kinds[:1]


def _ancestors(result: Any) -> set[Any]:
    """The nodes whose values reach the result, which leaves out the checks of the arguments."""
    parts = [result] if isinstance(result, tf.Variable) else tf.nest.flatten(result, expand_composites=True)
    waiting = [part.op for part in parts if tf.is_symbolic_tensor(part)]
    found = set()
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += (value.op for value in node.inputs)
    return found


def _kinds(node: Any) -> Iterator[str]:
    yield node.type
    if node.type.endswith("PartitionedCall"):
        body = node.graph._get_function(node.get_attr("f").name)
        yield from (inner.op for inner in reversed(body.cached_definition.node_def))
