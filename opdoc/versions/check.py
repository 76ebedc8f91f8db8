"""Whether a stored model loads in another TensorFlow and means the same there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from opdoc.model import Op
from opdoc.model.devices import BASELINE
from opdoc.registry import Registry
from opdoc.registry.bundled import release_of, release_registry, releases
from opdoc.registry.kernels import Kernels, recorded_kernels
from opdoc.registry.opdefs import read_op
from opdoc.registry.protos import Message
from opdoc.text.facts import code
from opdoc.versions import history
from opdoc.versions.devices import kernel_problems
from opdoc.versions.models import SAMPLES, Graph, Use
from opdoc.versions.rules import Effect, Problem, node_problems, op_problems


@dataclass
class Finding:
    """A problem, and the nodes that have it."""

    problem: Problem
    count: int = 0
    nodes: list[str] = field(default_factory=list)  # The first few.


@dataclass(frozen=True)
class Target:
    """Where a model is to run."""

    registry: Registry
    kernels: Kernels | None  # None if they are not known.
    device: str | None = None  # None asks only whether the CPU lacks a kernel that the newest release has.
    custom_kernels: Kernels | None = None  # For the ops that libraries add.


class Checker:
    """One model, to be checked against any number of targets. `custom` are the ops that libraries will add there."""

    def __init__(self, graphs: Sequence[Graph], custom: Registry | None = None) -> None:
        self.graphs = graphs
        self.custom = custom
        self._known: dict[object, list[tuple[Problem, Sequence[Use]]]] = {}

    def findings(self, target: Target) -> list[Finding]:
        """What is wrong, worst first, and then the notes."""
        found: dict[Problem, Finding] = {}
        for graph in self.graphs:
            for problem, uses in self._problems(graph, target):
                finding = found.setdefault(problem, Finding(problem))
                for use in uses:
                    finding.count += use.count
                    finding.nodes += use.nodes[: SAMPLES - len(finding.nodes)]
        order = list(Effect)
        return sorted(found.values(), key=lambda item: (order.index(item.problem.effect), item.problem.op))

    def releases_that_run_it(self) -> list[str]:
        """The bundled releases that would run the model unchanged, oldest first."""

        def is_clean(target: Target) -> bool:
            problems = (problem for graph in self.graphs for problem, _ in self._problems(graph, target))
            return all(problem.effect is Effect.NOTE for problem in problems)

        return [name for name in releases() if is_clean(Target(release_registry(name), _release_kernels(name)))]

    def _problems(self, graph: Graph, target: Target) -> Iterator[tuple[Problem, Sequence[Use]]]:
        yield from ((problem, ()) for problem in _version_problems(graph.versions, target.registry.graph_version))
        op_defs = {op.name: op for op in target.registry.op_list.op}
        for name, uses in graph.uses.items():
            is_custom = self.custom is not None and name in self.custom and name not in op_defs
            if self.custom and is_custom:
                text = f"it comes from {code(self.custom.origins[name].name)}, which must be built for and loaded there"
                yield Problem("custom-op", Effect.NOTE, name, text), uses
            elif name not in op_defs:
                yield Problem("unknown-op", Effect.FAILS, name, _why_unknown(name)), uses
                continue
            op_def = self.custom.op_def(name) if self.custom and is_custom else op_defs[name]
            # Most ops are the same in most releases, and a model may use one in thousands of ways.
            key = id(graph), op_def.SerializeToString(), target.registry.dtypes
            op = _read_op_if_possible(op_def)
            if op is not None:
                if key not in self._known:
                    self._known[key] = list(_op_def_problems(graph, op, target.registry))
                yield from self._known[key]
                if kernels := target.custom_kernels if is_custom else target.kernels:
                    newest = None if target.device else _release_kernels(releases()[-1])
                    yield from kernel_problems(op, uses, kernels, target.device or BASELINE.name, newest)


def _op_def_problems(graph: Graph, op: Op, registry: Registry) -> Iterator[tuple[Problem, Sequence[Use]]]:
    uses, written = graph.uses[op.name], _op_as_the_writer_knew_it(graph, op.name)
    yield from ((problem, uses) for problem in op_problems(op, written, graph.versions.producer))
    for use in uses:
        yield from ((problem, [use]) for problem in node_problems(use, op, written, registry.dtypes))


def _version_problems(versions: Message, consumer: int | None) -> Iterable[Problem]:
    if consumer is not None and (consumer < versions.min_consumer or consumer in versions.bad_consumers):
        reason = f"needs {versions.min_consumer} or later" if consumer < versions.min_consumer else "rules that one out"
        yield Problem(
            "graph-version", Effect.FAILS, "", f"GraphDef version {consumer} reads it, and the graph {reason}"
        )


def _why_unknown(op: str) -> str:
    first, last = history.since(op), history.until(op)
    if first is None:
        return "unknown op, which no bundled release has; if it is a custom op, pass --library"
    return f"unknown op: it is new in {first}" if last is None else f"unknown op: the last release with it is {last}"


def _release_that_wrote(graph: Graph) -> str | None:
    """The bundled release that wrote `graph`; the newer, if two share its GraphDef version."""
    if (release := release_of(graph.written_by)) in releases():
        return release
    producer = graph.versions.producer
    return next((name for name in reversed(releases()) if release_registry(name).graph_version == producer), None)


def _op_as_the_writer_knew_it(graph: Graph, name: str) -> Op | None:
    if name in graph.op_defs:
        return _read_op_if_possible(graph.op_defs[name])
    writer = _release_that_wrote(graph)
    return release_registry(writer).get(name) if writer else None


def _read_op_if_possible(op_def: Message) -> Op | None:
    """None for an OpDef that `opdoc.model` cannot represent, such as a later TensorFlow's with a new dtype."""
    public = type(op_def)()
    public.CopyFrom(op_def)
    public.name = "Internal" if op_def.name.startswith("_") else op_def.name
    try:
        return replace(read_op(public, (), None), name=op_def.name)
    except ValueError:
        return None


@cache
def _release_kernels(release: str) -> Kernels | None:
    return recorded_kernels(release_registry(release))
