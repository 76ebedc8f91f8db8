"""The results file. Format 1 is stored by users, so fields may be added but never changed or dropped."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_text
from opdoc.output import write_file

FORMAT = 1
MAX_RESULTS_BYTES = 256 * MEGABYTE
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#).*", re.MULTILINE)  # No JSON string spans lines, so none is touched.

FINDINGS = ("failed", "crashed", "timeout")
STATUSES = ("passed", *FINDINGS, "known-fault", "unsupported", "skipped")
EVIDENCE = ("built", "shape", "agreement", "property", "reference")  # From the weakest to the strongest.
CLASSES = ("special", "extremes", "shapes", "large", "attrs", "invalid")  # Of generated inputs.
KINDS = ("wrong value", "lost precision", "devices disagree", "invalid input accepted", "crash", "comes and goes")


@dataclass(frozen=True)
class Example:
    """One small input on which an op goes wrong."""

    why: str  # The known fault's; empty if it is not listed.
    kind: str
    complaint: str
    inputs: Mapping[str, str]  # Inputs and attrs, by name.
    expected: str  # Both are empty for a crash or an error.
    actual: str
    script: str  # Plain TensorFlow; empty if the inputs are too large to print.


@dataclass(frozen=True)
class Result:
    op: str
    case: str  # Empty if the row is about the op as a whole.
    device: str
    language: str
    status: str
    evidence: str = ""  # Set only on a pass.
    reason: str = ""  # On a pass that was only built, why it was not run.
    dtypes: Mapping[str, str] = field(default_factory=dict)  # The op's type attrs in this case.
    outputs: Sequence[str] = ()  # What Python got on the CPU (or, if the op has no kernel there, under XLA).
    refusal: bool = False  # The case checks that wrong inputs are refused, so it proves no dtype.
    inputs: str = ""  # One of CLASSES, if the row stands for generated inputs rather than a written case.
    samples: int = 0  # How many sets of those were judged.
    kind: str = ""  # One of KINDS, for a known fault or a finding on generated inputs.
    faults: Sequence[str] = ()  # The `why` of each known fault that showed.
    eager: bool = False  # A written case ran eagerly as well as in a graph.
    guess: str = ""  # The inputs in words, if they were guessed from the op's schema.
    on_guess: str = ""  # One of FINDINGS, if that befell a guess. The row is skipped: its inputs may be wrong.
    examples: Sequence[Example] = ()  # For each fault that generated inputs showed.
    gradient: int = 0  # If the row is about a derivative rather than the op's values, its order.

    @property
    def is_executed(self) -> bool:
        return self.status == "passed" and self.evidence != "built"

    @property
    def is_finding(self) -> bool:
        return self.status in FINDINGS


@dataclass(frozen=True)
class Results:
    tensorflow: str
    rows: Sequence[Result]
    tpu_tensorflow: str = ""  # The version of the TPU build, if one was used.
    interrupted: bool = False
    seed: int = 0  # Of the generated inputs.


_ALWAYS_WRITTEN = ("tensorflow", "op", "case", "device", "language", "status", "evidence", "reason")
_JSON_TYPES = {"dtypes": dict, "outputs": list, "faults": list, "refusal": bool, "eager": bool}
_JSON_TYPES |= {"samples": int, "gradient": int}


def write_results(results: Results, path: Path) -> None:
    head = json.dumps({"format": FORMAT} | _present(vars(results), skip="rows"))
    rows = ",\n".join(json.dumps(_present(vars(row)), default=vars) for row in results.rows)
    write_file(path, f'{head[:-1]}, "results": [\n{rows}\n]}}\n'.encode(), is_results_file)


def is_results_file(data: bytes) -> bool:
    """Also after a formatter has laid it out, or someone has added comments."""
    opening = _COMMENT_LINE.sub("", data[:MEGABYTE].decode(errors="replace"))
    return bool(re.match(r'(?s)\s*\{\s*"format"\s*:.{1,400}?"results"\s*:\s*\[', opening))


def _present(values: Mapping[str, Any], skip: str = "") -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != skip and (value or key in _ALWAYS_WRITTEN)}


def read_results(path: Path) -> Results:
    remedy = "Give a file written by `opdoc conform --json`."
    try:
        stored = json.loads(_COMMENT_LINE.sub("", read_text(path, "a results file", MAX_RESULTS_BYTES)))
    except json.JSONDecodeError as error:
        raise OpdocError(f"{path}:{error.lineno}: not JSON, or cut short: {error.msg}. {remedy}") from None
    except (RecursionError, ValueError):
        raise OpdocError(f"{path}: nested too deeply, or with too long a number. {remedy}") from None
    if not isinstance(stored, dict) or "format" not in stored or not isinstance(stored.get("results"), list):
        raise OpdocError(f'{path}: not a results file: it lacks "format" or "results". {remedy}')
    if not isinstance(stored["format"], int):
        raise OpdocError(f'{path}: not a results file: "format" is not a whole number. {remedy}')
    if stored["format"] != FORMAT:
        raise OpdocError(f"{path}: has format {stored['format']!r}, and this opdoc reads {FORMAT}. Upgrade opdoc.")
    rows = []
    for number, row in enumerate(stored["results"], 1):
        try:
            rows.append(_read_row(row))
        except ValueError as error:
            raise OpdocError(f"{path}: result {number} {error}. {remedy}") from None
    versions = (str(stored.get(key, "")) for key in ("tensorflow", "tpu_tensorflow"))
    if not isinstance(seed := stored.get("seed", 0), int):
        raise OpdocError(f'{path}: not a results file: "seed" is not a whole number. {remedy}')
    return Results(next(versions), rows, next(versions), bool(stored.get("interrupted")), seed)


def _read_row(row: Any) -> Result:
    if not isinstance(row, dict):
        raise ValueError("is not an object")
    known: dict[str, Any] = {}
    for member in _FIELDS:
        if member.name == "examples":
            known["examples"] = _read_examples(row.get("examples") or [])
        elif row.get(member.name) is not None:
            value = row[member.name]
            known[member.name] = tuple(value) if isinstance(value, list) else value
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
            if not isinstance(value, _JSON_TYPES.get(member.name, str)) or not all(isinstance(p, str) for p in parts):
                raise ValueError(f"has a value of the wrong type for {member.name!r}")
        elif member.default is MISSING and member.default_factory is MISSING:
            raise ValueError(f"lacks {member.name!r}")
    result = Result(**known)
    if result.status not in STATUSES:
        raise ValueError(f"has the unknown status {result.status!r}")
    if result.status == "passed" and result.evidence not in EVIDENCE:
        raise ValueError(f"passed with the unknown evidence {result.evidence!r}")
    return result


def _read_examples(stored: Any) -> tuple[Example, ...]:
    try:
        examples = tuple(Example(**{member.name: each[member.name] for member in fields(Example)}) for each in stored)
        texts = [text for each in examples for text in (*(vars(each) | {"inputs": ""}).values(), *each.inputs.values())]
    except (TypeError, KeyError, AttributeError):
        texts = [None]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("has a value of the wrong type for 'examples'")
    return examples


_FIELDS = fields(Result)
