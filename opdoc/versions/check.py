"""Whether a stored model loads in another TensorFlow and means the same there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from opdoc.model import Op
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.registry import Registry
from opdoc.registry.bundled import release_of, release_registry, releases
from opdoc.registry.protos import Message
from opdoc.text.facts import code
from opdoc.versions import history, stablehlo
from opdoc.versions.behaviour import CALLBACKS, running_problems
from opdoc.versions.devices import kernel_problems
from opdoc.versions.models import Model
from opdoc.versions.placement import placement_problems
from opdoc.versions.rules import Effect, Problem, node_problems, op_problems, read_op_if_possible
from opdoc.versions.structure import Structure
from opdoc.versions.targets import Target, release_kernels
from opdoc.versions.uses import SAMPLES, Graph, Use, graphs_of

Problems = Iterator[tuple[Problem, Sequence[Use]]]


@dataclass
class Finding:
    """A problem, and the nodes that have it."""

    problem: Problem
    count: int = 0
    nodes: list[str] = field(default_factory=list)  # The first few.


@dataclass(frozen=True)
class Check:
    """All that is known of one model on one target."""

    model: Model
    graphs: Sequence[Graph]
    target: Target
    findings: Sequence[Finding]  # Worst first, and the notes last.
    runs_on: Sequence[str]  # The bundled releases known to run it unchanged, oldest first.

    @property
    def outcome(self) -> str:
        """`same`, `unjudged`, `changes` or `fails`."""
        worst = self.findings[0].problem.effect if self.findings else Effect.NOTE
        return "same" if worst is Effect.NOTE else str(worst)


def check_model(model: Model, target: Target) -> Check:
    structure = Structure(model, next((ops.registry for ops in target.custom if not ops.snapshot), None))
    checker = Checker(graphs_of(model))
    findings, runs_on = checker.findings(target), checker.releases_that_run_it(target)
    everywhere = dict.fromkeys(
        structure.problems(checker.graphs, [target.registry, *(c.registry for c in target.custom)])
    )
    if any(problem.effect is not Effect.NOTE for problem in everywhere):
        runs_on = []
    return Check(model, checker.graphs, target, _worst_first([*map(Finding, everywhere), *findings]), runs_on)


class Checker:
    """Holds a model's nodes against the ops and kernels of any number of targets."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graphs = graphs
        self._modules = stablehlo.Modules(use.attrs for graph in graphs for use in graph.uses.get(stablehlo.OP, ()))
        self._known: dict[object, list[tuple[Problem, Sequence[Use]]]] = {}

    def findings(self, target: Target) -> list[Finding]:
        found: dict[Problem, Finding] = {}
        for problem, uses in self._problems(target):
            finding = found.setdefault(problem, Finding(problem))
            for use in uses:
                finding.count += use.count
                finding.nodes += use.nodes[: SAMPLES - len(finding.nodes)]
        return _worst_first(found.values())

    def releases_that_run_it(self, like: Target) -> list[str]:
        """With the custom ops of `like`. If that names a device, what depends on the device is left aside."""

        def matters(problem: Problem) -> bool:
            is_for_another_device = (problem.kind, problem.effect) == ("no-kernel", Effect.UNJUDGED)
            is_left_aside = like.device and (is_for_another_device or problem.kind in ("xla-platform", "placement"))
            return problem.effect is not Effect.NOTE and not is_left_aside

        targets = {
            name: Target(release_registry(name), release_kernels(name), None, like.custom) for name in releases()
        }
        return [name for name in targets if not any(matters(problem) for problem, _ in self._problems(targets[name]))]

    def _problems(self, target: Target) -> Problems:
        op_defs = {op.name: op for op in target.registry.op_list.op}
        if target.kernels is None:
            text = "the kernels there are not known. Make the snapshot again, with `opdoc snapshot --kernels`"
            yield Problem("unknown-kernels", Effect.UNJUDGED, "", text), ()
        for graph in self.graphs:
            yield from ((problem, ()) for problem in _version_problems(graph.versions, target.registry.graph_version))
            for name, uses in graph.uses.items():
                if loaded := [use for use in uses if use.reach.is_loaded]:
                    yield from self._op_problems(graph, name, loaded, op_defs.get(name), target)
                if name not in op_defs and not any(name in ops.registry for ops in target.custom):
                    text = "unknown op, but only in a function that nothing calls"
                    yield from (
                        (Problem("unknown-op", Effect.NOTE, name, text), [use])
                        for use in uses
                        if not use.reach.is_loaded
                    )

    def _op_problems(self, graph: Graph, name: str, uses: Sequence[Use], op_def: Message, target: Target) -> Problems:
        kernels = target.kernels
        if op_def is None:
            if not (custom := next((ops for ops in target.custom if name in ops.registry), None)):
                yield Problem("unknown-op", Effect.FAILS, name, _why_unknown(name)), uses
                return
            op_def, kernels, origin = custom.registry.op_def(name), custom.kernels, code(custom.origin(name))
            origin = f"the library that {origin} describes" if custom.snapshot else origin
            yield (
                Problem(
                    "custom-op", Effect.NOTE, name, f"it comes from {origin}, which must be built for and loaded there"
                ),
                uses,
            )
            if kernels is None:
                text = f"{code(custom.snapshot)} records no kernels. Make it again, with `opdoc snapshot --library`"
                yield Problem("unknown-kernels", Effect.UNJUDGED, name, text), uses
        if (op := read_op_if_possible(op_def)) is None:
            yield Problem("unreadable-op", Effect.UNJUDGED, name, "opdoc cannot read its definition there"), uses
            return
        # Most ops are the same in most releases, and a model may use one in thousands of ways.
        is_for_cpu = not DEVICES[target.device or BASELINE.name].compiles
        key = id(graph), op_def.SerializeToString(), target.registry.dtypes, is_for_cpu
        if key not in self._known:
            self._known[key] = list(_node_problems(graph, op, uses, target.registry, is_for_cpu))
        yield from self._known[key]
        if kernels and name not in CALLBACKS:
            yield from kernel_problems(op, uses, kernels, target.device, release_kernels(releases()[-1]))
        if name == stablehlo.OP:
            platform = "TPU" if DEVICES[target.device or BASELINE.name].uses_tpu_build else "CPU"
            release = release_of(target.registry.tensorflow)
            for use in uses:
                if use.reach.is_run or use.reach.is_compiled:
                    yield from ((one, [use]) for one in self._modules.problems(use.attrs, release, platform))


def _worst_first(findings: Iterable[Finding]) -> list[Finding]:
    order = list(Effect)
    return sorted(findings, key=lambda item: (order.index(item.problem.effect), item.problem.op))


def _node_problems(graph: Graph, op: Op, uses: Sequence[Use], registry: Registry, is_for_cpu: bool) -> Problems:
    written = _op_as_the_writer_knew_it(graph, op.name)
    yield from ((problem, uses) for problem in op_problems(op, written, graph.versions.producer))
    for use in uses:
        yield from ((problem, [use]) for problem in node_problems(use, op, written, registry.dtypes))
        yield from ((problem, [use]) for problem in running_problems(op.name, use, graph.reaches.functions))
        placed = placement_problems(op.name, use, is_for_cpu=is_for_cpu, places_softly=graph.has_objects)
        yield from ((problem, [use]) for problem in placed)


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
        return read_op_if_possible(graph.op_defs[name])
    writer = _release_that_wrote(graph)
    return release_registry(writer).get(name) if writer else None
