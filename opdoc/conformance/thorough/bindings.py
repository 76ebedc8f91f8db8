"""A sample of the generated inputs again, through a binding. The tensors go as data, so few programs are compiled."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opdoc.cases.generated.programs import Call, packed
from opdoc.cases.kit import Array, close
from opdoc.conformance.messages import short_message, side_by_side
from opdoc.conformance.plan import Generated
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.results import Result
from opdoc.conformance.testees import Request
from opdoc.conformance.thorough.execution import Run
from opdoc.conformance.thorough.findings import is_identical
from opdoc.model import Op
from opdoc.model.devices import BASELINE

_MOST_FEEDS = 4


@dataclass(frozen=True)
class Repeat:
    """Requests for one program, and what Python gave for each."""

    row: Result
    requests: Sequence[Request]
    in_graph: Sequence[Sequence[Array]]
    eagerly: Sequence[Sequence[Array]]


def repeats(executed: Sequence[tuple[Call, Sequence[Run]]], ops: Mapping[str, Op]) -> Iterator[Repeat]:
    """Two for an op: the first structure of its main dtype, and one other that its name picks."""
    alike: dict[Hashable, list[tuple[Call, Sequence[Run]]]] = defaultdict(list)
    for call, runs in executed:
        if runs and all(run.gave_outputs for run in runs) and call.sample.spec.varies != "run":
            sample = call.sample
            name = Generated.name(sample.recipe.inputs, sample.spec, sample.subject.swept)
            alike[name, call.structure].append((call, runs))
    keys: list[tuple[str, Hashable]] = list(alike)  # type: ignore[arg-type]
    others = [key for key in keys if key[0] != keys[0][0]]
    if others:
        others = [others[zlib.crc32(executed[0][0].sample.op.name.encode()) % len(others)]]
    for key in (*keys[:1], *others):
        chosen = alike[key][:_MOST_FEEDS]
        sample = chosen[0][0].sample
        program = replace(packed([sample], ops)[0], name=f"{sample.op.name}/{key[0]}")
        names = [each.name for each in program.inputs]
        dtypes = {name: dtype.name for name, dtype in sample.subject.dtypes.items()}
        yield Repeat(
            Result(sample.op.name, key[0], BASELINE.name, "", "", dtypes=dtypes, inputs=sample.recipe.inputs),
            [Request(program, feeds=dict(zip(names, call.feeds, strict=True))) for call, _ in chosen],
            [_outputs(runs[-1]) for _, runs in chosen],
            [_outputs(runs[0]) for _, runs in chosen],
        )


def judge_repeat(repeat: Repeat, replies: Sequence[Reply | NoReply], language: str) -> Result:
    """A binding must give what Python gave, even where TensorFlow is at fault."""
    row = replace(repeat.row, language=language, samples=len(replies))
    for reply, in_graph, eagerly in zip(replies, repeat.in_graph, repeat.eagerly, strict=True):
        if isinstance(reply, NoReply):
            return replace(row, status=reply.status, reason=reply.reason)
        eager_flaw = reply.eager and _flaw(reply.eager, eagerly)
        if flaw := _flaw(reply, in_graph) or (eager_flaw and f"eagerly: {eager_flaw}"):
            return replace(row, status="failed", reason=flaw)
    return replace(row, status="passed", evidence="agreement")


def _outputs(run: Run) -> Sequence[Array]:
    assert isinstance(run.reply, Reply)
    return run.reply.outputs


def _flaw(reply: Reply, wanted: Sequence[Array]) -> str:
    if reply.error:
        return short_message(reply.error.message)
    if len(reply.outputs) != len(wanted):
        return f"expected {len(wanted)} outputs, not {len(reply.outputs)}"
    for position, (actual, expected) in enumerate(zip(reply.outputs, wanted, strict=True)):
        # Threads may add in another order.
        if not is_identical(actual, expected) and not (actual.dtype == expected.dtype and close(actual, expected)):
            return f"output {position} differs from Python's\n{side_by_side(expected, actual)}"
    return ""
