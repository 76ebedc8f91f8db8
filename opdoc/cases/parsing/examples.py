"""Example and SequenceExample messages."""

import base64
import json
from typing import Any

from opdoc.cases.kit import Array, Builder, array, case
from opdoc.cases.parsing._messages import example, feature, sequence_example


def _example(**features: list[Any]) -> bytes:
    return example({name: feature(values) for name, values in features.items()})


def _sequence_example() -> bytes:
    steps = {"tags": [feature([b"a", b"b"]), feature([b"c"])], "rings": [feature([3]), feature([5])]}
    return sequence_example({"age": feature([40])}, steps)


def _batch() -> Array:
    return array([_example(age=[40], tags=[b"a", b"b"]), _example(tags=[b"c"])], "string")


_NONE = array([], "string")
_NO_DEFAULT = array([], "int64")
# The feature "tags" as a sparse tensor: a row for each example of the batch, or for each step of the sequence.
_TAG_INDICES, _TAGS, _TAG_SHAPE = [[0, 0], [0, 1], [1, 0]], ["a", "b", "c"], [2, 2]


@case("ParseExample")
def sparse_and_dense_with_a_default(g: Builder) -> None:
    outputs = g.op(_batch(), _NONE, ["tags"], ["age"], [g.array(-1, "int64")], ["string"], dense_shapes=[[]])
    g.expect(outputs, ([_TAG_INDICES], [_TAGS], [_TAG_SHAPE], [[40, -1]]))


def _parse_v2(g: Builder, default: Array, ragged_type: str) -> Any:
    types = {"sparse_types": [], "ragged_value_types": [ragged_type], "ragged_split_types": ["int64"]}
    return g.ParseExampleV2(_batch(), _NONE, _NONE, ["age"], ["tags"], [default], 0, dense_shapes=[[]], **types)


@case("ParseExampleV2")
def dense_and_ragged(g: Builder) -> None:
    g.expect(_parse_v2(g, g.array(-1, "int64"), "string"), ([], [], [], [[40, -1]], [_TAGS], [[0, 2, 3]]))


@case("ParseExampleV2", refused="age.*is required but could not be found")
def missing_without_a_default(g: Builder) -> None:
    g.fetch(_parse_v2(g, _NO_DEFAULT, "string"))


@case("ParseExampleV2", refused="Data types don't match")
def feature_of_another_type(g: Builder) -> None:
    g.fetch(_parse_v2(g, g.array(-1, "int64"), "float32"))


@case("ParseSingleExample")
def one_dense_key(g: Builder) -> None:
    message = g.array(_example(size=[1.5, 20.0]), "string")
    outputs = g.op(message, [g.array([])], 0, sparse_keys=[], dense_keys=["size"], sparse_types=[], dense_shapes=[[2]])
    g.expect(outputs, ([], [], [], [[1.5, 20]]))


@case("ParseSingleExample")
def one_sparse_key(g: Builder) -> None:
    message = g.array(_example(rings=[3, 300]), "string")
    outputs = g.op(message, [], 1, sparse_keys=["rings"], dense_keys=[], sparse_types=["int64"], dense_shapes=[])
    g.expect(outputs, ([[[0], [1]]], [[3, 300]], [[2]], []))


_DENSE_AGE_AND_RINGS = {
    "context_dense_defaults": [_NO_DEFAULT],
    "context_dense_keys": ["age"],
    "context_dense_shapes": [[]],
    "feature_list_dense_keys": ["rings"],
    "feature_list_dense_shapes": [[]],
    "feature_list_dense_types": ["int64"],
}
_SPARSE_TAGS = {
    "context_sparse_keys": [],
    "feature_list_sparse_keys": ["tags"],
    "feature_list_sparse_types": ["string"],
}


@case("ParseSingleSequenceExample")
def context_and_two_lists(g: Builder) -> None:
    outputs = g.op(g.array(_sequence_example(), "string"), _NONE, debug_name="", **_DENSE_AGE_AND_RINGS, **_SPARSE_TAGS)
    g.expect(outputs, ([], [], [], [40], [_TAG_INDICES], [_TAGS], [_TAG_SHAPE], [[3, 5]]))


@case("ParseSequenceExample")
def batch_of_one(g: Builder) -> None:
    outputs = g.op(
        g.array([_sequence_example()], "string"),
        _NONE,
        feature_list_dense_missing_assumed_empty=[],
        Ncontext_dense=1,
        Nfeature_list_sparse=1,
        Nfeature_list_dense=1,
        **_DENSE_AGE_AND_RINGS,
        **_SPARSE_TAGS,
    )
    tags = [[[0, *index] for index in _TAG_INDICES]], [_TAGS], [[1, *_TAG_SHAPE]]
    g.expect(outputs, ([], [], [], [[40]], *tags, [[[3, 5]]], [[2]]))


@case("ParseSequenceExampleV2")
def dense_and_ragged_lists(g: Builder) -> None:
    outputs = g.op(
        g.array([_sequence_example()], "string"),
        _NONE,
        context_sparse_keys=_NONE,
        context_ragged_keys=_NONE,
        feature_list_sparse_keys=_NONE,
        feature_list_ragged_keys=["tags"],
        feature_list_dense_missing_assumed_empty=[False],
        Nfeature_list_dense=1,
        feature_list_ragged_value_types=["string"],
        feature_list_ragged_split_types=["int64"],
        **_DENSE_AGE_AND_RINGS,
    )
    g.expect(outputs[3], [[40]])
    g.expect(outputs[-5:], ([[[3, 5]]], [[2]], [_TAGS], [[0, 2]], [[0, 2, 3]]))


@case("DecodeJSONExample")
def to_the_binary_form(g: Builder) -> None:
    tags = {"bytesList": {"value": [base64.b64encode(b"oak").decode()]}}
    text = json.dumps({"features": {"feature": {"tags": tags}}})
    g.expect(g.DecodeJSONExample(g.array([text], "string")), [_example(tags=[b"oak"])])
