"""An op's example: its first conformance case, in each language, with what that case gave."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from opdoc.cases import callable_ops, cases_by_op
from opdoc.cases.derived import guess_again, without_picks
from opdoc.cases.kit import Case
from opdoc.cases.kit.arrays import array
from opdoc.conformance.messages import array_text
from opdoc.conformance.results import Example as FaultExample
from opdoc.conformance.results import Result
from opdoc.docs.highlight import highlight
from opdoc.docs.marks import Mark, is_failure
from opdoc.docs.site import Site
from opdoc.languages.base import Language
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.model.program import Program


@dataclass(frozen=True)
class Listing:
    language: Language
    code: Markup  # With a graph.
    eager_code: Markup | None
    mark: Mark  # For this language's text of the example. Its note is the whole caption.


@dataclass(frozen=True)
class Example:
    case: str
    listings: Sequence[Listing]
    outputs: Sequence[tuple[str, str]]  # Each fetched tensor's name and text.
    caveat: str


class Examples:
    def __init__(self, site: Site) -> None:
        self._languages = site.languages
        self._cases = cases_by_op(site.registry, site.case_files)
        self._ops = callable_ops(site.registry)

    def of(self, op: str, results: Sequence[Result]) -> Example | None:
        for case in self._cases[op]:
            if case.is_guess:
                passed = (row for row in results if row.status == "passed" and without_picks(row.case) == case.name)
                found = next((guess_again(case, row.case, row.guess, self._ops) for row in passed), None)
                if found is None:
                    continue  # Inputs that were only guessed may well be wrong.
                case = found
            rows = [row for row in results if row.case == case.name]
            try:
                program = case.build(self._ops).program
            except Exception:  # It was written for another version of the op, or for another op of the same name.
                continue
            return Example(case.name, self._listings(program, rows), _outputs(program, rows), _caveat(case))
        return None

    def of_failure(self, row: Result) -> FaultExample | None:
        """The inputs, right values and source of the written case that `row` is about, if Python alone shows it."""
        device = DEVICES.get(row.device)
        if row.inputs or row.language != "python" or not device or device.uses_tpu_build:
            return None
        written = self._cases[row.op]
        every = (*written, *(variant for case in written for variant in case.variants(self._ops[row.op])))
        case = next((case for case in every if fnmatch.fnmatchcase(case.name, row.case)), None)
        try:
            scenario = case and case.build(self._ops)
        except Exception:  # As in `of`.
            return None
        if not scenario:
            return None
        program = replace(scenario.program, needs="xla") if device.compiles else scenario.program
        inputs = {
            each.name: array_text(array(value.elements, value.dtype).reshape(value.shape))
            for each in program.inputs
            if (value := each.value) is not None
        }
        expected = "; ".join(array_text(reference.value) for reference in scenario.references)
        python = next(target for target in self._languages if target.name == row.language)
        return FaultExample("", row.kind, "", inputs, expected, "", python.example(program))

    def _listings(self, program: Program, rows: Sequence[Result]) -> list[Listing]:
        on_cpu = {row.language: row for row in rows if row.device == BASELINE.name}
        return [_listing(target, program, on_cpu.get(target.name)) for target in self._languages]


def _listing(language: Language, program: Program, row: Result | None) -> Listing:
    eager = language.eager_example(program) if program.can_run_eagerly else ""
    code = highlight(language.example(program), language.lexer)
    mark = _mark(language, row)
    # Python has always run both ways. In results from opdoc 0.1, the other languages ran only graphs.
    if eager and row and mark.state == "passed" and not row.eager and row.language != "python":
        mark = mark._replace(note=f"{mark.note} as a graph; not run eagerly")
    return Listing(language, code, highlight(eager, language.lexer) if eager else None, mark)


def _mark(language: Language, row: Result | None) -> Mark:
    if not language.is_compiled_by_opdoc:
        return Mark("unknown", "Not compiled")
    if row is None or row.status == "skipped":
        return Mark("unknown", "Not run in these results")
    if is_failure(row):
        return Mark("failing", "Fails on the CPU")
    if row.status == "unsupported":
        return Mark("unsupported", "Unsupported on the CPU")
    if row.refusal:
        return Mark("passed", "Refused, as it should be")
    return Mark("passed", "Ran and passed") if row.is_executed else Mark("built", "Built, not run")


def _outputs(program: Program, rows: Sequence[Result]) -> list[tuple[str, str]]:
    texts = next((row.outputs for row in rows if len(row.outputs) == len(program.outputs) > 0), ())
    return [(getattr(output, "arg", ""), text) for output, text in zip(program.outputs, texts, strict=False)]


def _caveat(case: Case) -> str:
    if case.refused:
        return "TensorFlow refuses this call: the example shows the error."
    if case.not_run:
        return f"The graph is built but not run: {case.not_run.rstrip('.')}."
    if case.needs in ("xla", "tpu"):
        return f"This graph can be built anywhere, and runs only {'under XLA' if case.needs == 'xla' else 'on a TPU'}."
    return "The output differs from run to run." if case.varies == "run" else ""
