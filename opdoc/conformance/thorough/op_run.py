"""All the generated inputs of one op."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from opdoc.cases.generated.expectation import Expectation
from opdoc.cases.generated.generators import VALID_CLASSES, Generator, subjects
from opdoc.cases.generated.programs import Call, call_of
from opdoc.cases.generated.sample import Sample, Subject
from opdoc.cases.kit import CaseError, NotApplicable, Spec
from opdoc.conformance.eligibility import why_excused
from opdoc.conformance.faults import Fault
from opdoc.conformance.plan import Generated
from opdoc.conformance.results import Example, Result
from opdoc.conformance.testees import Testee
from opdoc.conformance.thorough.describing import as_text, describe
from opdoc.conformance.thorough.execution import Run, Setup, execute
from opdoc.conformance.thorough.findings import Finding, declined, examine, explained
from opdoc.conformance.thorough.invalid import Spoiled, happens_again, spoiled_programs, try_spoiled
from opdoc.conformance.thorough.shrinking import shrunk
from opdoc.conformance.thorough.tally import Tally
from opdoc.languages.python import Python
from opdoc.model import Op
from opdoc.model.devices import BASELINE
from opdoc.registry.kernels import Kernels

Expendable = Callable[[], AbstractContextManager[Testee]]  # Lends a testee that may be damaged.

_TRIES = 20  # Changes of shape, while shrinking.
_MOST_SHRUNK = 8  # New findings for each op and device. More are nearly always the same fault in another dtype.
_MOST_LISTED = 12


@dataclass
class OpRun:
    op: Op
    generated: Generated
    ops: Mapping[str, Op]
    kernels: Kernels
    python: Python
    faults: Sequence[Fault]
    setups: Sequence[Setup]  # The baseline's come first.
    examples: dict[tuple[str, str], Example] = field(default_factory=dict)  # Of known faults, by `why` and device.
    shrinks: bool = True
    seen_faults: set[Fault] = field(default_factory=set)
    executed: list[tuple[Call, list[Run]]] = field(default_factory=list)  # On the baseline, for the bindings to repeat.
    _tallies: dict[tuple[str, str], Tally] = field(default_factory=dict)
    _shrunk: dict[str, int] = field(default_factory=dict)

    def run_valid(self) -> Iterator[Result]:
        for spec in self.generated.specs:
            yield from self._guarded(self._run_spec(spec), "shapes", spec)

    def run_invalid(self, expendable: Expendable) -> list[Result]:
        return self._guarded(self._run_spoiled(expendable), "invalid", None)

    def _guarded(self, rows: Iterator[Result], inputs: str, spec: Spec | None) -> list[Result]:
        """`rows`, or if there is a mistake in the spec, one row of this class for each device that says where."""
        self._tallies = {}
        try:
            return list(rows)
        except NotApplicable as reason:
            status, text = "failed" if spec and spec.is_users else "skipped", str(reason)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            engine = ("generated", "thorough", "kit")
            own = [frame for frame in frames if Path(frame.filename).parent.name not in engine] or frames[-1:]
            place = f"{Path(own[0].filename).name}:{own[0].lineno}"
            status, text = "failed", f"the spec itself is faulty, at {place}: {error!r}"
        name = Generated.name(inputs, spec, ())
        devices = dict.fromkeys(setup.device.name for setup in self.setups)
        return [Result(self.op.name, name, device, "python", status, reason=text, inputs=inputs) for device in devices]

    def _run_spec(self, spec: Spec) -> Iterator[Result]:
        every = subjects(spec, self.op, self.kernels, self.generated.selection.seed)
        running = {setup: [subject for subject in every if self._runs(subject, setup)] for setup in self.setups}
        wanted = [
            (subject, inputs)
            for subject in every
            if any(subject in own for own in running.values())
            for inputs in VALID_CLASSES
            if self.generated.selects(inputs, spec, subject.swept)
        ]
        if not wanted:
            return
        generator = Generator(every[0])
        if spec.is_users and (unused := generator.unused_entries()):
            raise CaseError(f"{unused[0]} is no parameter of {spec.op}, and nothing else in the spec uses it")
        drawn = [each for subject, inputs in wanted for each in generator.draw(subject, inputs)]
        expectations = [Expectation(each.sample) for each in drawn]
        calls = [self._call(each.sample, expected) for each, expected in zip(drawn, expectations, strict=True)]
        calls = [replace(call, needs_a_graph=generator.needs_a_graph(call.sample)) for call in calls]
        runs: list[list[Run]] = [[] for _ in drawn]
        for setup in self.setups:
            numbers = [
                number
                for number, each in enumerate(drawn)
                if each.sample.subject in running[setup] and (each.is_compiled or not setup.device.compiles)
            ]
            for number, own in zip(numbers, execute([calls[n] for n in numbers], setup, self.ops), strict=True):
                runs[number] += own
        for call, expectation, own in zip(calls, expectations, runs, strict=True):
            self._record(call, expectation, own)
        yield from map(self._result, self._tallies.values())

    def _call(self, sample: Sample, expectation: Expectation) -> Call:
        call = call_of(sample, self.ops)
        return replace(call, is_alone=True) if expectation.must_be_refused else call

    def _runs(self, subject: Subject, setup: Setup) -> bool:
        if why_excused(subject.spec.not_on, setup.device):
            return False
        if subject.spec.needs == "xla" and not (setup.device.compiles and self.kernels.of(self.op.name, "xla")):
            return setup.device.compiles  # Some ops of XLA's own register no kernel.
        return setup.kernels.supports(self.op.name, setup.device.name, subject.dtypes)

    def _tally(self, name: str, setup: Setup, **fields: object) -> Tally:
        key = name, setup.device.name
        if key not in self._tallies:
            self._tallies[key] = Tally(Result(self.op.name, *key, "python", "", **fields))  # type: ignore[arg-type]
        return self._tallies[key]

    def _record(self, call: Call, expectation: Expectation, runs: Sequence[Run]) -> None:
        sample = call.sample
        dtypes = {name: dtype.name for name, dtype in sample.subject.dtypes.items()}
        compared = sum(run.gave_outputs for run in runs) > 1 and not sample.spec.varies
        evidence = expectation.evidence or ("agreement" if compared else "shape")
        tallies = {
            run.setup.device.name: self._tally(_row_name(sample), run.setup, dtypes=dtypes, inputs=sample.recipe.inputs)
            for run in runs
        }
        for device, tally in tallies.items():
            answers = [declined(run) for run in runs if run.setup.device.name == device]
            if answers[0] and all(answers):
                tally.declined.append(answers[0])
            else:
                tally.count(evidence)
        for finding in examine(call, expectation, runs):
            for fault, part in explained(finding, self.faults):
                tallies[finding.run.setup.device.name].add(fault, part)
        self.executed.append((call, [run for run in runs if run.setup is self.setups[0]]))

    def _run_spoiled(self, expendable: Expendable) -> Iterator[Result]:
        if programs := list(spoiled_programs(self.op, self.generated, self.ops, self.kernels)):
            with expendable() as testee:
                self._record_spoiled(programs, testee)
        yield from (self._result(tally) for tally in self._tallies.values() if tally.samples)

    def _record_spoiled(self, programs: Sequence[Spoiled], testee: Testee) -> None:
        devices = [setup.device for setup in self.setups if setup.device.compiles and not setup.device.uses_tpu_build]
        compiled = [
            Setup(device, testee, self.kernels)
            for device in devices
            if self.kernels.supports(self.op.name, device.name)
        ]
        for spoiled in programs:
            for outcome in try_spoiled(spoiled, Setup(BASELINE, testee, self.kernels), compiled):
                tally = self._tally(spoiled.row, outcome.setup, inputs="invalid", refusal=True)
                if outcome.is_refused or outcome.finding:
                    tally.count("built")
                for fault, finding in explained(outcome.finding, self.faults) if outcome.finding else ():
                    if fault or finding.symptom == "accepted" or (happens_again(finding) and happens_again(finding)):
                        tally.add(fault, finding)

    def _result(self, tally: Tally) -> Result:
        known = [fault for fault in tally.findings if fault]
        self.seen_faults.update(known)
        examples = [self._example(fault, tally.findings[fault]) for fault in known]
        row = replace(tally.row, samples=tally.samples, faults=[fault.why for fault in known], examples=examples)
        if new := tally.findings.get(None):
            return self._with_new(row, new)
        if known:
            return replace(row, status="known-fault", kind=known[0].kind, reason="\n".join(map(as_text, examples)))
        if not tally.samples:
            return replace(row, status=tally.declined[0].status, reason=tally.declined[0].reason)
        if tally.evidence == "built":
            return replace(row, status="passed", evidence="built", reason="wrong inputs were refused", refusal=True)
        reason = f"{len(tally.declined)} more did not run: {tally.declined[0].reason}" if tally.declined else ""
        return replace(row, status="passed", evidence=tally.evidence, reason=reason)

    def _with_new(self, row: Result, findings: Sequence[Finding]) -> Result:
        worst = min(findings, key=lambda finding: (finding.status == "failed", _size(finding)))
        self._shrunk[row.device] = self._shrunk.get(row.device, 0) + 1
        example = self._describe(None, worst, _TRIES if self._shrunk[row.device] <= _MOST_SHRUNK else 1)
        others = dict.fromkeys(finding.complaint for finding in findings if finding.complaint != worst.complaint)
        also = (f"also: {complaint[:200]}" for complaint in list(others)[:_MOST_LISTED])
        reason = "\n".join([as_text(example), *also])
        return replace(row, status=worst.status, kind=worst.kind, reason=reason, examples=[example, *row.examples])

    def _example(self, fault: Fault, findings: Sequence[Finding]) -> Example:
        """One for each fault and device, which the rows of the op's other dtypes repeat."""
        smallest = min(findings, key=_size)
        key = fault.why, smallest.run.setup.device.name
        if key not in self.examples:
            self.examples[key] = replace(self._describe(fault, smallest, _TRIES), why=fault.why, kind=fault.kind)
        return self.examples[key]

    def _describe(self, fault: Fault | None, finding: Finding, tries: int) -> Example:
        setup = finding.run.setup
        setups = dict.fromkeys([self.setups[0], setup] if finding.symptom == "difference" else [setup])

        def retry(samples: Sequence[Sample]) -> Finding | None:
            expectations = list(map(Expectation, samples))
            calls = list(map(self._call, samples, expectations))
            runs = zip(*(execute(calls, each, self.ops) for each in setups), strict=True)
            for call, expectation, own in zip(calls, expectations, runs, strict=True):
                for again in examine(call, expectation, [run for part in own for run in part]):
                    if again.run.setup is setup and again.symptom == finding.symptom:
                        for cause, part in explained(again, self.faults):
                            if cause is fault:
                                return part
            return None

        is_costly = fault and finding.symptom in ("crashed", "timeout")
        if self.shrinks and isinstance(finding.subject, Sample) and not is_costly:
            finding = shrunk(finding, retry, tries)
        return describe(finding, self.op, self.python, self.ops)


def _row_name(sample: Sample) -> str:
    return Generated.name(sample.recipe.inputs, sample.spec, sample.subject.swept)


def _size(finding: Finding) -> int:
    subject = finding.subject
    return sum(values.size for _, values in subject.tensors.values()) if isinstance(subject, Sample) else 0
