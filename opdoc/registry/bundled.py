"""The snapshots of TensorFlow releases that ship with opdoc."""

import re
from functools import cache

from opdoc.errors import OpdocError
from opdoc.registry.catalog import Registry
from opdoc.registry.op_lists import read_registry
from opdoc.registry.protos import DATA

RELEASES = DATA / "releases"
SUFFIX = ".binpb.gz"

_VERSION = re.compile(r"v?(\d{1,4}\.\d{1,4})(\.\d+(-?rc\d+|\.post\d+)?)?")


@cache
def releases() -> tuple[str, ...]:
    """Such as ("2.12", "2.13"), oldest first."""
    return tuple(sorted((path.name.removesuffix(SUFFIX) for path in RELEASES.glob(f"*{SUFFIX}")), key=release_key))


def release_key(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


def release_of(version: str) -> str | None:
    """The minor release that "2.15", "2.15.1" or "v2.15.0rc1" belongs to; None if `version` is not a version."""
    match = _VERSION.fullmatch(version)
    return match[1] if match else None


@cache
def release_registry(release: str) -> Registry:
    if release not in releases():
        raise OpdocError(
            f"opdoc has no snapshot of TensorFlow {release}. Choose from {releases()[0]} to {releases()[-1]},"
            " or give a file that `opdoc snapshot` wrote there."
        )
    return read_registry(RELEASES / f"{release}{SUFFIX}", is_trusted=True)
