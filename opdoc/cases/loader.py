"""Finding the shipped cases and specs, and reading users' files of them."""

import importlib
import pkgutil
import runpy
import traceback
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from opdoc.cases.derived import derived_cases
from opdoc.cases.kit import Builder, Case, Spec
from opdoc.cases.kit.declare import declared
from opdoc.cases.kit.operands import CaseError, UnknownName
from opdoc.cases.kit.specs import declared_specs
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_bytes
from opdoc.model import Op
from opdoc.registry import Registry, installed_registry

T = TypeVar("T", bound=Case | Spec)

_FOLDER = Path(__file__).parent


def shipped_fault_lists() -> list[Path]:
    return sorted(_FOLDER.glob("*/known_faults.toml"))


def cases_by_op(registry: Registry, extra: Sequence[Path] = ()) -> dict[str, list[Case]]:
    """The cases of each op, without sweeps. An op's first case is its example. `extra` are users' files or folders."""
    return _with_shipped_cases(registry, [case for path in extra for case in _load(path, callable_ops(registry))[0]])


def cases_and_specs_by_op(
    registry: Registry, extra: Sequence[Path] = ()
) -> tuple[dict[str, list[Case]], dict[str, list[Spec]]]:
    def clash(spec: Spec) -> str:
        return f"two specs of {spec.op} have the same name. Give one of them another `name`."

    loaded = [_load(path, callable_ops(registry)) for path in extra]
    cases = _with_shipped_cases(registry, [case for own, _ in loaded for case in own])
    return cases, _by_op(registry, [spec for _, own in loaded for spec in own], _shipped_specs(), clash)


def specs_by_op(registry: Registry) -> dict[str, list[Spec]]:
    return cases_and_specs_by_op(registry)[1]


def _with_shipped_cases(registry: Registry, own: Sequence[Case]) -> dict[str, list[Case]]:
    found = _by_op(
        registry, own, _shipped(), lambda case: f"two cases are called {case.id} (one is in {case.module}). Rename one."
    )
    cases = {op: sorted(written, key=_least_typical) for op, written in found.items()}
    if registry.libraries:
        cases = {op: written or derived_cases(registry[op], registry) for op, written in cases.items()}
    return cases


def _by_op(registry: Registry, own: Sequence[T], shipped: Sequence[T], clash: Callable[[T], str]) -> dict[str, list[T]]:
    """A user's case or spec replaces ours of the same id, so that one we add later cannot break their run."""
    found: dict[str, dict[str, T]] = {name: {} for name in registry}
    own_ids = {each.id for each in own}
    for each in (*own, *(each for each in shipped if each.id not in own_ids)):
        if each.op in found and found[each.op].setdefault(each.name, each) is not each:
            raise OpdocError(clash(each))
    return {op: list(named.values()) for op, named in found.items()}


def callable_ops(registry: Registry) -> Mapping[str, Op]:
    """What `Case.build` takes: every op, whichever are selected, and the standard ones beside a library's."""
    return ChainMap(registry.whole, installed_registry()) if registry.libraries else registry.whole  # type: ignore[arg-type]


def _least_typical(case: Case) -> tuple[bool, bool]:
    return bool(case.refused), bool(case.not_run)


@cache
def _shipped() -> list[Case]:
    _import_modules(specs=False)
    shipped = [(module, case) for module, case in declared if module.startswith(f"{__package__}.")]
    return [case for _, case in sorted(shipped, key=lambda entry: entry[0])]


@cache
def _shipped_specs() -> list[Spec]:
    _import_modules(specs=True)
    return [spec for spec in declared_specs if not spec.is_users]


def _import_modules(specs: bool) -> None:
    """Only a thorough run pays for importing the specs."""
    for module in pkgutil.walk_packages([str(_FOLDER)], f"{__package__}."):
        if module.name.endswith("_specs") == specs:
            importlib.import_module(module.name)


def _load(path: Path, ops: Mapping[str, Op]) -> tuple[list[Case], list[Spec]]:
    start, first_spec = len(declared), len(declared_specs)
    for file in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
        if file == path:
            read_bytes(file, "a Python file of cases", 16 * MEGABYTE)
        try:
            runpy.run_path(str(file), run_name=file.stem)
        except (Exception, SystemExit) as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
            line, cause = (error.lineno, error.msg) if isinstance(error, SyntaxError) else (lines[-1], repr(error))
            raise OpdocError(f"{file}:{line or 1}: {cause}. Correct the file of cases.") from None
    cases = [case for _, case in declared[start:]]
    specs = [spec for spec in declared_specs[first_spec:] if spec.is_users]
    if not cases and not specs:
        raise OpdocError(f"{path}: no case is declared here. Use `case` or `spec` from opdoc.cases.kit.")
    for op, label in [*((case.op, case.id) for case in cases), *((spec.op, f"the spec {spec.op}") for spec in specs)]:
        if op not in ops:
            raise OpdocError(f"{path}: {label} is for an unknown op. Check its name, or pass its --library.")
    return [replace(case, write=partial(_strictly, case.write)) for case in cases], specs


def _strictly(write: Callable[[Builder], None], g: Builder) -> None:
    """Shipped cases span releases and skip what one lacks. Skipping a user's misspelling would pass their run."""
    try:
        write(g)
    except UnknownName as error:
        raise CaseError(f"{error}. Check the spelling").with_traceback(error.__traceback__) from None
