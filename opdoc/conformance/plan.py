"""Which cases a run covers."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opdoc.cases import cases_by_op
from opdoc.cases.derived import without_picks
from opdoc.cases.kit import Case
from opdoc.errors import OpdocError
from opdoc.registry import Registry


@dataclass(frozen=True)
class Selection:
    case_files: Sequence[Path] = ()
    names: Sequence[str] = ()  # Globs for case names. They reach a sweep's cases whatever `dtypes` says.
    dtypes: Sequence[str] = ()  # The dtypes to sweep.
    shard: tuple[int, int] = (1, 1)  # The Ith of N.


@dataclass(frozen=True)
class OpPlan:
    op: str
    cases: Sequence[Case]  # Those to run.
    every_id: frozenset[str]  # Selected or not, to tell whether a known fault is stale.


def plan(registry: Registry, selection: Selection) -> list[OpPlan]:
    plans = []
    for op, written in cases_by_op(registry, selection.case_files).items():
        every = [*written, *(variant for case in written for variant in case.variants(registry[op]))]
        chosen = [case for case in every if _is_selected(case, selection)]
        if chosen or not selection.names:
            plans.append(OpPlan(op, chosen, frozenset(case.id for case in every)))
    if not plans:
        raise OpdocError(
            f"no case of these ops is called {' or '.join(selection.names)}. Leave out --case to see them."
        )
    # By op, so that the shards' results files together have exactly the rows of a whole run.
    index, count = selection.shard
    return plans[index - 1 :: count]


def _is_selected(case: Case, selection: Selection) -> bool:
    if selection.names:
        return any(fnmatch.fnmatchcase(case.name, without_picks(pattern)) for pattern in selection.names)
    return not case.is_variant or (case.dtype is not None and case.dtype.name in selection.dtypes)
