"""Tensor arrays and stacks: mutable lists of tensors that live for one run."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.generations import both, call
from opdoc.cases.kit import Array, Builder, case


def _array_of(g: Builder, rows: Array, **attrs: Any) -> tuple[Any, Any]:
    """The handle and flow of an array whose elements are `rows`."""
    handle, flow = g.TensorArrayV3(len(rows), dtype=g.dtype, **attrs)
    return handle, g.TensorArrayScatterV3(handle, list(range(len(rows))), rows, flow)


@case("TensorArrayV3", "TensorArrayReadV3", dtype="float32", sweep="dtype")
def written_and_read_back(g: Builder) -> None:
    x = g.sample(2)
    handle, flow = g.TensorArrayV3(3, dtype=g.dtype)
    g.expect(g.TensorArrayReadV3(handle, 1, g.TensorArrayWriteV3(handle, 1, x, flow), dtype=g.dtype), x)


@case("TensorArrayV3")
def dynamic_size_grows(g: Builder) -> None:
    handle, flow = g.TensorArrayV3(1, dtype="float32", dynamic_size=True)
    g.expect(g.TensorArraySizeV3(handle, g.TensorArrayWriteV3(handle, 4, g.sample(2), flow)), 5)


@case("TensorArrayReadV3", refused="Could not read index 0 twice")
def twice_when_cleared_after_reading(g: Builder) -> None:
    handle, flow = _array_of(g, g.sample(1, 2))
    g.fetch(g.op(handle, 0, flow, dtype="float32"), g.op(handle, g.array(0, "int32"), flow, dtype="float32"))


@case("TensorArrayWriteV3", dtype="float32")
def out_of_order(g: Builder) -> None:
    a, b = g.sample(2), g.sample(2)
    handle, flow = g.TensorArrayV3(2, dtype=g.dtype)
    flow = g.op(handle, 0, b, g.op(handle, 1, a, flow))
    g.expect(g.TensorArrayGatherV3(handle, [0, 1], flow, dtype=g.dtype), [b, a])


@case("TensorArrayWriteV3", refused="array is not resizeable")
def past_the_end(g: Builder) -> None:
    handle, flow = g.TensorArrayV3(2, dtype="float32")
    g.fetch(g.op(handle, 2, g.sample(2), flow))


@case("TensorArrayGatherV3", dtype="float32", sweep="dtype")
def last_and_first(g: Builder) -> None:
    rows = g.sample(3, 2)
    handle, flow = _array_of(g, rows)
    g.expect(g.op(handle, g.array([2, 0], "int32"), flow, dtype=g.dtype), rows[[2, 0]])


@case("TensorArrayScatterV3", dtype="float32")
def rows_to_their_indices(g: Builder) -> None:
    rows = g.sample(3, 2)
    handle, flow = g.TensorArrayV3(3, dtype=g.dtype)
    flow = g.op(handle, g.array([2, 0, 1], "int32"), rows, flow)
    g.expect(g.TensorArrayGatherV3(handle, [0, 1, 2], flow, dtype=g.dtype), rows[[1, 2, 0]])


@case("TensorArraySplitV3", dtype="float32")
def into_equal_parts(g: Builder) -> None:
    x = g.sample(6)
    handle, flow = g.TensorArrayV3(2, dtype=g.dtype)
    g.expect(g.TensorArrayReadV3(handle, 1, g.op(handle, x, [3, 3], flow), dtype=g.dtype), x[3:])


@case("TensorArrayConcatV3", dtype="float32", sweep="dtype")
def joins_the_elements(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(g.op(*_array_of(g, rows), dtype=g.dtype), [rows.ravel(), [2, 2, 2]])


@case("TensorArrayConcatV2", not_run="the ops that made its handle have been removed")
def of_an_old_handle(g: Builder) -> None:
    g.op(g.placeholder("string", [2], "handle"), g.placeholder("float32", [], "flow"), dtype="float32")


@case("TensorArraySizeV3")
def of_a_new_array(g: Builder) -> None:
    g.expect(g.op(*g.TensorArrayV3(3, dtype="float32", element_shape=[2])), 3)


@case("TensorArrayCloseV3")
def after_the_last_read(g: Builder) -> None:
    handle, flow = _array_of(g, g.sample(1, 2))
    g.fetch(g.TensorArrayReadV3(handle, 0, flow, dtype="float32"))
    g.op(handle)


@case("TensorArrayCloseV3", refused="does not exist|already been closed")
def then_used(g: Builder) -> None:
    handle, flow = g.TensorArrayV3(3, dtype="float32")
    g.op(handle)
    g.fetch(g.TensorArrayWriteV3(handle, 0, g.sample(2), flow))


@case("TensorArrayGradV3")
def writes_to_one_index_add_up(g: Builder) -> None:
    a, b = g.sample(2), g.sample(2)
    handle, flow = g.op(*_array_of(g, g.sample(1, 2)), source="gradients")
    flow = g.TensorArrayWriteV3(handle, 0, b, g.TensorArrayWriteV3(handle, 0, a, flow))
    g.expect(g.TensorArrayReadV3(handle, 0, flow, dtype="float32"), a + b)


@case("TensorArrayGradWithShape")
def zeros_with_a_leading_dimension(g: Builder) -> None:
    handle, flow = g.op(*_array_of(g, g.sample(1, 2)), [3], source="gradients")
    g.expect(g.TensorArrayReadV3(handle, 0, flow, dtype="float32"), np.zeros((3, 2)))


def _stack(g: Builder) -> Any:
    return g.StackV2(4, elem_type=g.dtype) if g.op_name.endswith("V2") else g.Stack(elem_type=g.dtype)


@case(*both("StackPush"), dtype="float32")
@case(*both("Stack", "StackPop"), dtype="float32", sweep="elem_type")
def last_in_first_out(g: Builder) -> None:
    stack, items = _stack(g), [g.sample(2), g.sample(2)]
    for item in items:
        g.expect(call(g, "StackPush", stack, item), item)
    for item in reversed(items):
        g.expect(call(g, "StackPop", stack, elem_type=g.dtype), item)


@case("StackPopV2", refused="is empty when calling Pop")
def from_an_empty_stack(g: Builder) -> None:
    g.fetch(g.op(_stack(g), elem_type="float32"))


@case(*both("StackClose"))
def after_a_push(g: Builder) -> None:
    stack = _stack(g)
    g.fetch(call(g, "StackPush", stack, g.sample(2)))
    g.op(stack)


@case(*both("StackClose"), refused="has already been closed")
def then_popped(g: Builder) -> None:
    stack = _stack(g)
    call(g, "StackPush", stack, g.sample(2))
    g.op(stack)
    g.fetch(call(g, "StackPop", stack, elem_type="float32"))


@case("TensorArrayV3")
def an_unwritten_element_is_zeros_of_its_shape(g: Builder) -> None:
    array = g.op(2, dtype=g.type, element_shape=[3])
    g.expect(g.TensorArrayReadV3(array.handle, 1, array.flow, dtype=g.type), [0, 0, 0])


@case("TensorArrayV3")
def the_first_element_decides_the_shape(g: Builder) -> None:
    array = g.op(2, dtype=g.type, identical_element_shapes=True)
    flow = g.TensorArrayWriteV3(array.handle, 0, g.sample(3), array.flow)
    g.expect(g.TensorArrayReadV3(array.handle, 1, flow, dtype=g.type), [0, 0, 0])


@case("TensorArrayGatherV3", "TensorArrayConcatV3", not_on={"xla": "XLA needs an element to have been written"})
def of_no_elements(g: Builder) -> None:
    array = g.TensorArrayV3(0, dtype=g.type)
    if "Gather" in g.op_name:
        found = g.op(array.handle, g.array([], "int32"), array.flow, dtype=g.type, element_shape=[3])
    else:
        found = g.op(array.handle, array.flow, dtype=g.type, element_shape_except0=[3]).value
    g.expect(g.Shape(found), [0, 3])
