"""The bundled releases, seen as a timeline."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from opdoc.cache import cached, fingerprint
from opdoc.model import Op
from opdoc.registry.bundled import RELEASES, release_key, release_registry, releases
from opdoc.versions.changes import Diff, compare


def since(op: str, attr: str | None = None) -> str | None:
    """The release from which `op`, or its `attr`, has existed without a gap; None if no bundled release has it."""
    return first_releases(releases()[-1]).get(op, {}).get(attr or "")


@cache
def first_releases(newest: str) -> Mapping[str, Mapping[str, str]]:
    """`since` for every op and attr, as seen from the release `newest`: by op, then by attr, with "" for the op."""
    # Cached on disk because all the releases, once loaded, would be a third of the site builder's memory.
    key = f"first-releases-{newest}-{fingerprint(Path(__file__), *sorted(RELEASES.iterdir()))}"
    found: dict[str, dict[str, str]] = json.loads(
        cached(key, lambda: json.dumps(_find_first_releases(newest)).encode())
    )
    return found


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


def _find_first_releases(newest: str) -> dict[str, dict[str, str]]:
    first: dict[str, dict[str, str]] = {}
    before: dict[str, list[str]] = {}
    for release in (one for one in releases() if release_key(one) <= release_key(newest)):
        registry = release_registry(release)
        members = {name: ["", *(attr.name for attr in registry.op_def(name).attr)] for name in registry}
        for name, own in members.items():
            first.setdefault(name, {}).update({one: release for one in own if one not in before.get(name, ())})
        before = members
    return first
