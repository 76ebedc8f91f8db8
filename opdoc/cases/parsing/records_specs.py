"""CSV, raw bytes, serialized tensors and other protocol buffers, on generated inputs."""

import math
from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import parsed, serialized
from opdoc.cases.kit import Array, Dims, Indices, OneOf, Size, Tensor, array, spec
from opdoc.cases.parsing._messages import tensor_proto
from opdoc.cases.references.ragged import ROW_LENGTHS, places, rows_of, splits_of
from opdoc.model import DType

_FIELDS = ("oak", " red oak ", "a,b;c", 'say "ash"', "two\nlines", "木")
_PLAIN_FIELDS = ("oak", " red oak ", '5" nail', '"ash"', "木")


def _csv(columns: list[Array], gaps: Array, field_delim: str, use_quote_delim: bool, na_value: str, pad: str) -> Array:
    def field(value: Any, gap: int) -> bytes:
        if gap < 2:
            return na_value.encode() * gap
        if not isinstance(value, bytes):
            return f"{pad}{value!r}{pad}".encode()
        return b'"%s"' % value.replace(b'"', b'""') if use_quote_delim and value != b"oak" else value

    rows = zip(*(column.ravel().tolist() for column in columns), strict=True)
    marks = gaps.reshape(-1, len(columns)).tolist()
    lines = [field_delim.encode().join(map(field, row, own)) for row, own in zip(rows, marks, strict=True)]
    return array(lines, "string").reshape(gaps.shape[:-1])


def _columns(kinds: list[str], use_quote_delim: bool) -> list[Tensor]:
    words = Tensor(dtype="string", among=_FIELDS if use_quote_delim else _PLAIN_FIELDS, special="none")
    return [words if kind == "string" else Tensor(dtype=kind) for kind in kinds]


def _chosen(kinds: list[str], select_cols: list[int]) -> list[int]:
    return select_cols or list(range(len(kinds)))


spec(
    "DecodeCSV",
    domain={
        "dims": Dims(size=Size(high=19), usual_rank=1),
        "kinds": OneOf(["float32", "string", "int32", "float64", "int64"], ["string", "int64", "string"]),
        "count": lambda kinds: len(kinds),
        "columns": _columns,
        # A 0 leaves a field empty, and a 1 puts `na_value` there.
        "gaps": Indices("dims count", limit=8),
        "pad": OneOf("", " "),
        "records": _csv,
        "record_defaults": lambda kinds, chosen: [
            Tensor("1", dtype=kinds[position], special="none") for position in chosen
        ],
        "field_delim": OneOf(",", ";", "\t"),
        "na_value": OneOf("", "NA"),
        "select_cols": OneOf([], [0, 2], [1], [2]),
        "chosen": _chosen,
    },
    reference=lambda columns, gaps, chosen, record_defaults: tuple(
        np.where(gaps[..., position] < 2, default.reshape(()), columns[position])
        for position, default in zip(chosen, record_defaults, strict=True)
    ),
    accuracy="exact",
    invalid=[
        {"records": array([line], "string"), "record_defaults": [array([], "int32"), array([], "string")]}
        for line in ("1", "1,a,b", ",a", "x,a", "2147483648,a", '1,"a', '1,a"b')
    ],
)


def _raw(values: Array, dtype: DType, little_endian: bool) -> Array:
    """Each row of the last axis as bytes. The parts of a complex number are reversed one by one."""
    rows = array(values, dtype).reshape(math.prod(values.shape[:-1]), values.shape[-1])
    word = np.dtype(f"u{rows.itemsize // (2 if dtype.is_complex else 1)}")
    texts = [row.view(word).astype(word.newbyteorder("<" if little_endian else ">")).tobytes() for row in rows]
    return array(texts, "string").reshape(values.shape[:-1])


ROWS = {"values": Tensor("dims k"), "dims": Dims(size=Size(1, 23), usual_rank=1)}
spec(
    "DecodeRaw",
    domain=ROWS | {"bytes": _raw},
    reference=lambda values: values,
    accuracy="exact",
    invalid=[{"bytes": array([b"a" * 16, b"b" * 32], "string")}],
)


def _cut_unevenly(values: Array, dtype: DType, little_endian: bool, kept: Array) -> Array:
    whole, size = _raw(values, dtype, little_endian), array(0, dtype).itemsize
    texts = [text[: count * size] for text, count in zip(whole.flat, kept.flat, strict=True)]
    return array(texts, "string").reshape(whole.shape)


