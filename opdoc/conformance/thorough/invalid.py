"""The class `invalid`: nothing may crash, and what the baseline refuses, a compiled device should refuse too."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opdoc.cases.generated.corruptions import Corruption, Sound
from opdoc.cases.generated.generators import Generator, subjects
from opdoc.cases.generated.programs import with_values
from opdoc.cases.generated.sample import Sample
from opdoc.cases.generated.wrong import Change
from opdoc.cases.kit import NotApplicable
from opdoc.conformance import messages
from opdoc.conformance.eligibility import why_excused
from opdoc.conformance.plan import Generated
from opdoc.conformance.replies import Error, NoReply, Reply
from opdoc.conformance.testees import Request
from opdoc.conformance.thorough.execution import Run, Setup, run_apart
from opdoc.conformance.thorough.findings import Finding, Symptom
from opdoc.memory import tells_of_no_memory
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.registry.kernels import Kernels

# A huge size can be valid, so running out of time or memory is no verdict.
_BUSY = "SIGPROF"  # As opposed to waiting, which a queue may rightly do for ever.
_OUT_OF_TIME, _OUT_OF_MEMORY = ("SIGALRM", _BUSY, "no answer in"), ("SIGKILL", "memory cap")
_REFUSALS = (3, 9, 11)  # InvalidArgument, FailedPrecondition and OutOfRange.
_MOST_LOST = 4  # Processes, for each op. Replacing one costs as much as a hundred inputs.
_LIMIT = re.compile("only handle up to|out of range for an int32")


@dataclass(frozen=True)
class Outcome:
    setup: Setup
    is_refused: bool = False
    finding: Finding | None = None


@dataclass(frozen=True)
class Declared:
    """Inputs that a case or a spec says are wrong."""

    words: str  # What is wrong with them.
    program: Program
    not_on: Mapping[str, str]
    row: str = "invalid"
    must_be_refused: bool = False


@dataclass(frozen=True)
class Corrupted:
    """Every corruption of the first of these programs that works as it is. Each comes with its `not_on`."""

    candidates: Sequence[tuple[Sound, Mapping[str, str]]]
    row: str = "invalid"


Spoiled = Declared | Corrupted


def spoiled_programs(op: Op, generated: Generated, ops: Mapping[str, Op], kernels: Kernels) -> Iterator[Spoiled]:
    """Values are the same for every seed, since a crash can hang on them."""
    mains = [subject for spec in generated.specs for subject in subjects(spec, op, kernels)[:1]]
    if generated.selects("invalid"):
        sound = []
        for case in (case for case in generated.cases if not case.is_guess):
            with contextlib.suppress(NotApplicable):
                program = case.build(ops).program
                if program.is_run and case.refused:
                    yield Declared(case.name.replace("_", " "), program, case.not_on)
                elif program.is_run:
                    sound.append((program, case.not_on))
        if not sound and mains and mains[0].spec.needs != "xla":
            sound.append((with_values(Generator(mains[0]).plainest(), ops), mains[0].spec.not_on))
        calls = (
            (Sound(program, node, ops), not_on)
            for program, not_on in sound
            for node in [node for node in program.nodes if node.op.name == op.name][:1]
        )
        if candidates := list(calls):
            yield Corrupted(candidates)
    for subject in (subject for subject in mains if subject.spec.invalid):
        spec = subject.spec
        if generated.selects("invalid", spec, [subject.dtype]):
            recipe = replace(Generator(subject).plainest().recipe, inputs="invalid")
            for changes in spec.invalid:
                names = " and ".join(key if isinstance(key, str) else op.inputs[key].name for key in changes)
                program = with_values(Sample(subject, recipe, changes), ops)
                row = Generated.name("invalid", spec, [subject.dtype])
                yield Declared(f"{names} is invalid", program, spec.not_on, row, must_be_refused=True)


def try_spoiled(spoiled: Spoiled, baseline: Setup, compiled: Sequence[Setup]) -> Iterator[Outcome]:
    def meant(not_on: Mapping[str, str]) -> list[Setup]:
        return [setup for setup in compiled if not why_excused(not_on, setup.device)]

    if isinstance(spoiled, Declared):
        return _try_declared(spoiled, baseline, meant(spoiled.not_on))
    for sound, not_on in spoiled.candidates:
        if _run(sound.program, baseline, is_eager=not sound.program.needs).gave_outputs:
            return _try_corruptions(sound, baseline, meant(not_on))
    return iter(())


def happens_again(finding: Finding) -> bool:
    """An earlier input may have damaged the process without ending it. A crash or a hang has given us a new one."""
    assert isinstance(finding.subject, Program)
    run = _run(finding.subject, finding.run.setup, finding.run.is_eager)
    return _says(run, [_BUSY]) if finding.symptom == "timeout" else _is_crash(run)


def _try_declared(declared: Declared, baseline: Setup, compiled: Sequence[Setup]) -> Iterator[Outcome]:
    words, program = declared.words, declared.program
    runs = run_apart(Request(program, baseline.device), baseline)
    errors = [error for run in runs if (error := _refusal(run))]
    accepted = [run for run in runs if run.gave_outputs and declared.must_be_refused]
    finding = next((found for run in runs if (found := _crash(words, program, run))), None)
    if accepted and not finding:
        finding = _finding(words, program, accepted[0], "accepted", "it was accepted")
    yield Outcome(baseline, len(errors) == len(runs), finding)
    # An error with no code came while the graph was built, which is the same for every device.
    if len(errors) == len(runs) and errors[-1].code in _REFUSALS:
        yield from (_try_compiled(words, program, setup, baseline, errors[0]) for setup in compiled)


def _try_corruptions(sound: Sound, baseline: Setup, compiled: Sequence[Setup]) -> Iterator[Outcome]:
    """Each meets the kernel with no shape inference in the way. Costlier steps are for those that may add something."""
    checks: set[tuple[str, str]] = set()
    for corruption, run in _on_kernel(sound, baseline):
        words, program = str(corruption), corruption.program
        error, finding = _refusal(run), _crash(words, program, run) or _hang(corruption, run)
        # A compiler gets one input for each check that the kernel makes of each parameter.
        check = corruption.parameter, re.sub(r"[-\d,\s]+", "", error.message if error else "")
        is_compiled = bool(compiled and error and _is_check(error)) and check not in checks
        checks.add(check)
        if isinstance(run.reply, Reply) and (is_compiled or corruption.may_upset_inference):
            built = Run(baseline, False, baseline.testee.ask(Request(replace(program, is_run=False))))
            is_compiled, finding = is_compiled and built.gave_outputs, _crash(words, program, built)
        yield Outcome(baseline, bool(error), finding)
        if error and is_compiled:
            yield from (_try_compiled(words, program, setup, baseline, error) for setup in compiled)


def _on_kernel(sound: Sound, baseline: Setup) -> Iterator[tuple[Corruption, Run]]:
    """Leaves out those that are much like one which has already cost a process."""
    corruptions = list(sound.corruptions())
    together = _run_together(sound, corruptions, baseline)
    slow = [run for run in together.values() if _says(run, _OUT_OF_TIME)]
    spent: set[tuple[str, Change]] = set()
    for position, corruption in enumerate(corruptions):
        kind = corruption.parameter, corruption.change
        if len(spent) == _MOST_LOST:
            return
        waits = corruption.change == "value" and not all(_says(run, [_BUSY]) for run in slow)
        if kind in spent or waits or (slow and corruption.may_be_much_work):
            continue
        run = together.get(position)
        if run is None or isinstance(run.reply, NoReply):
            run = _run(corruption.program, baseline, is_eager=not corruption.program.needs)
        if isinstance(run.reply, NoReply):
            spent.add(kind)
            slow += [run] if _says(run, _OUT_OF_TIME) else []
        yield corruption, run


def _run_together(sound: Sound, corruptions: Sequence[Corruption], baseline: Setup) -> dict[int, Run]:
    """By position, those that can be feeds of one program. If one ends the process, that is the answer to all."""
    feeds = {at: each.feeds for at, each in enumerate(corruptions) if each.feeds and each.change != "huge"}
    if not feeds or not (opened := sound.opened):
        return {}
    program, is_eager = _without_outputs(opened), not opened.needs
    replies = baseline.testee.ask_each([Request(program, feeds=own, is_only_eager=is_eager) for own in feeds.values()])
    return {at: Run(baseline, is_eager, reply) for at, reply in zip(feeds, replies, strict=True)}


def _is_check(error: Error) -> bool:
    """Rather than a limit of this kernel, which another device need not share."""
    return error.code in _REFUSALS and not messages.says_unsupported(error) and not _LIMIT.search(error.message)


def _try_compiled(words: str, program: Program, setup: Setup, baseline: Setup, error: Error) -> Outcome:
    run = _run(program, setup, is_eager=False)
    if not run.gave_outputs:
        return Outcome(setup, bool(_refusal(run)), _crash(words, program, run))
    said = f"it was accepted, though {baseline.device.name} says: {messages.short_message(error.message)}"
    return Outcome(setup, finding=_finding(words, program, run, "accepted", said))


def _run(program: Program, setup: Setup, is_eager: bool) -> Run:
    if not setup.device.compiles:  # A compiler would drop what nothing needs.
        program = replace(_without_outputs(program), needs="" if is_eager else "graph")
    return Run(setup, is_eager, setup.testee.ask(Request(program, setup.device, is_only_eager=is_eager)))


def _without_outputs(program: Program) -> Program:
    """They may be huge, and the worker runs every node anyway."""
    return replace(program, outputs=())


def _refusal(run: Run) -> Error | None:
    error = run.reply.error if isinstance(run.reply, Reply) else None
    return None if error is None or messages.op_without_kernel(error) or _has_no_verdict(run) else error


def _says(run: Run, signs: Sequence[str]) -> bool:
    return isinstance(run.reply, NoReply) and any(sign in run.reply.reason for sign in signs)


def _has_no_verdict(run: Run) -> bool:
    reply = run.reply
    said = reply.reason if isinstance(reply, NoReply) else reply.error.message if reply.error else ""
    return _says(run, (*_OUT_OF_TIME, *_OUT_OF_MEMORY)) or tells_of_no_memory(said)


def _is_crash(run: Run) -> bool:
    return isinstance(run.reply, NoReply) and run.reply.status == "crashed" and not _has_no_verdict(run)


def _crash(words: str, program: Program, run: Run) -> Finding | None:
    if not isinstance(run.reply, NoReply) or not _is_crash(run):
        return None
    # Eagerly, an allocation that fails can end in SIGSEGV, where in a graph it says what happened.
    may_lack_memory = run.is_eager and run.reply.reason.endswith("SIGSEGV")
    if may_lack_memory and _has_no_verdict(_run(program, run.setup, is_eager=False)):
        return None
    return _finding(words, program, run, "crashed", run.reply.reason)


def _hang(corruption: Corruption, run: Run) -> Finding | None:
    """With no large number among its inputs, no function to call and nothing to compile, a kernel is soon done."""
    program = corruption.program
    is_light = corruption.change == "value" and not (corruption.may_be_much_work or program.functions)
    compiles = program.needs == "xla" or any(node.op.name.startswith("Xla") for node in program.nodes)
    if not is_light or compiles or not _says(run, [_BUSY]):
        return None
    return _finding(str(corruption), program, run, "timeout", "it was still computing when it was stopped")


def _finding(words: str, program: Program, run: Run, symptom: Symptom, what_happened: str) -> Finding:
    return Finding(run, "invalid", (), symptom, f"{words}: {what_happened}", program)
