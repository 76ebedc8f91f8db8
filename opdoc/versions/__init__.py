"""TensorFlow's releases: since when an op exists, what changed, and whether a model means the same elsewhere.

releases()                        ("2.12", ..., "2.22")
since("MatMul", "grad_a")         "2.16"; the oldest release stands for "or earlier", and None for "in none"
release_changes("2.16")           a Diff against the release before
compare(old, new)                 a Diff of any two registries
callers.broken_callers(diff, ...) what each change does to callers in each language
"""

from opdoc.registry.bundled import release_of, release_registry, releases
from opdoc.versions.changes import Change, Diff, Kind, compare
from opdoc.versions.history import release_changes, since, until

__all__ = [
    "Change",
    "Diff",
    "Kind",
    "compare",
    "release_changes",
    "release_of",
    "release_registry",
    "releases",
    "since",
    "until",
]
