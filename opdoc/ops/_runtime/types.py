"""What the functions accept. To mypy, TensorFlow's classes are `Any` unless types-tensorflow is installed."""

from collections.abc import Sequence
from typing import Any, TypeAlias, Union

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import attr_value_pb2, tensor_pb2

TensorLike: TypeAlias = Union[  # noqa: UP007 - not all of TensorFlow's metaclasses support `|`.
    tf.Tensor, tf.Variable, np.ndarray[Any, Any], np.generic, bool, int, float, complex, str, bytes, Sequence[Any]
]
DTypeLike: TypeAlias = Union[tf.DType, np.dtype[Any], type, str, int]  # noqa: UP007
ShapeLike: TypeAlias = Union[tf.TensorShape, Sequence[int | None], None]  # noqa: UP007
FunctionLike: TypeAlias = Union[tf.types.experimental.ConcreteFunction, attr_value_pb2.NameAttrList, str]  # noqa: UP007
TensorProto: TypeAlias = tensor_pb2.TensorProto
