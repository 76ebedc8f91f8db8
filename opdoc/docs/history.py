"""What the bundled releases say about a registry's ops."""

import inspect
import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opdoc.cache import cached, fingerprint
from opdoc.registry import Registry
from opdoc.registry.bundled import RELEASES, release_key
from opdoc.versions import Change, Kind, release_changes, release_of, releases
from opdoc.versions.history import first_releases


class Event(NamedTuple):
    release: str
    change: Change


class History:
    """The releases up to the registry's own. Custom ops, and ops of no known version, have none."""

    def __init__(self, registry: Registry) -> None:
        own = None if registry.libraries else release_of(registry.tensorflow)
        self.releases = [release for release in releases() if own and release_key(release) <= release_key(own)]
        self.changes: dict[str, list[Change]] = {}  # The newest release first.
        self._first_releases = first_releases(self.releases[-1]) if self.releases else {}
        self._events: dict[str, list[Event]] = defaultdict(list)
        if self.releases:
            # Cached because all the releases, once loaded, would be a third of every process's memory.
            sources = (Path(__file__), Path(inspect.getfile(Change)), *sorted(RELEASES.iterdir()))
            stored = json.loads(cached(f"history-{fingerprint(*sources)}", _changes_as_json))
            for release in reversed(self.releases[1:]):
                self.changes[release] = [replace(Change(**one), kind=Kind(one["kind"])) for one in stored[release]]
                for change in self.changes[release]:
                    self._events[change.op].append(Event(release, change))

    def events(self, op: str) -> list[Event]:
        """The newest first."""
        return self._events.get(op, [])

    def since(self, op: str, attr: str = "") -> str:
        """Such as "2.16" or "2.12 or earlier"; empty if no release up to the registry's has it."""
        release = self._first_releases.get(op, {}).get(attr, "")
        return f"{release} or earlier" if release and release == self.releases[0] else release


def _changes_as_json() -> bytes:
    return json.dumps(
        {release: list(map(vars, release_changes(release).changes)) for release in releases()[1:]}
    ).encode()
