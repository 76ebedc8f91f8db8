"""Where ops go wrong: what the results found, and the known faults that come with opdoc."""

import fnmatch
import hashlib
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opdoc.conformance.fault_examples import shipped_examples
from opdoc.conformance.faults import Fault, KnownFaults
from opdoc.conformance.results import CLASSES, KINDS, Example, Result
from opdoc.docs.data_types import DTYPE_ORDER, data_attr
from opdoc.docs.marks import is_failure
from opdoc.model import Op
from opdoc.model.devices import DEVICES
from opdoc.registry import Registry
from opdoc.registry.bundled import release_of

_MOST_GUESSED = 12  # A pattern that fits more ops than this does not say which of them have the fault.
_PADDING = re.compile(r"(?<=\[) +|(?<=, ) +| +(?=[,\]])")


@dataclass(frozen=True)
class OpFault:
    """One cause, in one op."""

    op: str
    anchor: str  # The same for every op that the cause shows in.
    why: str
    kind: str
    is_listed: bool
    dtypes: Mapping[str, Sequence[str]]  # For each device that it shows on; empty where they are not known.
    classes: Sequence[str]
    language: str  # Empty for Python, where the fault is TensorFlow's own.
    example: Example
    device: str  # The example's.
    rerun: str  # A command, where there is no script.


@dataclass(frozen=True)
class Cause:
    first: OpFault  # The one with the best example.
    ops: Sequence[OpFault]

    @property
    def devices(self) -> list[str]:
        return [name for name in DEVICES if any(name in fault.dtypes for fault in self.ops)]

    @property
    def dtypes(self) -> list[str]:
        return _in_dtype_order(dtype for fault in self.ops for own in fault.dtypes.values() for dtype in own)


class Listed(NamedTuple):
    """The known faults that come with opdoc."""

    version: str  # Of the TensorFlow that has them.
    rows: Sequence[Result] = ()
    unplaced: Sequence[OpFault] = ()  # Those of many ops, with no example to say which. `op` is their patterns.


def listed_faults(registry: Registry) -> Listed:
    """There are none for a registry of another release."""
    faults = KnownFaults(registry.tensorflow).all
    version = faults[0].tensorflow
    if registry.libraries or not registry.tensorflow or release_of(registry.tensorflow) != release_of(version):
        return Listed(version)
    rows = [row for row in shipped_examples() if row.op in registry.whole]
    seen = defaultdict(set)
    for row in rows:
        for why in row.faults:
            seen[why].add(row.op)
    rows += [row for fault in faults for row in _unseen(fault, seen[fault.why], registry.whole)]
    placed = {why for row in rows for why in row.faults}
    wide = (fault for fault in faults if fault.why not in placed)
    return Listed(
        version, rows, [_unplaced(one) for one in wide if any(map(registry.matching, one.ops or one.gradient_of))]
    )


def _unplaced(fault: Fault) -> OpFault:
    ops = "Many ops" if "*" in fault.ops else ", ".join(fault.ops) or f"Gradients of {', '.join(fault.gradient_of)}"
    dtypes = dict.fromkeys(fault.device, fault.dtypes)
    example = Example(fault.why, fault.kind, "", {}, "", "", "")
    return OpFault(ops, _anchor(fault.why), fault.why, fault.kind, True, dtypes, (), "", example, fault.device[0], "")


def _anchor(why: str, language: str = "") -> str:
    return "fault-" + hashlib.sha256(f"{why} {language}".encode(errors="replace")).hexdigest()[:8]


def _unseen(fault: Fault, seen: set[str], names: Registry) -> Iterator[Result]:
    """Rows for the written cases of an entry, and for the ops that it names and that have no example."""
    places = [(*pattern.split("/", 1), "") for pattern in fault.case]
    for pattern in fault.ops:
        matches = [pattern] if pattern in names else [] if seen else fnmatch.filter(names, pattern)
        for op in matches if len(matches) <= _MOST_GUESSED else ():
            places += [(op, f"{inputs}*", inputs) for inputs in fault.inputs or ["generated"] if op not in seen]
    for op, case, inputs in places:
        attr = data_attr(names[op]) if op in names and fault.dtypes else None
        for device in fault.device:
            for dtypes in [{attr.name: dtype} for dtype in fault.dtypes] if attr else [{}]:
                yield Result(
                    op, case, device, "python", "known-fault", dtypes=dtypes, inputs=inputs, kind=fault.kind,
                    faults=[fault.why], reason=" or ".join(fault.message),
                )  # fmt: skip


