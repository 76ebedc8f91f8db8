"""Lookup tables, from each kind of key to float32."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Dims, OneOf, Size, Tensor, spec

_ENTRIES = {
    "n": Size(high=5003),
    "width": (),
    "known": lambda n: Tensor("n", low=-n - 2, high=n + 2),
    "stored": Tensor("n width", dtype="float32"),
    "dims": Dims(max_rank=4, size=Size(high=1031)),
    "sought": Tensor("dims", low=-6, high=6),
    "fallback": Tensor("width", dtype="float32"),
}
_BY_KEY: dict[str, Any] = {"accuracy": "copied", "dtypes": ("int32", "int64", "string")}


def _distinct(known: Array, stored: Array) -> tuple[Array, Array]:
    first = np.sort(np.unique(known, return_index=True)[1])
    return known[first], stored[first]


def _found(known: Array, stored: Array, sought: Array, fallback: Array) -> tuple[Array, Array, int]:
    """The values of the keys sought and of every known key, and how many entries there are."""
    keys, values = _distinct(known, stored)
    places = {key: place for place, key in enumerate(keys.tolist())}
    rows = np.concatenate([values, fallback[None]])
    at = np.array([places.get(key, -1) for key in sought.ravel().tolist()], int)
    return rows[at].reshape(sought.shape + fallback.shape), values, len(keys)


def _search(g: Builder, table: Any, keys: Array, sought: Array, fallback: Array) -> list[Any]:
    return [*(g.LookupTableFindV2(table, each, fallback) for each in (sought, keys)), g.LookupTableSizeV2(table)]


def _mutable(g: Builder) -> Any:
    return g.MutableHashTableV2(key_dtype=g.dtype, value_dtype="float32")


def _filled(g: Builder, table: Any, fill: str, known: Array, stored: Array, sought: Array, fallback: Array) -> Any:
    keys, values = _distinct(known, stored)
    g.call(fill, table, keys, values)
    return _search(g, table, keys, sought, fallback)


def _made_and_filled(g: Builder, known: Array, stored: Array, sought: Array, fallback: Array, attrs: Any) -> Any:
    fill = "LookupTableInsertV2" if "Mutable" in g.op_name else "InitializeTableV2"
    unused_keys = ("<empty>", "<deleted>") if g.type.name == "string" else (-123_456, -123_457)
    reserved = [g.constant(key, g.dtype) for key in unused_keys] if "Dense" in g.op_name else []
    return _filled(g, g.op(*reserved, **attrs), fill, known, stored, sought, fallback)


_TABLE = {**_ENTRIES, "value_dtype": "float32"}
_NOT_EMPTY = {"n": Size(1, 5003)}  # A table that cannot change refuses to be empty.
_OF_VECTORS = {"width": lambda k: (k,), "k": Size(1, 19), "value_shape": lambda width: list(width)}
_BUCKETS = {"initial_num_buckets": OneOf(4, 1024), "max_load_factor": OneOf(0.8, 0.1, 0.99), "dims": Dims(1, 1)}
_MADE: dict[str, Any] = {"build": _made_and_filled, "reference": _found, "sweep": ["key_dtype"], **_BY_KEY}

spec("HashTableV2", domain={**_TABLE, **_NOT_EMPTY}, **_MADE)
spec("MutableHashTableV2", domain=_TABLE, **_MADE)
spec("MutableHashTableOfTensorsV2", domain={**_TABLE, **_OF_VECTORS}, **_MADE)
spec(
    "MutableDenseHashTableV2",
    "AnonymousMutableDenseHashTable",
    domain={**_TABLE, **_BUCKETS, **_OF_VECTORS, "width": lambda k: OneOf((), (k,))},
    **_MADE,
)

spec(
    "InitializeTableV2",
    domain={**_ENTRIES, **_NOT_EMPTY},
    build=lambda g, known, stored, sought, fallback: _filled(
        g, g.HashTableV2(key_dtype=g.dtype, value_dtype="float32"), g.op_name, known, stored, sought, fallback
    ),
    reference=_found,
    **_BY_KEY,
)

spec(
    "LookupTableFindV2",
    domain=_ENTRIES,
    build=lambda g, known, stored, sought, fallback: _filled(
        g, _mutable(g), "LookupTableInsertV2", known, stored, sought, fallback
    ),
    reference=_found,
    **_BY_KEY,
)


def _changed(g: Builder, known: Array, stored: Array, sought: Array, fallback: Array, other: Array) -> Any:
    """The op is given the keys `other`, each with the value 1."""
    table, keys = _mutable(g), np.unique(other)
    g.LookupTableInsertV2(table, *_distinct(known, stored))
    g.op(table, keys, *([] if "Remove" in g.op_name else [np.ones(len(keys), np.float32)]))
    return g.LookupTableFindV2(table, sought, fallback), g.LookupTableSizeV2(table)


def _after(op: str, known: Array, stored: Array, sought: Array, fallback: Array, other: Array) -> tuple[Array, int]:
    is_kept = ~np.isin(known, other) & ("Import" not in op)
    added = other[: 0 if "Remove" in op else None]
    keys, values = np.concatenate([known[is_kept], added]), np.concatenate([stored[is_kept], np.ones(len(added))])
    found, _, count = _found(keys, values, sought, fallback)
    return found, count


spec(
    "LookupTableInsertV2",
    "LookupTableRemoveV2",
    "LookupTableImportV2",
    domain={**_ENTRIES, "n": Size(high=1031), "m": Size(high=1031), "other": Tensor("m", low=-6, high=6)},
    build=_changed,
    reference=_after,
    **_BY_KEY,
)


def _exported(g: Builder, known: Array, stored: Array) -> Any:
    table = _mutable(g)
    g.LookupTableInsertV2(table, *_distinct(known, stored))
    return g.op(table, Tkeys=g.dtype, Tvalues="float32")


def _by_key(keys: Array, values: Array) -> tuple[Array, Array]:
    order = np.argsort(keys)
    return keys[order], values[order]


spec(
    "LookupTableExportV2",
    domain={**_ENTRIES, "Tvalues": "float32"},
    build=_exported,
    observe=lambda outputs: _by_key(*outputs),
    reference=lambda known, stored: _by_key(*_distinct(known, stored)),
    claim="the keys and values pair up as they were inserted",
    varies="run",
    **_BY_KEY,
)
