"""The bundled releases, seen as a timeline."""

from functools import cache

from opdoc.model import Op
from opdoc.registry import Registry
from opdoc.registry.bundled import release_registry, releases
from opdoc.versions.changes import Diff, compare


def since(op: str, attr: str | None = None) -> str | None:
    """The release from which `op`, or its `attr`, has existed without a gap; None if no bundled release has it."""
    return _first_releases().get((op, attr))


def until(op: str) -> str | None:
    """The last release that has `op`; None if the newest still has it, or none ever did."""
    last = next((release for release in reversed(releases()) if op in release_registry(release)), None)
    return None if last == releases()[-1] else last


def newest_with(op: str, attr: str) -> Op | None:
    """`op` as the newest release in which it has `attr` defines it."""
    versions = (release_registry(release).get(op) for release in reversed(releases()))
    return next((found for found in versions if found and attr in found.attrs_by_name), None)


@cache
def release_changes(release: str) -> Diff:
    """What `release` changed. The oldest has nothing to be compared with, and so no changes."""
    new = release_registry(release)
    return compare(release_registry(releases()[max(releases().index(release) - 1, 0)]), new)


@cache
def _first_releases() -> dict[tuple[str, str | None], str]:
    first: dict[tuple[str, str | None], str] = {}
    before: Registry | None = None
    for release in releases():
        registry = release_registry(release)
        for name in registry:
            op_def = registry.op_def(name)
            previous = before.op_def(name) if before and name in before else None
            if previous is None or previous != op_def:
                known = set() if previous is None else {None, *(attr.name for attr in previous.attr)}
                for attr in {None, *(attr.name for attr in op_def.attr)} - known:
                    first[name, attr] = release
        before = registry
    return first
