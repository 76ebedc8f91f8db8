"""What the bundled releases say about a registry's ops."""

from collections import defaultdict
from typing import NamedTuple

from opdoc.registry import Registry
from opdoc.registry.bundled import release_key
from opdoc.versions import Change, Diff, Kind, release_changes, release_of, release_registry, releases


class Event(NamedTuple):
    release: str
    change: Change


class History:
    """The releases up to the registry's own. Custom ops, and ops of no known version, have none."""

    def __init__(self, registry: Registry) -> None:
        own = None if registry.libraries else release_of(registry.tensorflow)
        self.releases = [release for release in releases() if own and release_key(release) <= release_key(own)]
        self.diffs: dict[str, Diff] = {release: release_changes(release) for release in reversed(self.releases[1:])}
        self._events: dict[str, list[Event]] = defaultdict(list)
        for release, diff in self.diffs.items():
            for change in diff.changes:
                self._events[change.op].append(Event(release, change))

    def events(self, op: str) -> list[Event]:
        """The newest first."""
        return self._events.get(op, [])

    def since(self, op: str, attr: str = "") -> str:
        """Such as "2.16" or "2.12 or earlier"; empty if no release up to the registry's has it."""
        for release, change in self.events(op):
            if change.kind is Kind.OP_ADDED or (change.kind is Kind.ATTR_ADDED and change.member == attr):
                return release
        if not self.releases or op not in (oldest := release_registry(self.releases[0])):
            return ""
        is_there = not attr or any(known.name == attr for known in oldest.op_def(op).attr)
        return f"{self.releases[0]} or earlier" if is_there else ""
