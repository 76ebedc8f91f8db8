"""Iterators over datasets."""

from typing import Any

from opdoc.cases.helpers.datasets import NUMBERS, numbers
from opdoc.cases.kit import Builder, case

_NAMED = {"shared_name": "iterator", "container": ""}
_CPU = "/job:localhost/replica:0/task:0/device:CPU:0"


def _started(g: Builder, iterator: Any = None) -> Any:
    """An iterator that is about to give 5, 6 and 7."""
    iterator = iterator or g.IteratorV2(**_NAMED, **NUMBERS)
    g.MakeIterator(numbers(g, 8, start=5), iterator)
    return iterator


def _expect_next(g: Builder, iterator: Any, *values: int, op: str = "IteratorGetNext") -> None:
    for value in values:
        g.expect(g.call(op, iterator, **NUMBERS), [value])


@case("IteratorV2", "MakeIterator", "IteratorGetNext")
def first_two_elements(g: Builder) -> None:
    _expect_next(g, _started(g), 5, 6)


@case({"Iterator": _NAMED, "AnonymousIterator": {}, "AnonymousIteratorV3": {}})
def gives_elements_in_order(g: Builder, attrs: dict[str, str]) -> None:
    _expect_next(g, _started(g, g.op(**attrs, **NUMBERS)), 5, 6)


@case("MakeIterator")
def again_starts_over(g: Builder) -> None:
    iterator = _started(g)
    _expect_next(g, iterator, 5)
    _expect_next(g, _started(g, iterator), 5)


@case("IteratorGetNext", refused="End of sequence")
def past_the_end(g: Builder) -> None:
    iterator = g.IteratorV2(**_NAMED, **NUMBERS)
    g.MakeIterator(numbers(g, 0), iterator)
    g.fetch(g.op(iterator, **NUMBERS))


@case("IteratorGetNext", refused="iterator has not been initialized")
def before_it_is_made(g: Builder) -> None:
    g.fetch(g.op(g.IteratorV2(**_NAMED, **NUMBERS), **NUMBERS))


@case("IteratorGetNextSync")
def on_the_calling_thread(g: Builder) -> None:
    _expect_next(g, _started(g), 5, 6, op=g.op_name)


@case("IteratorGetNextAsOptional")
def a_value_and_then_none(g: Builder) -> None:
    iterator = g.IteratorV2(**_NAMED, **NUMBERS)
    g.MakeIterator(numbers(g, 6, start=5), iterator)
    g.expect(g.OptionalGetValue(g.op(iterator, **NUMBERS), **NUMBERS), [5])
    g.expect(g.OptionalHasValue(g.op(iterator, **NUMBERS)), False)


@case("AnonymousIteratorV2", "DeleteIterator")
def used_and_deleted(g: Builder) -> None:
    handle, deleter = g.AnonymousIteratorV2(**NUMBERS)
    _expect_next(g, _started(g, handle), 5)
    g.DeleteIterator(handle, deleter)


@case("OneShotIterator", needs="graph")
def starts_by_itself(g: Builder) -> None:
    factory = g.function("make_dataset", lambda f: numbers(f, 8, start=5))
    _expect_next(g, g.op(dataset_factory=factory, **NUMBERS), 5, 6)


@case("IteratorToStringHandle", "IteratorFromStringHandle", "IteratorFromStringHandleV2")
def string_names_the_same_iterator(g: Builder) -> None:
    iterator = _started(g)
    _expect_next(g, iterator, 5)
    from_string = g.op_name if "From" in g.op_name else "IteratorFromStringHandleV2"
    _expect_next(g, g.call(from_string, g.IteratorToStringHandle(iterator), **NUMBERS), 6)


@case("SerializeIterator", "DeserializeIterator")
def goes_back_to_a_saved_position(g: Builder) -> None:
    iterator = _started(g)
    _expect_next(g, iterator, 5)
    saved = g.SerializeIterator(iterator)
    _expect_next(g, iterator, 6)
    g.DeserializeIterator(iterator, saved)
    _expect_next(g, iterator, 6)


@case("IteratorGetDevice", "ExperimentalIteratorGetDevice")
def on_the_cpu(g: Builder) -> None:
    g.expect(g.op(g.IteratorV2(**_NAMED, **NUMBERS)), _CPU)


@case("IteratorGetModelProto", varies="run")
def after_one_element(g: Builder) -> None:
    iterator = _started(g)
    g.IteratorGetNext(iterator, **NUMBERS)
    g.check("the model has a node for the range", lambda model: b"Range" in model.item(), g.op(iterator))


def _expect_shards(g: Builder, iterator: Any) -> None:
    incarnation = g.MultiDeviceIteratorInit(numbers(g, 8, start=5), iterator, 3)
    for shard, value in enumerate([5, 6]):
        g.expect(g.MultiDeviceIteratorGetNextFromShard(iterator, shard, incarnation, **NUMBERS), [value])


_TWO_SHARDS: dict[str, Any] = {"devices": ["/cpu:0", "/cpu:0"], **NUMBERS}


@case("MultiDeviceIterator", "MultiDeviceIteratorInit", "MultiDeviceIteratorGetNextFromShard")
def deals_elements_to_two_shards(g: Builder) -> None:
    _expect_shards(g, g.MultiDeviceIterator(**_NAMED, **_TWO_SHARDS))


@case("AnonymousMultiDeviceIteratorV3")
def deals_elements_in_turn(g: Builder) -> None:
    _expect_shards(g, g.op(**_TWO_SHARDS))


@case("AnonymousMultiDeviceIterator", "DeleteMultiDeviceIterator")
def sharded_and_deleted(g: Builder) -> None:
    handle, deleter = g.AnonymousMultiDeviceIterator(**_TWO_SHARDS)
    _expect_shards(g, handle)
    g.DeleteMultiDeviceIterator(handle, [], deleter)


@case("MultiDeviceIteratorToStringHandle", "MultiDeviceIteratorFromStringHandle")
def string_names_a_sharded_iterator(g: Builder) -> None:
    name = g.MultiDeviceIteratorToStringHandle(g.MultiDeviceIterator(**_NAMED, **_TWO_SHARDS))
    _expect_shards(g, g.MultiDeviceIteratorFromStringHandle(name, **NUMBERS))
