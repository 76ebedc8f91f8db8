"""Finding, for many ops at once, the guess that TensorFlow accepts."""

import contextlib
import queue
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self

from opdoc.cases.derived import Refusal, derived_cases, guess_named, makers_in, search
from opdoc.cases.kit import Case
from opdoc.conformance.case_run import CaseRun
from opdoc.conformance.guesses.reach import why_not_run
from opdoc.conformance.limits import Limits
from opdoc.conformance.messages import op_without_kernel, short_message
from opdoc.conformance.plan import OpPlan
from opdoc.conformance.protocol import PATIENCE_VARIABLE
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.model import Op
from opdoc.model.devices import BASELINE
from opdoc.registry import Registry
from opdoc.registry.kernels import kernels_for

_PATIENCE = 3  # Seconds for a try, which the worker counts once the op's libraries are loaded.
_MOST_SECONDS = 15  # With the loading.
_ENVIRONMENT = {PATIENCE_VARIABLE: str(_PATIENCE), "TF_ONEDNN_USE_SYSTEM_ALLOCATOR": "1"}
_CPP_EXCEPTION = re.compile(r"(Index|Runtime|Overflow|Memory)Error: ")
_OPENS_A_SOCKET = NoReply("skipped", "no case yet, and it opens a network socket, which a guess is not allowed")


@dataclass(frozen=True)
class Tried:
    """A guess, and what Python made of it on the CPU."""

    case: Case
    reply: Reply | NoReply
    refusal: Refusal | None


@dataclass(frozen=True)
class Settled:
    best: Tried
    mishap: Tried | None = None  # The first other guess that crashed, hung or gave results that were amiss.

    @property
    def reported(self) -> list[Tried]:
        return [self.best, self.mishap] if self.mishap else [self.best]

    def in_place_of_first(self, plan: OpPlan) -> OpPlan:
        best = self.best.case
        cases = [replace(guess_named(case, best.name), not_run=best.not_run) for case in plan.cases]
        ids = {case.id for case in cases} | {tried.case.id for tried in self.reported}
        return replace(plan, cases=cases, every_id=plan.every_id | ids)


@dataclass
class _Worker:
    """One process, which serves one op at a time."""

    testee: PythonTestee
    served: set[str] = field(default_factory=set)  # The ops that it has run since it last died.


class Guesser:
    def __init__(self, python: PythonTestee, ops: Mapping[str, Op], registry: Registry, limits: Limits) -> None:
        self._ops, self._registry = ops, registry
        own_limits = replace(limits, workers=1, timeout=min(limits.timeout, _MOST_SECONDS))
        self._stack = contextlib.ExitStack()
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for _ in range(limits.workers if registry.libraries else 0):
            self._idle.put(_Worker(self._stack.enter_context(python.another(own_limits, _ENVIRONMENT))))
        self._threads = ThreadPoolExecutor(limits.workers)
        self._settled: dict[str, Settled] = {}
        self._settling: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._stack.close()

    def settle(self, cases: Sequence[Case]) -> Iterator[Settled]:
        return self._threads.map(self._with_a_worker, cases)

    def _with_a_worker(self, case: Case) -> Settled:
        worker = self._idle.get()
        try:
            return self._once(case, worker)
        finally:
            self._idle.put(worker)

    def _once(self, case: Case, worker: _Worker) -> Settled:
        """An op that makes handles is searched once, for itself and for all that take them."""
        with self._settling[case.id]:
            if case.id not in self._settled:
                not_run = case.not_run or why_not_run(case.op, self._registry)
                self._settled[case.id] = self._search(replace(guess_named(case, case.name), not_run=not_run), worker)
            return self._settled[case.id]

    def _search(self, case: Case, worker: _Worker) -> Settled:
        if isinstance(unbuilt := CaseRun(case, self._ops).built, NoReply):
            return Settled(Tried(case, unbuilt, Refusal(unbuilt.reason)))
        makers = []
        for op, makes_handle in makers_in(case):
            maker = self._once(derived_cases(op, self._registry)[0], worker).best
            if isinstance(maker.reply, Reply) and not maker.reply.error:
                makers.append(maker.case)
            elif maker.refusal and makes_handle and self._has_kernel(case.op):
                reason = f"no case yet, and no guess ran {op.name}, which makes its handle: {maker.refusal.message}"
                return Settled(Tried(case, NoReply("skipped", reason), maker.refusal))
        tried: dict[str, Tried] = {}
        mishaps: list[Tried] = []

        def attempt(candidate: Case) -> Refusal | None:
            outcome, is_mishap = self._try(candidate, worker)
            if candidate.not_run == case.not_run:  # The others are questions to the shape function.
                tried[candidate.name] = outcome
                mishaps.extend([outcome] * is_mishap)
            return outcome.refusal

        best = tried[search(case, self._ops, attempt, makers).name]
        return Settled(best, None if any(each is best for each in mishaps) else next(iter(mishaps), None))

    def _try(self, case: Case, worker: _Worker) -> tuple[Tried, bool]:
        """Also says whether it would be a finding, had someone written the case."""
        run = CaseRun(case, self._ops)
        if isinstance(run.built, NoReply):
            return Tried(case, run.built, Refusal(run.built.reason)), False
        program = run.built.program
        # Most guesses are refused, and a graph says so in a fraction of the time that a fresh eager context takes.
        reply = self._ask(Request(replace(program, needs="graph"), case=case), worker)
        if isinstance(reply, Reply) and not reply.error and program.can_run_eagerly:
            reply = self._ask(Request(program, case=case), worker)
        if reply is _OPENS_A_SOCKET:
            return Tried(case, reply, Refusal("it opens a network socket", is_final=True)), False
        if isinstance(reply, NoReply):
            return Tried(case, reply, Refusal(reply.reason, is_loss=True, is_final=reply.status == "timeout")), True
        if reply.error and _CPP_EXCEPTION.match(reply.error.message):
            # It has passed through TensorFlow, which is not written for that and may have kept a lock.
            self._ask(Request(replace(program, is_run=False), case=case, may_do_damage=True), worker)
            worker.served.clear()
            return Tried(case, reply, Refusal(short_message(reply.error.message), is_loss=True)), False
        if reply.error:
            is_hopeless = op_without_kernel(reply.error) == case.op and not self._has_kernel(case.op)
            return Tried(case, reply, Refusal(short_message(reply.error.message), is_final=is_hopeless)), False
        row = run.result(reply, BASELINE, "python")
        return Tried(case, reply, Refusal(row.reason) if row.is_finding else None), row.is_finding

    def _has_kernel(self, op: str) -> bool:
        return kernels_for(self._registry).supports(op, BASELINE.name)

    def _ask(self, request: Request, worker: _Worker) -> Reply | NoReply:
        assert request.case
        op = request.case.op
        reply = worker.testee.try_guess(request, self._registry.libraries_for(op))
        if isinstance(reply, Reply):
            worker.served.add(op)
            return reply
        # Another op may have damaged the process, or left a thread that has only now reached for the network.
        may_be_innocent = worker.served - {op} and "Check failed" not in reply.reason
        worker.served.clear()
        if may_be_innocent:
            return self._ask(request, worker)
        if "killed by SIGSYS" in reply.reason:
            return _OPENS_A_SOCKET
        if "killed by SIGALRM" in reply.reason or "killed by SIGPROF" in reply.reason:
            return NoReply("timeout", f"no answer in {_PATIENCE} s, or in 1 s of processor time")
        return reply
