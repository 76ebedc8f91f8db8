"""Running many calls in few requests, and finding which one is to blame when a request goes wrong."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opdoc.cases.generated.programs import Call, packed
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.testees import Request, Testee
from opdoc.model import Op
from opdoc.model.devices import Device
from opdoc.registry.kernels import Kernels

_MOST_IN_A_PROGRAM = 16


@dataclass(frozen=True)
class Setup:
    """Somewhere to run calls."""

    device: Device
    testee: Testee
    kernels: Kernels  # Of the TensorFlow build that serves the device.
    onednn: bool | None = None  # Whether oneDNN is on, for an op that has kernels of both kinds.
    builds_graphs: bool = True  # Else it runs only eagerly what it can.


@dataclass(frozen=True)
class Run:
    """What one call gave, in one way of running it."""

    setup: Setup
    is_eager: bool
    reply: Reply | NoReply

    @property
    def manner(self) -> str:
        """In words, as far as the device does not say it."""
        mode = "" if self.setup.device.compiles else "eagerly" if self.is_eager else "in a graph"
        onednn = {None: "", True: " with oneDNN", False: " without oneDNN"}[self.setup.onednn]
        return mode + onednn

    @property
    def gave_outputs(self) -> bool:
        reply = self.reply
        return isinstance(reply, Reply) and not (reply.error or reply.not_run or reply.skipped)


def execute(calls: Sequence[Call], setup: Setup, ops: Mapping[str, Op]) -> list[list[Run]]:
    """The runs of each call. Calls of one structure are further feeds of one part of a program."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for number, call in enumerate(calls):
        alike[number if call.is_alone else call.structure].append(number)
    packs: dict[Hashable, list[list[int]]] = defaultdict(list)
    for numbers in alike.values():
        in_graph = setup.device.compiles or any(calls[number].needs_a_graph for number in numbers)
        packs[numbers[0] if calls[numbers[0]].is_alone else (len(numbers), in_graph)].append(numbers)
    runs: dict[int, list[Run]] = {}
    for groups in packs.values():
        for start in range(0, len(groups), _MOST_IN_A_PROGRAM):
            runs.update(_run_pack(calls, groups[start : start + _MOST_IN_A_PROGRAM], setup, ops))
    return [runs[number] for number in range(len(calls))]


def _run_pack(
    calls: Sequence[Call], groups: Sequence[Sequence[int]], setup: Setup, ops: Mapping[str, Op]
) -> Iterator[tuple[int, list[Run]]]:
    program, places = packed([calls[group[0]].sample for group in groups], ops)
    names = [each.name for each in program.inputs]
    rounds = list(zip(*groups, strict=True))
    feeds = (itertools.chain.from_iterable(calls[number].feeds for number in numbers) for numbers in rounds)
    in_graph = setup.builds_graphs and any(calls[number].needs_a_graph for number in groups[0])
    is_only_eager = program.can_run_eagerly and not (in_graph or setup.device.compiles)
    alike = Request(program, setup.device, is_only_eager=is_only_eager)
    requests = [replace(alike, feeds=dict(zip(names, own, strict=True))) for own in feeds]
    answers = [_runs_in(reply, setup, is_only_eager) for reply in setup.testee.ask_each(requests)]
    if len(groups) > 1 and not all(run.gave_outputs for runs in answers for run in runs):
        # A compile that succeeds costs more than one that fails, so halves would only repeat work.
        parts = 2 if len(groups) > 4 and not setup.device.compiles else len(groups)
        for part in range(parts):
            yield from _run_pack(
                calls, groups[part * len(groups) // parts : (part + 1) * len(groups) // parts], setup, ops
            )
        return
    for numbers, request, runs in zip(rounds, requests, answers, strict=True):
        if isinstance(runs[0].reply, NoReply) and runs[0].reply.status in ("crashed", "timeout"):
            runs = run_apart(request, setup)
        for number, place in zip(numbers, places, strict=True):
            yield number, [_part(run, place) for run in runs]


def run_apart(request: Request, setup: Setup) -> list[Run]:
    """Runs eagerly and in a graph by separate requests, so that a crash shows which it belongs to."""
    if setup.device.compiles or request.program.needs or request.is_only_eager:
        return [Run(setup, request.is_only_eager, setup.testee.ask(request))]
    eagerly = Run(setup, True, setup.testee.ask(replace(request, is_only_eager=True)))
    if isinstance(eagerly.reply, NoReply):
        return [eagerly]
    in_graph = replace(request, program=replace(request.program, needs="graph"))
    return [eagerly, Run(setup, False, setup.testee.ask(in_graph))]


def _runs_in(reply: Reply | NoReply, setup: Setup, is_only_eager: bool) -> list[Run]:
    eagerly = [Run(setup, True, reply.eager)] if isinstance(reply, Reply) and reply.eager else []
    return [*eagerly, Run(setup, is_only_eager, reply)]


def _part(run: Run, place: slice) -> Run:
    reply = run.reply
    if not isinstance(reply, Reply) or not run.gave_outputs:
        return run
    return replace(run, reply=Reply(reply.outputs[place], inferred_shapes=reply.inferred_shapes[place]))