def _padded(values: Array, kept: Array, n: int) -> Array:
    cut = np.where(np.arange(values.shape[-1]) < kept[..., None], values, 0)
    return np.concatenate([cut, np.zeros((*kept.shape, n), cut.dtype)], axis=-1)[..., :n]


spec(
    {"DecodePaddedRaw": _padded},
    domain=ROWS
    | {
        "n": Size(1, 23),
        "kept": lambda k: Indices("dims", limit=k + 2),
        "input_bytes": _cut_unevenly,
        "fixed_length": lambda n, dtype: n * array(0, dtype).itemsize,
    },
    accuracy="exact",
    invalid=[{"fixed_length": 0}, {"fixed_length": -8}],
)

# The field of a TensorProto that lists the values of each dtype.
_VALUE_FIELDS = {
    "float32": "float_val",
    "float64": "double_val",
    "int32": "int_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "string": "string_val",
    "bool": "bool_val",
}
TENSOR_DIMS = {"dims": Dims(size=Size(high=40))}
spec(
    "SerializeTensor",
    domain=TENSOR_DIMS | {"tensor": Tensor()},
    reference=lambda tensor, dtype: array(tensor_proto(tensor, dtype), "string"),
    accuracy="copied",
)


def _listed(values: Array, dtype: DType, count: int | None) -> Array:
    content = None if count is None else {_VALUE_FIELDS[dtype.name]: values.ravel()[:count].tolist()}
    return array(tensor_proto(values, dtype, content), "string")


def _with_last_repeated(values: Array, count: int | None) -> Array:
    return np.asarray(values.ravel()[np.arange(values.size).clip(0, count and count - 1)]).reshape(values.shape)


spec(
    {"ParseTensor": _with_last_repeated},
    domain=TENSOR_DIMS
    | {
        "values": Tensor(),
        # How many values are listed, if they are not given as bytes.
        "count": lambda dtype: OneOf(None, 10**6, 2) if dtype.name in _VALUE_FIELDS else None,
        "serialized": _listed,
    },
    accuracy="copied",
    invalid=[{"serialized": array(b"\xff", "string")}],
)

# TensorProtos stand for any message with a repeated field and a single one.
MESSAGES = ROW_LENGTHS | {
    "n": Size(high=100),
    "kind": OneOf(*_VALUE_FIELDS),
    "items": lambda kind: Tensor("total", dtype=kind),
    "versions": Tensor("n", dtype="int32", excluding=[0]),
    "message_type": "tensorflow.TensorProto",
    "field_names": lambda kind: [_VALUE_FIELDS[kind], "version_number"],
}


def _messages(items: Array, lengths: Array, versions: Array, kind: str) -> Array:
    rows = zip(rows_of(items, splits_of(lengths)), versions.tolist(), strict=True)
    fields = ({_VALUE_FIELDS[kind]: row, "version_number": version} for row, version in rows)
    return array([serialized("tensorflow.TensorProto", **each) for each in fields], "string")


def _tables(items: Array, lengths: Array, versions: Array) -> tuple[Array, ...]:
    table = np.full((len(lengths), lengths.max(initial=1)), b"" if items.dtype == object else 0, items.dtype)
    table[tuple(places(lengths).T)] = items
    return np.column_stack([lengths, np.ones_like(lengths)]), table, versions[:, None]


def _in_format(items: Array, lengths: Array, versions: Array, kind: str, message_format: str) -> Array:
    messages = _messages(items, lengths, versions, kind)
    if message_format == "binary":
        return messages
    return array([str(parsed("tensorflow.TensorProto", message)) for message in messages], "string")


spec(
    {"DecodeProtoV2": _tables},
    domain=MESSAGES
    | {"bytes": _in_format, "output_types": lambda kind: [kind, "int32"], "message_format": OneOf("binary", "text")},
    accuracy="exact",
    invalid=[{"bytes": array([b"\x2a\x7f"], "string")}, {"field_names": ["float_val", "no_such_field"]}],
)


def _canonical(messages: Array) -> Array:
    return array([parsed("tensorflow.TensorProto", each).SerializeToString() for each in messages], "string")


spec(
    {"EncodeProto": _messages},
    domain=MESSAGES
    | {
        "tables": _tables,
        "sizes": lambda tables: tables[0],
        "values": lambda tables, kind: [array(tables[1], kind), array(tables[2], "int32")],
    },
    observe=lambda outputs: _canonical(outputs[0]),
    claim="each message parses to the values given",
    invalid=[{"sizes": lambda tables: tables[0] + 99}],
)
