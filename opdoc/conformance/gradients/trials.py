"""Programs that differentiate an op on its generated shapes and attrs, each with the slopes that it must give."""

import contextlib
import hashlib
import itertools
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from opdoc.cases.generated.expectation import Expectation
from opdoc.cases.generated.generators import Generator, subjects
from opdoc.cases.generated.programs import call_of, packed
from opdoc.cases.generated.sample import Sample, Subject
from opdoc.cases.kit import Array, NotApplicable, Spec, array
from opdoc.conformance.gradients.differences import PRECISIONS, Feeds, Slope, slopes
from opdoc.conformance.replies import Reply
from opdoc.conformance.testees import Request, Testee
from opdoc.gradients import Rule
from opdoc.model import DType, Op, Shape
from opdoc.model.devices import BASELINE
from opdoc.model.program import Input, Node, Operand, Output, Program, gradients_node
from opdoc.registry.kernels import Kernels

_REAL, _COMPLEX = (DType.float64, DType.float32), (DType.complex128, DType.complex64)
_CHECKED, _WIDE = {*_REAL, *_COMPLEX}, {_REAL[0], _COMPLEX[0]}
# How many samples give a first derivative, and how many a second: by whether it is brief, and whether they are complex.
_MOST = {(False, False): (100, 2), (False, True): (4, 0), (True, False): (2, 1), (True, True): (1, 0)}


@dataclass(frozen=True)
class Trial:
    sample: Sample
    order: int
    request: Request  # Its outputs are a gradient for each of `slopes`.
    slopes: Mapping[str, Slope]  # By the name of the input.

    @property
    def in_graph(self) -> Request:
        """For Python, whose `tf.gradients` needs a graph."""
        return replace(self.request, program=replace(self.request.program, needs="graph"))

    @property
    def is_empty(self) -> bool:
        """Then it shows only that the gradient runs."""
        return not any(slope.direction.size for slope in self.slopes.values())

    @property
    def row(self) -> str:
        stem = "gradient" if self.order == 1 else "second_gradient"
        return f"{stem}-{self.sample.subject.dtype.name}"


