"""Feature crosses, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Indices, OneOf, Size, Tensor, spec
from opdoc.cases.references import hashes
from opdoc.cases.references.ragged import Rows, left_aligned, ragged, rows_of, splits_of
from opdoc.cases.sparse._features import bucket, crosses

# Columns of features. Each is ragged, sparse or dense, and holds strings or whole numbers.
CROSSED = {
    "n": Size(1, 40),
    "forms": lambda op: OneOf(*(["RD", "SRR", "DSR", "R"] if op == "RaggedCross" else ["SD", "SSS", "SDD", "S", "DD"])),
    "kind": OneOf("string", "int64"),
    "lengths": lambda forms, n: [np.full(n, 2) if form == "D" else Indices("n", limit=4) for form in forms],
    "features": lambda lengths, kind: [
        Tensor([int(own.sum())], dtype="string" if position % 2 else kind) for position, own in enumerate(lengths)
    ],
}
BUCKETS = {"num_buckets": OneOf(1000, 0, 1, 2**40), "hash_key": OneOf(7, 956888297470)}


def _cross(g: Builder, forms: str, lengths: list[Array], features: list[Array], **rest: Any) -> Any:
    def of_form(wanted: str) -> list[tuple[Array, Array]]:
        return [(values, own) for form, values, own in zip(forms, features, lengths, strict=True) if form == wanted]

    sparse_inputs = [left_aligned(rows_of(values, splits_of(own)), values.dtype) for values, own in of_form("S")]
    inputs = [[each[part] for each in sparse_inputs] for part in range(3)]
    inputs.append([values.reshape(-1, 2) for values, _ in of_form("D")])
    if g.op_name == "RaggedCross":
        inputs = [
            [values for values, _ in of_form("R")],
            [g.array(splits_of(own)) for _, own in of_form("R")],
            *inputs,
        ]
    return g.op(*inputs, **rest)


def _crossed(lengths: list[Array], features: list[Array], combine: Callable[..., Any]) -> Rows:
    return crosses([rows_of(values, splits_of(own)) for values, own in zip(features, lengths, strict=True)], combine)


def _text(feature: bytes | int) -> bytes:
    return feature if isinstance(feature, bytes) else b"%d" % feature


def _keyed_cross(lengths: list[Array], features: list[Array], op: str, hashed_output: bool, **attrs: Any) -> Any:
    def combine(cross: tuple[Any, ...]) -> Any:
        if not hashed_output:
            return b"_X_".join(map(_text, cross))
        own = (hashes.fingerprint(each) if isinstance(each, bytes) else each % 2**64 for each in cross)
        return bucket([attrs["hash_key"], *own], attrs["num_buckets"])

    pack = ragged if op == "RaggedCross" else left_aligned
    return pack(_crossed(lengths, features, combine), "int64" if hashed_output else "string")


def _output_type(hashed_output: bool) -> str:
    return "int64" if hashed_output else "string"


spec(
    {"SparseCross": _keyed_cross},
    domain=CROSSED | BUCKETS | {"out_type": _output_type, "internal_type": lambda kind: kind},
    build=_cross,
    accuracy="exact",
)
spec(
    {"RaggedCross": _keyed_cross},
    domain=CROSSED | BUCKETS | {"out_values_type": _output_type, "input_order": lambda forms: forms},
    build=_cross,
    sweep=["out_row_splits_type"],
    accuracy="exact",
)
spec(
    "SparseCrossV2",
    domain=CROSSED | {"sep": OneOf("_X_", "", "木")},
    build=_cross,
    reference=lambda lengths, features, sep: left_aligned(
        _crossed(lengths, features, lambda cross: sep.join(map(_text, cross))), "string"
    ),
    accuracy="exact",
)


def _salted_cross(lengths: list[Array], features: list[Array], num_buckets: int, strong_hash: bool, salt: Any) -> Any:
    def hash_of(feature: bytes) -> int:
        return hashes.siphash(salt, feature) if strong_hash else hashes.fingerprint(feature)

    return left_aligned(_crossed(lengths, features, lambda cross: bucket(map(hash_of, cross), num_buckets)), "int64")


spec(
    {"SparseCrossHashed": _salted_cross},
    domain=CROSSED
    | {
        "kind": "string",  # Nothing says how a number is hashed.
        "num_buckets": BUCKETS["num_buckets"],
        "strong_hash": OneOf(True, False),
        "salt": OneOf([12, 34], [2**62, 0]),
    },
    build=_cross,
    accuracy="exact",
)
