"""Queues and barriers. No case takes more than is there, since that would block."""

from typing import Any

from opdoc.cases.helpers.generations import both, call
from opdoc.cases.kit import Array, Builder, case

_FLOATS = {"component_types": ["float32"]}


def _holding(g: Builder, items: Array) -> Any:
    queue = call(g, "FIFOQueue", shapes=[items.shape[1:]], **_FLOATS)
    call(g, "QueueEnqueueMany", queue, [items])
    return queue


@case(*both("FIFOQueue", "QueueEnqueue", "QueueDequeue"))
def first_in_first_out(g: Builder) -> None:
    queue, items = call(g, "FIFOQueue", **_FLOATS), [g.sample(2), g.sample(3)]
    for item in items:
        call(g, "QueueEnqueue", queue, [item])
    for item in items:
        g.expect(call(g, "QueueDequeue", queue, **_FLOATS), [item])


@case("QueueEnqueueV2", refused="Shape mismatch in tuple component 0")
def wrong_shape(g: Builder) -> None:
    g.op(g.FIFOQueueV2(shapes=[[2]], **_FLOATS), [g.sample(3)])


@case(*both("QueueEnqueueMany", "QueueDequeueMany"))
def three_rows_in_and_two_out(g: Builder) -> None:
    rows = g.sample(3, 2)
    g.expect(call(g, "QueueDequeueMany", _holding(g, rows), 2, **_FLOATS), [rows[:2]])


@case("QueueDequeueManyV2", refused="is closed and has insufficient elements")
def more_than_a_closed_queue_has(g: Builder) -> None:
    queue = _holding(g, g.sample(2))
    g.QueueCloseV2(queue)
    g.fetch(g.op(queue, 3, **_FLOATS))


@case(*both("QueueDequeueUpTo"))
def what_is_left_in_a_closed_queue(g: Builder) -> None:
    items = g.sample(3)
    queue = _holding(g, items)
    call(g, "QueueClose", queue)
    g.expect(g.op(queue, 5, **_FLOATS), [items])


@case(*both("QueueSize"))
def of_three_elements(g: Builder) -> None:
    g.expect(g.op(_holding(g, g.sample(3))), 3)


@case(*both("QueueClose", "QueueIsClosed"))
def before_and_after_closing(g: Builder) -> None:
    queue = call(g, "FIFOQueue", **_FLOATS)
    g.expect(call(g, "QueueIsClosed", queue), False)
    call(g, "QueueClose", queue)
    g.expect(call(g, "QueueIsClosed", queue), True)


@case(*both("PaddingFIFOQueue"))
def pads_to_the_longest(g: Builder) -> None:
    queue, short, long = g.op(shapes=[[None]], **_FLOATS), g.sample(1), g.sample(3)
    for item in short, long:
        call(g, "QueueEnqueue", queue, [item])
    g.expect(call(g, "QueueDequeueMany", queue, 2, **_FLOATS), [[[*short, 0, 0], long]])


@case(*both("PriorityQueue"))
def lowest_priority_first(g: Builder) -> None:
    queue, items = g.op(shapes=[[]], **_FLOATS), g.sample(3)
    call(g, "QueueEnqueueMany", queue, [g.array([5, 9, 2], "int64"), items])
    taken = call(g, "QueueDequeueMany", queue, 3, component_types=["int64", "float32"])
    g.expect(taken, [[2, 5, 9], items[[2, 0, 1]]])


@case(*both("RandomShuffleQueue"))
def in_a_new_order(g: Builder) -> None:
    queue = g.op(component_types=["int32"], shapes=[[]], seed=7, seed2=2)
    call(g, "QueueEnqueueMany", queue, [g.array(range(10), "int32")])
    taken = call(g, "QueueDequeueMany", queue, 10, component_types=["int32"])
    g.check("every element comes out once, in a new order", lambda x: sorted(x) == [*range(10)] != list(x), taken)


@case(*both("FIFOQueue", "PaddingFIFOQueue", "PriorityQueue", "RandomShuffleQueue"))
def shared_by_name(g: Builder) -> None:
    one, other = (g.op(shapes=[[]], capacity=2, shared_name="queue", **_FLOATS) for _ in range(2))
    priorities = [g.array([5, 9], "int64")] if "Priority" in g.op_name else []
    call(g, "QueueEnqueueMany", one, [*priorities, g.sample(2)])
    g.expect(call(g, "QueueSize", other), 2)


@case(*both("RandomShuffleQueue"))
def closing_frees_the_minimum(g: Builder) -> None:
    queue, item = g.op(min_after_dequeue=3, **_FLOATS), g.sample(2)
    call(g, "QueueEnqueue", queue, [item])
    call(g, "QueueClose", queue)
    g.expect(call(g, "QueueDequeue", queue, **_FLOATS), [item])


@case(*both("QueueClose"))
def cancelling_keeps_what_is_there(g: Builder) -> None:
    items = g.sample(2)
    queue = _holding(g, items)
    g.op(queue, cancel_pending_enqueues=True)
    g.expect(call(g, "QueueDequeueMany", queue, 2, **_FLOATS), [items])


@case("FakeQueue")
def resource_as_a_ref(g: Builder) -> None:
    queue = g.FIFOQueueV2(**_FLOATS)
    g.QueueEnqueueV2(queue, [g.sample(2)])
    g.expect(g.QueueSize(g.FakeQueue(queue)), 1)


def _barrier(g: Builder) -> tuple[Any, Array, Array]:
    """A barrier in which, of three keys, only "elm" has both of its components."""
    barrier = g.Barrier(component_types=[g.dtype, g.dtype], shapes=[[], []])
    first, second = g.sample(3), g.sample(1)
    g.BarrierInsertMany(barrier, ["ash", "elm", "oak"], first, component_index=0)
    g.BarrierInsertMany(barrier, ["elm"], second, component_index=1)
    return barrier, first, second


@case("Barrier", "BarrierTakeMany")
@case("BarrierInsertMany", dtype="float32")
def complete_element_comes_out(g: Builder) -> None:
    barrier, first, second = _barrier(g)
    taken = g.BarrierTakeMany(barrier, 1, component_types=[g.dtype, g.dtype])
    g.expect([taken.keys, taken.values], [["elm"], [first[1:2], second]])
    g.check("the first insertion has the least index", lambda indices: indices.tolist() == [-(2**63)], taken.indices)


@case({"BarrierReadySize": 1, "BarrierIncompleteSize": 2})
def one_of_three_is_complete(g: Builder, size: int) -> None:
    g.expect(g.op(_barrier(g)[0]), size)


@case("BarrierClose")
def cancels_the_incomplete(g: Builder) -> None:
    barrier = _barrier(g)[0]
    g.op(barrier, cancel_pending_enqueues=True)
    g.expect(g.BarrierIncompleteSize(barrier), 0)


@case("BarrierTakeMany")
def small_batch_once_closed(g: Builder) -> None:
    barrier = _barrier(g)[0]
    g.BarrierClose(barrier, cancel_pending_enqueues=True)
    g.expect(g.op(barrier, 3, component_types=[g.dtype, g.dtype], allow_small_batch=True).keys, ["elm"])


@case(*both("FIFOQueue"), refused="Shape mismatch")
def of_one_shape_only(g: Builder) -> None:
    call(g, "QueueEnqueue", g.op(shapes=[[2]], **_FLOATS), [g.sample(3)])
