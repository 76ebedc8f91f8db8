"""Other values held in a variant: maps, optionals, composite tensors and compressed elements."""

from typing import Any

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, Builder, case


def _map_of(g: Builder, entries: dict[int, Array]) -> Any:
    handle = g.EmptyTensorMap()
    for key, value in entries.items():
        handle = g.TensorMapInsert(handle, key, value)
    return handle


@case("EmptyTensorMap")
def has_no_entries(g: Builder) -> None:
    g.expect(g.TensorMapSize(g.EmptyTensorMap()), 0)


@case("TensorMapInsert", "TensorMapLookup", dtype="float32", sweep="value_dtype")
def value_by_its_key(g: Builder) -> None:
    entries = {7: g.sample(2), 3: g.sample(3)}
    g.expect(g.TensorMapLookup(_map_of(g, entries), 7, value_dtype=g.dtype), entries[7])


@case("TensorMapLookup", refused="Trying to lookup non-existent key")
def missing_key(g: Builder) -> None:
    g.fetch(g.op(g.EmptyTensorMap(), 7, value_dtype="float32"))


@case("TensorMapSize")
def of_two_entries(g: Builder) -> None:
    g.expect(g.op(_map_of(g, {7: g.sample(2), 3: g.sample(2)})), 2)


@case("TensorMapHasKey")
def present_and_absent(g: Builder) -> None:
    handle = _map_of(g, {7: g.sample(2)})
    g.expect([g.op(handle, 7), g.op(handle, 3)], [True, False])


@case("TensorMapErase")
def one_of_two_keys(g: Builder) -> None:
    rest = g.op(_map_of(g, {7: g.sample(2), 3: g.sample(2)}), 7, value_dtype="float32")
    g.expect(g.TensorMapStackKeys(rest, key_dtype="int32"), [3])


@case("TensorMapStackKeys", varies="run")
def in_any_order(g: Builder) -> None:
    keys = g.op(_map_of(g, {7: g.sample(2), 3: g.sample(2)}), key_dtype="int32")
    g.check("the keys are 3 and 7", lambda found: sorted(found) == [3, 7], keys)


_PAIR: dict[str, Any] = {"output_types": ["float32", "string"], "output_shapes": [[2], []]}


@case("OptionalFromValue", "OptionalGetValue")
def two_components_there_and_back(g: Builder) -> None:
    pair = [g.sample(2), g.sample(dtype="string")]
    g.expect(g.OptionalGetValue(g.OptionalFromValue(pair), **_PAIR), pair)


@case("OptionalGetValue", refused="does not have a value")
def of_none(g: Builder) -> None:
    g.fetch(g.op(g.OptionalNone(), **_PAIR))


@case("OptionalHasValue", "OptionalNone")
def none_against_a_value(g: Builder) -> None:
    g.expect(g.OptionalHasValue(g.OptionalNone()), False)
    g.expect(g.OptionalHasValue(g.OptionalFromValue([g.sample(2)])), True)


@case("CompressElement", "UncompressElement")
def compressed_and_restored(g: Builder) -> None:
    pair = [g.sample(2), g.sample(dtype="string")]
    g.expect(g.UncompressElement(g.CompressElement(pair), **_PAIR), pair)


@case("CompositeTensorVariantFromComponents", "CompositeTensorVariantToComponents")
def ragged_components_there_and_back(g: Builder) -> None:
    ragged = "type_spec_proto { type_spec_class: RAGGED_TENSOR_SPEC }"
    metadata = serialized("tensorflow.CompositeTensorVariantMetadata", ragged)
    parts = [g.sample(3), g.array([0, 1, 3], "int64")]
    encoded = g.CompositeTensorVariantFromComponents(parts, metadata=metadata)
    g.expect(g.CompositeTensorVariantToComponents(encoded, metadata=metadata, Tcomponents=["float32", "int64"]), parts)