def faults_of(op: Op, rows: Iterable[Result], from_case: Callable[[Result], Example | None]) -> list[OpFault]:
    """Findings first, then the gravest. `from_case` makes an example of a written case that fails."""
    by_cause: dict[tuple[bool, str, str], list[tuple[Result, Example | None]]] = defaultdict(list)
    for row in filter(is_failure, rows):
        language = "" if row.language == "python" else row.language
        examples = {example.why: example for example in reversed(row.examples)}
        for why in row.faults or [row.reason] * (not row.is_finding):
            by_cause[True, why, language].append((row, examples.get(why)))
        if row.is_finding:
            by_cause[False, row.status, language].append((row, examples.get("")))
    faults = [_fault(op, *cause, found, from_case) for cause, found in by_cause.items()]
    return sorted(faults, key=_gravity)


def causes(faults: Iterable[OpFault]) -> list[Cause]:
    """A known fault once, with all its ops. A finding has no known cause, so it stands alone."""
    grouped = defaultdict(list)
    for fault in faults:
        grouped[fault.anchor, "" if fault.is_listed else fault.op].append(fault)
    found = [Cause(min(own, key=lambda fault: _weakness(fault.example)), own) for own in grouped.values()]
    return sorted(found, key=lambda cause: (_gravity(cause.first), cause.ops[0].op))


def _fault(
    op: Op,
    is_listed: bool,
    why: str,
    language: str,
    found: Sequence[tuple[Result, Example | None]],
    from_case: Callable[[Result], Example | None],
) -> OpFault:
    rows = [row for row, _ in found]
    row, example = min(found, key=lambda pair: _weakness(pair[1]))
    if example is None:
        row = next((row for row in rows if not row.inputs), row)
        said = (
            row.reason.removeprefix(f"{why} (").removesuffix(")") if row.reason.startswith(f"{why} (") else row.reason
        )
        example = from_case(row) or Example(why, row.kind, "", {}, "", "", "")
        example = replace(example, complaint="" if is_listed and said.startswith(why) else said)
    attr = data_attr(op)
    dtypes = defaultdict(list)
    for each in rows:
        dtypes[each.device].append(each.dtypes.get(attr.name if attr else "", ""))
    rerun = ["opdoc", "conform", op.name, "--device", row.device, *["--lang", language] * bool(language)]
    rerun += ["--thorough"] if row.inputs else ["--case", row.case] if row.case else []
    return OpFault(
        op.name,
        _anchor(why, language),
        why if is_listed else _FINDINGS[why],
        example.kind or row.kind or ("" if is_listed else {"failed": "", "timeout": "crash"}.get(why, "crash")),
        is_listed,
        {device: _in_dtype_order(own) for device, own in sorted(dtypes.items())},
        [name for name in CLASSES if any(each.inputs == name for each in rows)],
        language,
        _tidied(example),
        row.device,
        "" if example.script else shlex.join(rerun),
    )


_FINDINGS = {
    "failed": "A check failed, for no cause that is listed.",
    "crashed": "The process died, for no cause that is listed.",
    "timeout": "The op did not finish in time, for no cause that is listed.",
}


def _tidied(example: Example) -> Example:
    """Each value on one line: NumPy spreads even a few numbers over many, and pads them into columns."""

    def tidy(text: str) -> str:
        line = re.sub(r"\s*\n\s*", " ", text).removesuffix(", shape []")
        return line if "'" in line else _PADDING.sub("", line)

    inputs = {name: tidy(value) for name, value in example.inputs.items()}
    return replace(example, inputs=inputs, expected=tidy(example.expected), actual=tidy(example.actual))


def _weakness(example: Example | None) -> tuple[bool, bool, bool, int]:
    """A short example with values and a script is the best."""
    if example is None:
        return True, True, True, 0
    return not example.actual, not example.script, not example.inputs, len(example.script)


def _gravity(fault: OpFault) -> tuple[bool, int]:
    return fault.is_listed, KINDS.index(fault.kind) if fault.kind in KINDS else len(KINDS)


def _in_dtype_order(names: Iterable[str]) -> list[str]:
    found = set(names)
    return [dtype.name for dtype in DTYPE_ORDER if dtype.name in found]
