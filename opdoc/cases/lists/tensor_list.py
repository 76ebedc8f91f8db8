"""Tensor lists: immutable lists of tensors, held in a variant."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case

_ANY_ELEMENT: dict[str, Any] = {"dtype": "float32", "sweep": "element_dtype"}


def _list_of(g: Builder, rows: Array) -> Any:
    return g.TensorListFromTensor(rows, list(rows.shape[1:]))


def _stacked(g: Builder, handle: Any) -> Any:
    return g.TensorListStack(handle, [2], element_dtype=g.dtype)


def _zeros(g: Builder) -> Array:
    return g.array(["", ""] if g.type.name == "string" else [0, 0])


@case("TensorListFromTensor", "TensorListStack", **_ANY_ELEMENT)
def rows_there_and_back(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(_stacked(g, _list_of(g, rows)), rows)


@case("TensorListStack", refused="Operation expected a list with 2 elements but got a list with 3")
def wrong_number_of_elements(g: Builder) -> None:
    g.fetch(g.op(_list_of(g, g.sample(3, 2)), [2], element_dtype="float32", num_elements=2))


@case("EmptyTensorList", "TensorListPushBack", **_ANY_ELEMENT)
def two_elements_pushed(g: Builder) -> None:
    a, b = g.sample(2), g.sample(2)
    empty = g.EmptyTensorList([2], 2, element_dtype=g.dtype)
    g.expect(_stacked(g, g.TensorListPushBack(g.TensorListPushBack(empty, a), b)), [a, b])


@case("TensorListPushBack", refused="Tried to push item into a full list")
def past_the_maximum_size(g: Builder) -> None:
    g.fetch(g.TensorListLength(g.op(g.EmptyTensorList([2], 0, element_dtype="float32"), g.sample(2))))


@case("TensorListPopBack", **_ANY_ELEMENT)
def last_of_three(g: Builder) -> None:
    rows = g.sample(3, 2)
    rest, last = g.op(_list_of(g, rows), [2], element_dtype=g.dtype)
    g.expect(last, rows[2])
    g.expect(g.op(rest, [2], element_dtype=g.dtype).tensor, rows[1])


@case("TensorListPopBack", refused="Trying to pop from an empty list")
def from_an_empty_list(g: Builder) -> None:
    g.fetch(g.op(g.EmptyTensorList([2], -1, element_dtype="float32"), [2], element_dtype="float32").tensor)


@case("TensorListLength")
def of_three_rows(g: Builder) -> None:
    g.expect(g.op(_list_of(g, g.sample(3, 2))), 3)


@case("TensorListElementShape", dtype="int32", sweep="shape_type")
def of_a_list_of_matrices(g: Builder) -> None:
    g.expect(g.op(_list_of(g, g.sample(1, 2, 3, dtype="float32")), shape_type=g.dtype), [2, 3])


@case("TensorListReserve", **_ANY_ELEMENT)
def unset_elements_read_as_zeros(g: Builder) -> None:
    item = g.sample(2)
    reserved = g.op([2], 3, element_dtype=g.dtype)
    g.expect(_stacked(g, g.TensorListSetItem(reserved, 1, item)), [_zeros(g), item, _zeros(g)])


@case("TensorListGetItem", **_ANY_ELEMENT)
def second_of_three(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(g.op(_list_of(g, rows), g.array(1, "int32"), [2], element_dtype=g.dtype), rows[1])


@case("TensorListGetItem", refused="Trying to access element 3 in a list with 3 elements")
def past_the_end(g: Builder) -> None:
    g.fetch(g.op(_list_of(g, g.sample(3, 2)), 3, [2], element_dtype="float32"))


@case("TensorListSetItem", **_ANY_ELEMENT)
def replaces_the_second(g: Builder) -> None:
    rows, item = g.sample(3, 2), g.sample(2)
    g.expect(_stacked(g, g.op(_list_of(g, rows), g.array(1, "int32"), item)), [rows[0], item, rows[2]])


@case("TensorListSetItem")
def grows_the_list(g: Builder) -> None:
    rows, item = g.sample(1, 2), g.sample(2)
    grown = g.op(_list_of(g, rows), 2, item, resize_if_index_out_of_bounds=True)
    g.expect(_stacked(g, grown), [rows[0], [0, 0], item])


@case("TensorListGather", **_ANY_ELEMENT)
def last_and_first(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(g.op(_list_of(g, rows), g.array([2, 0], "int32"), [2], element_dtype=g.dtype), rows[[2, 0]])


@case("TensorListResize")
def drops_the_tail(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(_stacked(g, g.op(_list_of(g, rows), 2)), rows[:2])


@case("TensorListScatter", **_ANY_ELEMENT)
def rows_to_their_indices(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(_stacked(g, g.op(rows, [2, 0, 1], [2])), rows[[1, 2, 0]])


@case("TensorListScatterV2", **_ANY_ELEMENT)
def into_a_longer_list(g: Builder) -> None:
    rows = g.sample(2, 2)
    g.expect(_stacked(g, g.op(rows, [2, 0], [2], 4)), [rows[1], _zeros(g), rows[0], _zeros(g)])


@case("TensorListScatterIntoExistingList", **_ANY_ELEMENT)
def replaces_two_of_three(g: Builder) -> None:
    rows, new = g.sample(3, 2), g.sample(2, 2)
    g.expect(_stacked(g, g.op(_list_of(g, rows), new, [2, 0])), [new[1], rows[1], new[0]])


@case("TensorListSplit", **_ANY_ELEMENT)
def into_equal_parts(g: Builder) -> None:
    x = g.sample(6)
    g.expect(_stacked(g, g.op(x, [2], [2, 2, 2])), x.reshape(3, 2))


@case("TensorListConcat", **_ANY_ELEMENT)
def elements_of_different_lengths(g: Builder) -> None:
    x = g.sample(5)
    g.expect(g.op(g.TensorListSplit(x, [-1], [2, 3]), element_dtype=g.dtype), [x, [2, 3]])


@case("TensorListConcatV2", **_ANY_ELEMENT)
def joins_the_elements(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(g.op(_list_of(g, rows), [2], [], element_dtype=g.dtype), [rows.ravel(), [2, 2, 2]])


@case("TensorListConcatLists", **_ANY_ELEMENT)
def one_after_the_other(g: Builder) -> None:
    a, b = g.sample(2, 2), g.sample(1, 2)
    g.expect(_stacked(g, g.op(_list_of(g, a), _list_of(g, b), element_dtype=g.dtype)), np.concatenate([a, b]))


@case("TensorListPushBackBatch", **_ANY_ELEMENT)
def one_row_to_each_list(g: Builder) -> None:
    a, b, rows = g.sample(1, 2), g.sample(1, 2), g.sample(2, 2)
    first, second = g.Unpack(g.op(g.Pack([_list_of(g, a), _list_of(g, b)]), rows), num=2)
    g.expect(_stacked(g, first), [a[0], rows[0]])
    g.expect(_stacked(g, second), [b[0], rows[1]])
