"""The messages that the cases and specs parse."""

from collections.abc import Mapping, Sequence
from typing import Any

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, array
from opdoc.model import DType

_LISTS = {"string": "bytes_list", "float32": "float_list", "int64": "int64_list"}


def feature(values: Sequence[Any], kind: str = "") -> dict[str, Any]:
    """`kind` is the name of a dtype, which an empty list needs."""
    kind = kind or {bytes: "string", float: "float32", int: "int64"}[type(values[0])]
    return {_LISTS[kind]: {"value": values}}


def example(features: Mapping[str, Any]) -> bytes:
    return serialized("tensorflow.Example", features={"feature": features})


def sequence_example(context: Mapping[str, Any], steps: Mapping[str, Sequence[Any]]) -> bytes:
    lists = {name: {"feature": features} for name, features in steps.items()}
    return serialized("tensorflow.SequenceExample", context={"feature": context}, feature_lists={"feature_list": lists})


def tensor_proto(x: Array, dtype: DType, content: Mapping[str, Any] | None = None) -> bytes:
    if content is None:
        content = {"string_val": list(x.flat)} if x.dtype == object else {"tensor_content": array(x, dtype).tobytes()}
    shape = {"dim": [{"size": size} for size in x.shape]}
    return serialized("tensorflow.TensorProto", dtype=dtype.value, tensor_shape=shape, **content)
