"""The class `invalid`: nothing may crash, and what the baseline refuses, a compiled device should refuse too."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opdoc.cases.generated.corruptions import corruptions
from opdoc.cases.generated.generators import Generator, subjects
from opdoc.cases.generated.programs import with_values
from opdoc.cases.generated.sample import Sample
from opdoc.cases.kit import NotApplicable
from opdoc.conformance import messages
from opdoc.conformance.eligibility import why_excused
from opdoc.conformance.plan import Generated
from opdoc.conformance.replies import Error, NoReply, Reply
from opdoc.conformance.testees import Request
from opdoc.conformance.thorough.execution import Run, Setup, run_apart
from opdoc.conformance.thorough.findings import Finding, Symptom
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.registry.kernels import Kernels

# A huge size can be valid, so running out of time or memory is no verdict.
_NO_VERDICT = ("SIGALRM", "SIGKILL", "bad_alloc", "memory cap", "Out of memory", "pthread_create", "MemoryError")
_REFUSALS = (3, 9, 11)  # InvalidArgument, FailedPrecondition and OutOfRange.


@dataclass(frozen=True)
class Spoiled:
    words: str  # What is wrong with it.
    program: Program
    not_on: Mapping[str, str]
    row: str = "invalid"
    must_be_refused: bool = False


@dataclass(frozen=True)
class Outcome:
    setup: Setup
    is_refused: bool = False
    finding: Finding | None = None


def spoiled_programs(op: Op, generated: Generated, ops: Mapping[str, Op], kernels: Kernels) -> Iterator[Spoiled]:
    """Values are the same for every seed, since a crash can hang on them."""
    mains = [subject for spec in generated.specs for subject in subjects(spec, op, kernels)[:1]]
    if generated.selects("invalid"):
        sound = []
        for case in (case for case in generated.cases if not case.is_guess):
            with contextlib.suppress(NotApplicable):
                program = case.build(ops).program
                if program.is_run and case.refused:
                    yield Spoiled(case.name.replace("_", " "), program, case.not_on)
                elif program.is_run:
                    sound.append((program, case.not_on))
        if not sound and mains and mains[0].spec.needs != "xla":
            sound.append((with_values(Generator(mains[0]).plainest(), ops), mains[0].spec.not_on))
        for program, not_on in sound[:1]:
            yield from (Spoiled(words, spoiled, not_on) for words, spoiled in corruptions(program, op.name))
    for subject in (subject for subject in mains if subject.spec.invalid):
        spec = subject.spec
        if generated.selects("invalid", spec, [subject.dtype]):
            recipe = replace(Generator(subject).plainest().recipe, inputs="invalid")
            for changes in spec.invalid:
                names = " and ".join(key if isinstance(key, str) else op.inputs[key].name for key in changes)
                program = with_values(Sample(subject, recipe, changes), ops)
                row = Generated.name("invalid", spec, [subject.dtype])
                yield Spoiled(f"{names} is invalid", program, spec.not_on, row, must_be_refused=True)


def try_spoiled(spoiled: Spoiled, baseline: Setup, compiled: Sequence[Setup]) -> Iterator[Outcome]:
    runs = run_apart(Request(spoiled.program, baseline.device), baseline)
    errors = [error for run in runs if (error := _refusal(run))]
    accepted = [run for run in runs if run.gave_outputs and spoiled.must_be_refused]
    finding = next((found for run in runs if (found := _crash(spoiled, run))), None)
    if accepted and not finding:
        finding = _finding(spoiled, accepted[0], "accepted", "it was accepted")
    yield Outcome(baseline, len(errors) == len(runs), finding)
    # An error with no code came while the graph was built, which is the same for every device.
    if len(errors) == len(runs) and errors[-1].code in _REFUSALS:
        for setup in (setup for setup in compiled if not why_excused(spoiled.not_on, setup.device)):
            (run,) = run_apart(Request(spoiled.program, setup.device), setup)
            finding = _crash(spoiled, run)
            if run.gave_outputs:
                said = messages.short_message(errors[0].message)
                finding = _finding(
                    spoiled, run, "accepted", f"it was accepted, though {baseline.device.name} says: {said}"
                )
            yield Outcome(setup, bool(_refusal(run)), finding)


def crashes_again(finding: Finding) -> bool:
    """An earlier input may have damaged the process without ending it. The crash has just given us a new one."""
    assert isinstance(finding.subject, Program)
    setup = finding.run.setup
    return any(_is_crash(run) for run in run_apart(Request(finding.subject, setup.device), setup))


def _refusal(run: Run) -> Error | None:
    error = run.reply.error if isinstance(run.reply, Reply) else None
    return None if error is None or messages.op_without_kernel(error) else error


def _is_crash(run: Run) -> bool:
    reply = run.reply
    return isinstance(reply, NoReply) and reply.status == "crashed" and not any(t in reply.reason for t in _NO_VERDICT)


def _crash(spoiled: Spoiled, run: Run) -> Finding | None:
    if not isinstance(run.reply, NoReply) or not _is_crash(run):
        return None
    return _finding(spoiled, run, "crashed", run.reply.reason)


def _finding(spoiled: Spoiled, run: Run, symptom: Symptom, what_happened: str) -> Finding:
    return Finding(run, "invalid", (), symptom, f"{spoiled.words}: {what_happened}", spoiled.program)
