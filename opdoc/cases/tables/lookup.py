"""Lookup tables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import slices
from opdoc.cases.helpers.generations import both, call
from opdoc.cases.kit import Array, Builder, case


def _table_case(*ops: str, sweep: str = "value_dtype", **options: Any) -> Callable[..., Callable[..., None]]:
    """Keys are words. Values are int64 unless a sweep says otherwise."""
    return case(*ops, dtype="int64", sweep=sweep, **options)


def _types(g: Builder) -> dict[str, Any]:
    return {"key_dtype": "string", "value_dtype": g.dtype}


def _values(g: Builder, numbers: Any) -> Array:
    """Numbers in the table's dtype. As booleans, the negative ones are false."""
    numbers = np.array(numbers)
    return g.array({"string": numbers.astype(str), "bool": numbers > 0}.get(g.type.name, numbers))


def _entries(g: Builder) -> tuple[Array, Array]:
    return g.array(["ash", "elm"], "string"), _values(g, [4, 7])


def _expect_found(g: Builder, table: Any, expected: dict[Any, Any], default: Any = -1) -> None:
    find = g.LookupTableFind if table.dtype.name == "string" else g.LookupTableFindV2
    keys = g.array(list(expected), "string")
    g.expect(find(table, keys, g.constant(_values(g, default))), _values(g, list(expected.values())))


def _filled(g: Builder) -> Any:
    """A mutable table that maps "ash" to 4 and "elm" to 7."""
    table = call(g, "MutableHashTable", **_types(g))
    call(g, "LookupTableInsert", table, *_entries(g))
    return table


@_table_case(*both("HashTable"))
@_table_case(*both("InitializeTable"), sweep="Tval")
@_table_case(*both("LookupTableFind"), sweep="Tout")
def missing_key_gives_the_default(g: Builder) -> None:
    table = call(g, "HashTable", **_types(g))
    call(g, "InitializeTable", table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1, "ash": 4})


@_table_case(*both("HashTable"), sweep="")
def shared_by_name(g: Builder) -> None:
    call(g, "InitializeTable", g.op(shared_name="trees", **_types(g)), *_entries(g))
    _expect_found(g, g.op(shared_name="trees", **_types(g)), {"elm": 7})


@_table_case("InitializeTableV2", refused="different value for same key")
def one_key_with_two_values(g: Builder) -> None:
    g.op(g.HashTableV2(**_types(g)), ["ash", "ash"], g.array([4, 7], "int64"))


@_table_case("LookupTableFindV2", refused="Table not initialized")
def before_initialization(g: Builder) -> None:
    g.fetch(g.op(g.HashTableV2(**_types(g)), ["ash"], g.constant(-1, "int64")))


