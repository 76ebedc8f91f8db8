"""Where TensorFlow's original Java API put each op."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CORE = "core"


@dataclass(frozen=True)
class Place:
    """Where an op's class is. Six reductions have two, such as `Sum` and `ReduceSum`."""

    op: str
    package: str  # Under `op`.
    name: str
    had_method: bool = False  # Whether the original `Ops` had one for it.


@cache
def original_places() -> Mapping[str, tuple[Place, ...]]:
    """By op. A class that is named as the op comes first."""
    places: dict[str, list[Place]] = {}
    for package, lists in tomllib.loads(Path(__file__).with_name("original_names.toml").read_text("utf-8")).items():
        for kind, entries in lists.items():
            for op, _, name in (entry.partition(":") for entry in entries.split()):
                places.setdefault(op, []).append(Place(op, package, name or op, kind == "with_method"))
    return {op: tuple(sorted(found, key=lambda place: place.name != place.op)) for op, found in places.items()}


@cache
def original_classes(*, in_core: bool) -> frozenset[str]:
    """The names of the classes in `op.core`, or of all the others."""
    places = (place for found in original_places().values() for place in found)
    return frozenset(place.name for place in places if (place.package == CORE) == in_core)
