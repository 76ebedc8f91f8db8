"""The processes that generated inputs need, and the ops' turns on them."""

import contextlib
import fnmatch
import queue
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Self

from opdoc.cases.kit import Graph
from opdoc.conformance.fault_examples import shipped_examples_of
from opdoc.conformance.faults import Fault, KnownFaults
from opdoc.conformance.limits import Limits
from opdoc.conformance.plan import Generated, OpPlan
from opdoc.conformance.protocol import PATIENCE_VARIABLE
from opdoc.conformance.replies import Reply
from opdoc.conformance.results import Result
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.thorough.bindings import Repeat, repeats
from opdoc.conformance.thorough.execution import Setup
from opdoc.conformance.thorough.op_run import OpRun
from opdoc.model import Op
from opdoc.model.devices import BASELINE
from opdoc.registry import Registry, installed_registry
from opdoc.registry.kernels import kernels_for

_PATIENCE = 3  # Seconds for a spoiled input.
# oneDNN's own allocator would retry a huge size for ten seconds.
_EXPENDABLE_ENVIRONMENT = {PATIENCE_VARIABLE: str(_PATIENCE), "TF_ONEDNN_USE_SYSTEM_ALLOCATOR": "1"}


class ThoroughRunner:
    def __init__(
        self, python: PythonTestee, ops: Mapping[str, Op], registry: Registry, faults: KnownFaults, limits: Limits
    ) -> None:
        self._python, self._ops, self._registry, self._faults, self._limits = python, ops, registry, faults, limits
        self._stack = contextlib.ExitStack()
        self._starting = threading.Lock()
        self._both_kinds_of_kernel: list[Setup] = []
        # Spoiled inputs can damage a process without ending it, so they get processes of their own. Each serves one
        # op at a time, and so a crash is tried again in the process that replaced it.
        self._expendable: queue.LifoQueue[PythonTestee | None] = queue.LifoQueue()
        for _ in range(limits.workers):
            self._expendable.put(None)
        # More than the processes, so that none waits while references are worked out, or a spoiled input blocks.
        self._threads = ThreadPoolExecutor(limits.workers + 2)
        self._is_closed = False
        self._seen_faults: set[Fault] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
            self._stack.close()

    def run(
        self, plans: Sequence[OpPlan], setups: Sequence[Setup], for_bindings: bool
    ) -> Iterator[tuple[list[Result], list[Repeat]]]:
        """The rows of each op in turn, and what the bindings should repeat of it."""
        return self._threads.map(lambda plan: self._run_op(plan, setups, for_bindings), plans)

    def stale(self, plans: Sequence[OpPlan], devices: Sequence[str]) -> Iterator[Result]:
        """A failure for each strict entry that had every chance to show, and did not. The list is of seed 0."""
        generated = {plan.op: plan.generated for plan in plans if plan.generated}
        whole = {op for op, own in generated.items() if own.is_whole and not own.selection.seed}
        for fault in self._faults.all:
            # The processor can decide whether an error passes its limit, the heap whether a stray read crashes, and the
            # load whether a spoiled input is judged in time.
            is_certain = fault.kind not in ("lost precision", "crash") and "invalid" not in fault.inputs
            if fault.ops and self._faults.is_strict(fault) and is_certain:
                named = [op for pattern in fault.ops for op in fnmatch.filter(self._ops, pattern)]
                had_its_chance = named and whole.issuperset(named) and set(fault.device) <= set(devices)
                if had_its_chance and fault not in self._seen_faults:
                    reason = f"listed as a known fault, but no generated input shows it. Remove it: {fault.why}"
                    yield Result(named[0], "", fault.device[0], "python", "failed", reason=reason)

    def _run_op(self, plan: OpPlan, setups: Sequence[Setup], for_bindings: bool) -> tuple[list[Result], list[Repeat]]:
        assert isinstance(plan.generated, Generated)
        op, faults, kernels = self._ops[plan.op], self._faults.of_generated(plan.op), kernels_for(self._registry)
        others = [
            setup
            for setup in setups
            if not setup.device.is_baseline and not setup.testee.why_not(plan.op, plan.generated.cases, setup.device)
        ]
        baseline = [Setup(BASELINE, self._python, kernels)]
        if plan.generated.specs and kernels.has_onednn(plan.op):
            baseline = self._with_and_without_onednn(baseline[0])
        # Shrinking a known fault once more would take longer than finding it.
        shipped = shipped_examples_of(plan.op, installed_registry().tensorflow)
        run = OpRun(op, plan.generated, self._ops, kernels, self._python.language, faults, baseline + others, shipped)
        rows = list(run.run_valid())
        rows += run.run_invalid(self._expendable_testee)
        self._seen_faults |= run.seen_faults
        return rows, list(repeats(run.executed, self._ops)) if for_bindings else []

    def _start(self, limits: Limits, environment: Mapping[str, str]) -> PythonTestee:
        if self._is_closed:
            raise RuntimeError("the run has ended")
        return self._stack.enter_context(self._python.another(limits, environment))

    def _with_and_without_onednn(self, usual: Setup) -> list[Setup]:
        """TensorFlow decides by the processor, once for each process."""
        with self._starting:
            if not self._both_kinds_of_kernel:
                reply = self._python.ask(Request(replace(Graph(self._ops).program("", ()), is_run=False)))
                is_on = isinstance(reply, Reply) and reply.uses_onednn
                limits = replace(self._limits, workers=max(self._limits.workers // 2, 1))
                other = self._start(limits, {"TF_ENABLE_ONEDNN_OPTS": str(int(not is_on))})
                self._both_kinds_of_kernel = [
                    replace(usual, onednn=is_on),
                    # Only oneDNN rewrites graphs, so they are worth building again only for it.
                    replace(usual, testee=other, onednn=not is_on, builds_graphs=not is_on),
                ]
            return self._both_kinds_of_kernel

    @contextlib.contextmanager
    def _expendable_testee(self) -> Iterator[PythonTestee]:
        testee = self._expendable.get()
        try:
            if testee is None:
                with self._starting:
                    limits = replace(self._limits, workers=1, timeout=min(self._limits.timeout, 3 * _PATIENCE))
                    testee = self._start(limits, _EXPENDABLE_ENVIRONMENT)
            yield testee
        finally:
            self._expendable.put(testee)
