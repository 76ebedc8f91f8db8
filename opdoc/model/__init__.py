"""Frozen types for ops and for small programs of ops. They know no language and no protobuf."""

from opdoc.model.dtypes import DType
from opdoc.model.op import Arg, Attr, AttrKind, Deprecation, Op, Signature
from opdoc.model.values import AttrValue, FunctionName, Scalar, Shape, TensorValue

__all__ = [
    "Arg",
    "Attr",
    "AttrKind",
    "AttrValue",
    "DType",
    "Deprecation",
    "FunctionName",
    "Op",
    "Scalar",
    "Shape",
    "Signature",
    "TensorValue",
]