@_table_case("AnonymousHashTable")
def initialized_and_searched(g: Builder) -> None:
    table = g.op(**_types(g))
    g.InitializeTableV2(table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@_table_case("InitializeTableFromDataset")
def of_key_and_value_pairs(g: Builder) -> None:
    table = g.HashTableV2(**_types(g))
    g.op(table, slices(g, *_entries(g)))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@_table_case(*both("InitializeTableFromTextFile"))
def lines_to_their_numbers(g: Builder) -> None:
    g.WriteFile("words.txt", "ash\nelm\noak\n")
    table = call(g, "HashTable", **_types(g))
    g.op(table, "words.txt", key_index=-2, value_index=-1)
    _expect_found(g, table, {"oak": 2, "ash": 0, "yew": -1})


@_table_case(*both("InitializeTableFromTextFile"), sweep="")
def numbered_from_an_offset(g: Builder) -> None:
    g.WriteFile("words.txt", "ash\nelm\n")
    table = call(g, "HashTable", **_types(g))
    g.op(table, "words.txt", key_index=-2, value_index=-1, offset=10)
    _expect_found(g, table, {"elm": 11, "ash": 10})


@_table_case(*both("InitializeTableFromTextFile"))
def columns_of_the_first_lines(g: Builder) -> None:
    g.WriteFile("words.csv", "4,ash\n7,elm\n9,oak\n")
    table = call(g, "HashTable", **_types(g))
    g.op(table, "words.csv", key_index=1, value_index=0, vocab_size=2, delimiter=",")
    _expect_found(g, table, {"elm": 7, "oak": -1})


@_table_case(*both("MutableHashTable"))
@_table_case(*both("LookupTableInsert"), sweep="Tout")
def later_value_wins(g: Builder) -> None:
    table = _filled(g)
    call(g, "LookupTableInsert", table, ["ash"], g.constant(_values(g, [-5])))
    _expect_found(g, table, {"ash": -5, "elm": 7, "oak": -1})


def _insert(g: Builder, table: Any, keys: Any, values: Any) -> None:
    (g.LookupTableInsert if table.dtype.name == "string" else g.LookupTableInsertV2)(table, keys, values)


@_table_case("AnonymousMutableHashTable")
def filled_and_searched(g: Builder) -> None:
    table = g.op(**_types(g))
    _insert(g, table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@_table_case(*both("MutableHashTableOfTensors"), "AnonymousMutableHashTableOfTensors")
def vectors_as_values(g: Builder) -> None:
    table = g.op(value_shape=[2], **_types(g))
    _insert(g, table, ["ash", "elm"], _values(g, [[1, 2], [3, 4]]))
    _expect_found(g, table, {"elm": [3, 4], "oak": [-1, -2]}, default=[-1, -2])


@_table_case(*both("MutableHashTable", "MutableHashTableOfTensors"), sweep="")
def changed_through_another_handle(g: Builder) -> None:
    shape = {"value_shape": [1]} if "OfTensors" in g.op_name else {}
    one, other = (g.op(shared_name="trees", **shape, **_types(g)) for _ in range(2))
    _insert(g, one, ["ash"], _values(g, [[4]] if shape else [4]))
    g.expect(call(g, "LookupTableSize", other), 1)


@_table_case("MutableDenseHashTable", sweep="")
@_table_case("MutableDenseHashTableV2", "AnonymousMutableDenseHashTable")
def grows_past_its_first_buckets(g: Builder) -> None:
    reserved_keys = ["<empty>", "<deleted>"][: len(g.ops[g.op_name].inputs)]
    table = g.op(*reserved_keys, value_dtype=g.dtype, initial_num_buckets=4)
    _insert(g, table, ["ash", "elm", "fir", "yew"], _values(g, [4, 7, 1, 3]))
    _expect_found(g, table, {"elm": 7, "oak": -1, "yew": 3})


@case("MutableDenseHashTable", not_run="its kernel always fails")
def with_an_empty_key(g: Builder) -> None:
    g.op("<empty>", value_dtype="int64")


@_table_case("MutableDenseHashTableV2", refused="Using the empty_key as a table key is not allowed")
def empty_key_inserted(g: Builder) -> None:
    _insert(g, g.op("ash", "<deleted>", value_dtype="int64", initial_num_buckets=4), *_entries(g))


@_table_case(*both("LookupTableSize"))
def of_two_entries(g: Builder) -> None:
    g.expect(g.op(_filled(g)), 2)


@_table_case("LookupTableRemoveV2")
def ignores_a_missing_key(g: Builder) -> None:
    table = _filled(g)
    g.op(table, ["ash", "oak"])
    _expect_found(g, table, {"ash": -1, "elm": 7})


@_table_case(*both("LookupTableImport"), sweep="Tout")
def replaces_the_contents(g: Builder) -> None:
    table = _filled(g)
    g.op(table, ["oak"], g.constant(_values(g, [9])))
    _expect_found(g, table, {"ash": -1, "oak": 9})


@_table_case(*both("LookupTableExport"), varies="run")
def entries_in_any_order(g: Builder) -> None:
    g.check(
        "the keys and values pair up as they were inserted",
        lambda keys, values: sorted(zip(keys, values, strict=True)) == [(b"ash", 4), (b"elm", 7)],
        g.op(_filled(g), Tkeys="string", Tvalues="int64"),
    )
