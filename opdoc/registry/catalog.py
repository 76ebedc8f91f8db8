"""A set of ops and where they came from."""

import fnmatch
from collections.abc import Iterator, Mapping, Sequence
from copy import copy, deepcopy
from pathlib import Path
from typing import Self

from opdoc.errors import OpdocError
from opdoc.model import Op
from opdoc.registry.opdefs import read_op
from opdoc.registry.own_prose import with_own_prose
from opdoc.registry.protos import Message


class Registry(Mapping[str, Op]):
    """Public ops by name, in name order. An op becomes a model when it is first asked for."""

    def __init__(
        self,
        op_list: Message,
        *,
        tensorflow: str = "",
        graph_version: int | None = None,
        dtypes: tuple[int, ...] = (),
        libraries: Sequence[Path] = (),
        libraries_name: str = "",
        origins: Mapping[str, Path] | None = None,
        is_installed: bool = False,
        prose_from: str = "",
    ) -> None:
        self.op_list = op_list  # All that the source holds: internal ops and those that `select` left out too.
        self.tensorflow = tensorflow  # The version that the ops belong to; empty if a file does not say.
        self.graph_version = graph_version
        self.dtypes = dtypes  # The numbers in that TensorFlow's DataType enum; empty if they are not known.
        self.libraries = tuple(libraries)  # The custom-op libraries that define these ops, if any do.
        self.libraries_name = libraries_name  # The name of the one file or folder that holds them, if there is one.
        self.origins = dict(origins or {})  # For each custom op, the library that defines it.
        self.is_installed = is_installed  # Whether the installed TensorFlow is the source, or runs the libraries.
        self.prose_from = prose_from  # The TensorFlow version whose prose the ops carry; empty if they carry none.
        self.whole = self  # The registry before any `select`, for names that must not depend on the selection.
        self._libraries_with_ops = set(self.origins.values())
        self._op_defs = _public_op_defs(op_list)
        self._ops: dict[str, Op] = {}

    def __getitem__(self, name: str) -> Op:
        op_def = self._op_defs[name]
        if name not in self._ops:
            op = read_op(op_def, self.whole, self.graph_version)
            self._ops[name] = with_own_prose(op, self.whole) if self.prose_from and not self.libraries else op
        return self._ops[name]

    def __contains__(self, name: object) -> bool:
        return name in self._op_defs

    def __iter__(self) -> Iterator[str]:
        return iter(self._op_defs)

    def __len__(self) -> int:
        return len(self._op_defs)

    @property
    def prose_credit(self) -> str:
        """Plain text that credits TensorFlow's prose; empty if the ops carry none of it."""
        credit = f"Op descriptions are from TensorFlow {self.prose_from}, copyright The TensorFlow Authors, Apache-2.0."
        return f"{credit} Where it has none, a model wrote the summary for opdoc." if self.prose_from else ""

    def op_def(self, name: str) -> Message:
        return self._op_defs[name]

    def is_custom(self, name: str) -> bool:
        """Whether the op is one of the libraries'. An example of a custom op calls standard ops too."""
        return bool(self.libraries) and name in self.whole

    def libraries_for(self, name: str) -> list[Path]:
        """What must be loaded to run an op: the library that defines it, and those that hold only kernels."""
        own = self.origins.get(name)
        return [path for path in self.libraries if path == own or path not in self._libraries_with_ops]

    def find(self, spelling: str) -> Op:
        """The op that a person means by `MatMul`, `mat_mul` or `matmul`."""
        names = self._names_spelled_like(spelling)
        if len(names) > 1:
            raise OpdocError(f"{spelling!r} could be {' or '.join(names)}. Give the exact name.")
        if not names:
            raise OpdocError(f"no op is called {spelling!r}. {self._suggestion(spelling)}")
        return self[names[0]]

    def matching(self, pattern: str) -> list[str]:
        """The names that a glob matches; in any casing, if none matches as typed."""
        return (
            [name for name in self if fnmatch.fnmatchcase(name, pattern)]
            or self._names_spelled_like(pattern)
            or [name for name in self if fnmatch.fnmatchcase(_normalized(name), _normalized(pattern))]
        )

    def select(self, only: Sequence[str] = (), exclude: Sequence[str] = ()) -> Self:
        """The ops that match a glob in `only` (all, if there is none) and no glob in `exclude`."""
        for pattern in only:
            if not self.matching(pattern):
                raise OpdocError(f"no op matches {pattern!r}. {self._suggestion(pattern)}")
        selection = self.narrowed(only, exclude)
        if not selection:
            raise OpdocError("--exclude leaves no op. Exclude fewer.")
        return selection

    def narrowed(self, only: Sequence[str], exclude: Sequence[str]) -> Self:
        """Like `select`, but what is left may be nothing."""
        kept = {name for pattern in only for name in self.matching(pattern)} if only else set(self)
        kept.difference_update(*map(self.matching, exclude))
        selection = copy(self)
        selection._op_defs = {name: op_def for name, op_def in self._op_defs.items() if name in kept}
        return selection

    def editable_copy(self) -> "Registry":
        """A copy of the whole registry, whose `op_def`s may be edited until an op is asked for."""
        duplicate = copy(self.whole)
        duplicate.op_list = deepcopy(self.op_list)
        duplicate.whole, duplicate._op_defs, duplicate._ops = duplicate, _public_op_defs(duplicate.op_list), {}
        return duplicate

    def _names_spelled_like(self, spelling: str) -> list[str]:
        wanted = _normalized(spelling)
        return [spelling] if spelling in self else [name for name in self if _normalized(name) == wanted]

    def _suggestion(self, spelling: str) -> str:
        import difflib

        by_normalized = {_normalized(name): name for name in self}
        near = [
            by_normalized[match]
            for match in difflib.get_close_matches(_normalized(spelling), by_normalized, n=4, cutoff=0.7)
        ]
        return f"Did you mean {', '.join(near)}?" if near else "`opdoc list` shows the names."


def _public_op_defs(op_list: Message) -> dict[str, Message]:
    return dict(sorted({op.name: op for op in op_list.op if not op.name.startswith("_")}.items()))


def _normalized(name: str) -> str:
    return name.replace("_", "").replace(">", "").lower()
