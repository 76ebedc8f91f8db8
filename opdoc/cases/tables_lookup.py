"""Lookup tables."""

from typing import Any

from opdoc.cases._datasets import slices
from opdoc.cases._generations import both, call
from opdoc.cases.kit import Array, Builder, case

_WORDS_TO_NUMBERS = {"key_dtype": "string", "value_dtype": "int64"}


def _entries(g: Builder) -> tuple[Array, Array]:
    return g.array(["ash", "elm"], "string"), g.array([4, 7], "int64")


def _expect_found(g: Builder, table: Any, expected: dict[Any, Any], default: Any = -1) -> None:
    find = g.LookupTableFind if table.dtype.name == "string" else g.LookupTableFindV2
    keys = g.array(list(expected), "string")
    g.expect(find(table, keys, g.constant(default, "int64")), list(expected.values()))


def _filled(g: Builder) -> Any:
    """A mutable table that maps "ash" to 4 and "elm" to 7."""
    table = call(g, "MutableHashTable", **_WORDS_TO_NUMBERS)
    call(g, "LookupTableInsert", table, *_entries(g))
    return table


@case(*both("HashTable", "InitializeTable", "LookupTableFind"))
def missing_key_gives_the_default(g: Builder) -> None:
    table = call(g, "HashTable", **_WORDS_TO_NUMBERS)
    call(g, "InitializeTable", table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1, "ash": 4})


@case("HashTableV2")
def shared_by_name(g: Builder) -> None:
    g.InitializeTableV2(g.op(shared_name="trees", **_WORDS_TO_NUMBERS), *_entries(g))
    _expect_found(g, g.op(shared_name="trees", **_WORDS_TO_NUMBERS), {"elm": 7})


@case("InitializeTableV2", refused="different value for same key")
def one_key_with_two_values(g: Builder) -> None:
    g.op(g.HashTableV2(**_WORDS_TO_NUMBERS), ["ash", "ash"], g.array([4, 7], "int64"))


@case("LookupTableFindV2", refused="Table not initialized")
def before_initialization(g: Builder) -> None:
    g.fetch(g.op(g.HashTableV2(**_WORDS_TO_NUMBERS), ["ash"], g.constant(-1, "int64")))


@case("AnonymousHashTable")
def initialized_and_searched(g: Builder) -> None:
    table = g.op(**_WORDS_TO_NUMBERS)
    g.InitializeTableV2(table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@case("InitializeTableFromDataset")
def of_key_and_value_pairs(g: Builder) -> None:
    table = g.HashTableV2(**_WORDS_TO_NUMBERS)
    g.op(table, slices(g, *_entries(g)))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@case(*both("InitializeTableFromTextFile"))
def lines_to_their_numbers(g: Builder) -> None:
    g.WriteFile("words.txt", "ash\nelm\noak\n")
    table = call(g, "HashTable", **_WORDS_TO_NUMBERS)
    g.op(table, "words.txt", key_index=-2, value_index=-1)
    _expect_found(g, table, {"oak": 2, "ash": 0, "yew": -1})


@case("InitializeTableFromTextFileV2")
def columns_of_the_first_lines(g: Builder) -> None:
    g.WriteFile("words.csv", "4,ash\n7,elm\n9,oak\n")
    table = g.HashTableV2(**_WORDS_TO_NUMBERS)
    g.op(table, "words.csv", key_index=1, value_index=0, vocab_size=2, delimiter=",")
    _expect_found(g, table, {"elm": 7, "oak": -1})


@case(*both("MutableHashTable", "LookupTableInsert"))
def later_value_wins(g: Builder) -> None:
    table = _filled(g)
    call(g, "LookupTableInsert", table, ["ash"], g.constant([5], "int64"))
    _expect_found(g, table, {"ash": 5, "elm": 7, "oak": -1})


def _insert(g: Builder, table: Any, keys: Any, values: Any) -> None:
    (g.LookupTableInsert if table.dtype.name == "string" else g.LookupTableInsertV2)(table, keys, values)


@case("AnonymousMutableHashTable")
def filled_and_searched(g: Builder) -> None:
    table = g.op(**_WORDS_TO_NUMBERS)
    _insert(g, table, *_entries(g))
    _expect_found(g, table, {"elm": 7, "oak": -1})


@case(*both("MutableHashTableOfTensors"), "AnonymousMutableHashTableOfTensors")
def vectors_as_values(g: Builder) -> None:
    table = g.op(value_shape=[2], **_WORDS_TO_NUMBERS)
    _insert(g, table, ["ash", "elm"], g.array([[1, 2], [3, 4]], "int64"))
    _expect_found(g, table, {"elm": [3, 4], "oak": [-1, -2]}, default=[-1, -2])


@case("MutableDenseHashTable", "MutableDenseHashTableV2", "AnonymousMutableDenseHashTable")
def grows_past_its_first_buckets(g: Builder) -> None:
    reserved_keys = ["<empty>", "<deleted>"][: len(g.ops[g.op_name].inputs)]
    table = g.op(*reserved_keys, value_dtype="int64", initial_num_buckets=4)
    _insert(g, table, ["ash", "elm", "fir", "yew"], g.array([4, 7, 1, 3], "int64"))
    _expect_found(g, table, {"elm": 7, "oak": -1, "yew": 3})


@case("MutableDenseHashTableV2", refused="Using the empty_key as a table key is not allowed")
def empty_key_inserted(g: Builder) -> None:
    _insert(g, g.op("ash", "<deleted>", value_dtype="int64", initial_num_buckets=4), *_entries(g))


@case(*both("LookupTableSize"))
def of_two_entries(g: Builder) -> None:
    g.expect(g.op(_filled(g)), 2)


@case("LookupTableRemoveV2")
def ignores_a_missing_key(g: Builder) -> None:
    table = _filled(g)
    g.op(table, ["ash", "oak"])
    _expect_found(g, table, {"ash": -1, "elm": 7})


@case(*both("LookupTableImport"))
def replaces_the_contents(g: Builder) -> None:
    table = _filled(g)
    g.op(table, ["oak"], g.constant([9], "int64"))
    _expect_found(g, table, {"ash": -1, "oak": 9})


@case(*both("LookupTableExport"), varies="run")
def entries_in_any_order(g: Builder) -> None:
    g.check(
        "the keys and values pair up as they were inserted",
        lambda keys, values: sorted(zip(keys, values, strict=True)) == [(b"ash", 4), (b"elm", 7)],
        g.op(_filled(g), Tkeys="string", Tvalues="int64"),
    )