@dataclass(frozen=True)
class Trials:
    ops: Mapping[str, Op]
    kernels: Kernels
    rules: Mapping[str, Rule]
    python: Testee
    seed: int
    is_brief: bool = False  # Whether a few samples must do for each op.

    def of(self, specs: Sequence[Spec]) -> list[Trial]:
        trials: list[Trial] = []
        numbers = itertools.count()
        for subject in (subject for spec in specs for subject in self._subjects(spec)):
            with contextlib.suppress(NotApplicable):
                generator = Generator(subject)
                drawn = [each.sample for inputs in ("attrs", "shapes") for each in generator.draw(subject, inputs)]
                drawn = [each for each in drawn if subject.spec.varies != "run" or each.attrs.get("deterministic")]
                most, seconds = _MOST[self.is_brief, subject.dtype.is_complex]
                for sample in drawn:
                    own = list(self._of_sample(sample, (1, 2) if seconds else (1,), next(numbers)))
                    orders = [trial.order for trial in own if not trial.is_empty]
                    most, seconds, trials = most - orders.count(1), seconds - orders.count(2), trials + own
                    if not most:
                        break
        return trials

    def _subjects(self, spec: Spec) -> Iterator[Subject]:
        """The widest real and the widest complex dtype."""
        every = subjects(spec, self.ops[spec.op], self.kernels, self.seed)
        every = [each for each in every if self.kernels.supports(spec.op, BASELINE.name, each.dtypes)]
        for kind in (_REAL, _COMPLEX):
            own = [each for each in every if each.dtype in kind and set(each.swept) <= _CHECKED]
            yield from sorted(own, key=lambda each: [dtype not in _WIDE for dtype in each.swept])[:1]

    def _of_sample(self, sample: Sample, orders: Sequence[int], number: int) -> Iterator[Trial]:
        whole = packed([sample], self.ops)[0]
        feeds = dict(zip((each.name for each in whole.inputs), call_of(sample, self.ops).feeds, strict=True))
        variables = {each.name: x for each in whole.inputs if (x := self._variable(whole, each))}
        # Every other trial weighs only the first output, since a rule may then take a shorter way.
        places = self._differentiable(whole)[: 1 if number % 2 else None]
        expectation = Expectation(sample)
        if not places or not variables or expectation.must_be_refused:
            return
        # Where the op itself is at fault, other rows report it.
        known = partial(_known, number % 5)
        reply = self.python.ask(Request(whole.with_open_shapes(known), feeds=feeds))
        if isinstance(reply, Reply) and reply.error:
            known, reply = partial(_known, 0), self.python.ask(Request(whole, feeds=feeds))
        if not isinstance(reply, Reply) or reply.error or expectation.mismatches(reply.outputs):
            return
        # Only oneDNN's rewriting of graphs has this kernel, and only Python runs an eager op as a graph.
        is_rewritten = sample.op.name == "MaxPool3D" and sample.attrs.get("data_format") == "NCDHW"
        needs = "graph" if is_rewritten or (reply.eager and reply.eager.error) else whole.needs
        forward = replace(whole, outputs=tuple(whole.outputs[at] for at in places), needs=needs)
        random = np.random.default_rng([zlib.crc32(sample.op.name.encode()), self.seed, number])

        def drawn_like(values: Array) -> Array:
            imaginary = 1j * random.normal(size=values.shape) if values.dtype.kind == "c" else 0
            return array(random.normal(size=values.shape) + imaginary, values.dtype)

        weights = [drawn_like(reply.outputs[at]) for at in places]
        dtypes = {each.dtype for each in (*forward.outputs, *(x for x in forward.inputs if x.name in variables))}
        measure = partial(slopes, partial(self._evaluate, forward), feeds, weights)
        for order in orders:
            precision = PRECISIONS[order, dtypes <= _WIDE]
            directions = {name: drawn_like(feeds[name]) for name in variables}
            first: dict[str, Array] = {}
            if order == 2:  # It moves only inputs along which the op is smooth, over these longer steps.
                first = {name: slope.direction for name, slope in measure(directions, precision, {}).items()}
                directions = {name: drawn_like(feeds[name]) for name in first}
            if found := directions and measure(directions, precision, first):
                steps = [(weights, {name: variables[name] for name in first})] if first else []
                steps.append((list(first.values()) or weights, {name: variables[name] for name in found}))
                request = _differentiated(forward, feeds, steps, self.ops)
                program = _named(request.program.with_open_shapes(known), sample)
                yield Trial(sample, order, replace(request, program=program), found)

    def _evaluate(self, program: Program, every: Sequence[Feeds]) -> list[Sequence[Array] | None]:
        replies = self.python.ask_each([Request(replace(program, needs="graph"), feeds=own) for own in every])
        return [reply.outputs if isinstance(reply, Reply) and not reply.error else None for reply in replies]

    def _differentiable(self, program: Program) -> list[int]:
        """The positions of the outputs that have a derivative."""
        rules = {node.name: self.rules.get(node.op.name) for node in program.nodes}

        def has_derivative(output: Output) -> bool:
            rule = rules[output.node]
            return not rule or output.arg in (arg.name for arg in rule.op.outputs[: rule.outputs])

        outputs = enumerate(program.outputs)
        return [at for at, y in outputs if isinstance(y, Output) and y.dtype in _CHECKED and has_derivative(y)]

    def _variable(self, program: Program, fed: Input) -> Operand | None:
        """What to differentiate by, for this feed: itself, or the variable that holds it."""
        if fed.dtype not in _CHECKED:
            return None
        for node in (node for node in program.nodes if fed in node.operands):
            if node.op.name in ("AssignVariableOp", "Assign"):
                return (*node.outputs, *node.operands)[0]
            rule = self.rules.get(node.op.name)
            if rule and fed in node.inputs and rule.refuses(node.inputs.index(fed)):
                return None
        return fed


def _differentiated(
    program: Program,
    feeds: Feeds,
    steps: Sequence[tuple[Sequence[Array], Mapping[str, Operand]]],
    ops: Mapping[str, Op],
) -> Request:
    """Each step weighs the outputs so far, and takes their gradient by some variables."""
    dtypes = {each.name: each.dtype for each in program.inputs}
    # A first gradient need not be computed from the variables at all. This result is, and it adds nothing.
    result = program.outputs[0]
    tie = Output("tie", "output", None, 0, result.dtype)
    for number, (weights, variables) in enumerate(steps):
        pairs = enumerate(zip(program.outputs, weights, strict=True))
        seeds = [Input(f"weight_{number}_{at}", output.dtype, Shape(weight.shape)) for at, (output, weight) in pairs]
        feeds = {**feeds, **{seed.name: weight for seed, weight in zip(seeds, weights, strict=True)}}
        ties = [tie] * number
        nodes = [Node(tie.node, ops["StopGradient"], (result,), {}, (tie,))] * number
        xs, types = list(variables.values()), [dtypes[name] for name in variables]
        nodes.append(gradients_node(f"gradients_{number}", [*program.outputs, *ties], xs, [*seeds, *ties], types))
        inputs = (*program.inputs, *seeds)
        program = replace(program, inputs=inputs, nodes=(*program.nodes, *nodes), outputs=nodes[-1].outputs)
    return Request(program, feeds=feeds)


def _known(turn: int, shape: Shape) -> Shape:
    """In turn a graph knows every size, all but the first, or not even a rank."""
    return Shape(None) if turn > 1 else Shape((-1, *shape.dims[1:])) if turn and shape.dims else shape


def _named(program: Program, sample: Sample) -> Program:
    """Equal programs get one name, and so are compiled once."""
    text = repr(
        [program.needs, program.inputs, program.outputs, *((n.op.name, n.inputs, n.attrs) for n in program.nodes)]
    )
    return replace(program, name=f"{sample.op.name}/gradient_{hashlib.sha256(text.encode()).hexdigest()[:16]}")
