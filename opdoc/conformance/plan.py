"""Which cases a run covers."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opdoc.cases import cases_and_specs_by_op, cases_by_op
from opdoc.cases.derived import without_picks
from opdoc.cases.kit import Case, Spec
from opdoc.conformance.results import CLASSES
from opdoc.errors import OpdocError
from opdoc.model import DType
from opdoc.registry import Registry

_EVERY_DTYPE = {dtype.name for dtype in DType if dtype is not DType.invalid}


@dataclass(frozen=True)
class Selection:
    case_files: Sequence[Path] = ()
    names: Sequence[str] = ()  # Globs for case names. They reach a sweep's cases whatever `dtypes` says.
    dtypes: Sequence[str] = ()  # The dtypes to sweep.
    shard: tuple[int, int] = (1, 1)  # The Ith of N.
    is_thorough: bool = False  # Generated inputs run too, as far as `names` and `dtypes` let them.
    seed: int = 0
    checks_gradients: bool = False

    def names_row(self, name: str) -> bool:
        return not self.names or any(fnmatch.fnmatchcase(name, pattern) for pattern in self.names)


@dataclass(frozen=True)
class Generated:
    """What an op's generated inputs are drawn from, and which of their rows are wanted."""

    specs: Sequence[Spec]
    cases: Sequence[Case]  # Invalid inputs are made by spoiling these.
    selection: Selection
    classes: Sequence[str] = CLASSES

    @property
    def is_whole(self) -> bool:
        has_every_dtype = not self.selection.dtypes or _EVERY_DTYPE.issubset(self.selection.dtypes)
        return has_every_dtype and not self.selection.names and self.classes == CLASSES

    def by_class(self) -> Iterator[tuple[str, "Generated"]]:
        for inputs in CLASSES if self.specs else ["invalid"] if self.cases else []:
            yield inputs, replace(self, classes=[inputs])

    @staticmethod
    def name(inputs: str, spec: Spec | None, dtypes: Sequence[DType]) -> str:
        """Of a row, such as `special-float32`."""
        return "-".join([f"{inputs}_{spec.name}" if spec and spec.name else inputs, *(each.name for each in dtypes)])

    def selects(self, inputs: str, spec: Spec | None = None, dtypes: Sequence[DType] = ()) -> bool:
        if inputs not in self.classes:
            return False
        if self.selection.names:
            names = {self.name(inputs, spec, dtypes), self.name(inputs, spec, ())}  # The shorter is for every dtype.
            return any(fnmatch.filter(names, pattern) for pattern in self.selection.names)
        return not (self.selection.dtypes and dtypes) or dtypes[0].name in self.selection.dtypes


@dataclass(frozen=True)
class OpPlan:
    op: str
    cases: Sequence[Case]  # Those to run.
    every_id: frozenset[str]  # Selected or not, to tell whether a known fault is stale.
    generated: Generated | None = None
    gradients: Generated | None = None


def plan(registry: Registry, selection: Selection) -> list[OpPlan]:
    plans = []
    generates = selection.is_thorough and any(map(_may_name_a_class, selection.names or ["*"]))
    files, draws = selection.case_files, generates or selection.checks_gradients
    cases, specs = cases_and_specs_by_op(registry, files) if draws else (cases_by_op(registry, files), {})
    for op, written in cases.items():
        every = [*written, *(variant for case in written for variant in case.variants(registry[op]))]
        chosen = [case for case in every if _is_selected(case, selection)]
        generated = Generated(specs[op], written, selection) if generates else None
        gradients = Generated(specs[op], written, selection) if selection.checks_gradients else None
        if chosen or generated or gradients or not selection.names:
            plans.append(OpPlan(op, chosen, frozenset(case.id for case in every), generated, gradients))
    if not plans:
        raise no_such_case(selection)
    # By op, so that the shards' results files together have exactly the rows of a whole run.
    index, count = selection.shard
    return plans[index - 1 :: count]


def no_such_case(selection: Selection) -> OpdocError:
    lacks_option = not selection.is_thorough and any(name.startswith(CLASSES) for name in selection.names)
    remedy = "Add --thorough for generated inputs" if lacks_option else "Leave out --case to see them"
    return OpdocError(f"no case of these ops is called {' or '.join(selection.names)}. {remedy}.")


def _may_name_a_class(pattern: str) -> bool:
    start = re.split(r"[-_*?[]", pattern)[0]
    return any(inputs.startswith(start) for inputs in CLASSES)


def _is_selected(case: Case, selection: Selection) -> bool:
    if selection.names:
        return any(fnmatch.fnmatchcase(case.name, without_picks(pattern)) for pattern in selection.names)
    return not case.is_variant or (case.dtype is not None and case.dtype.name in selection.dtypes)
