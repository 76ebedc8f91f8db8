"""Numbers to strings and back, and hashes, on generated inputs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Array, Dims, OneOf, Partial, Refused, Size, Tensor, array, spec
from opdoc.cases.references import hashes
from opdoc.cases.strings._shared import ANY_TEXTS, SMALL_DIMS, TEXTS, each
from opdoc.model import DType


def _as_string(input: Array, precision: int, scientific: bool, shortest: bool, width: int, fill: str) -> Partial:
    if scientific and shortest:
        raise Refused
    digits = f".{precision}" if precision >= 0 else ""
    notation = "e" if scientific else "g" if shortest else "f"

    def text(value: Any) -> Any:
        if isinstance(value, complex):
            return f"({text(value.real)},{text(value.imag)})"
        if isinstance(value, bytes | bool):
            return value if isinstance(value, bytes) else str(value).lower()
        plain = format(value, digits + notation if isinstance(value, float) else "d")
        return (
            plain.zfill(width) if fill == "0" and math.isfinite(value) else plain.rjust(width, fill.strip("0") or " ")
        )

    return Partial(array(list(map(text, input.ravel().tolist())), "string").reshape(input.shape))


def _for_floats(*options: Any) -> Callable[[DType], Any]:
    return lambda dtype: OneOf(*options) if is_inexact(dtype) else options[0]


spec(
    {"AsString": _as_string},
    domain={
        "input": Tensor(),
        "dims": SMALL_DIMS,
        "precision": _for_floats(-1, 2, 0, 17),
        "scientific": _for_floats(False, True),
        "shortest": _for_floats(False, True),
        "width": lambda dtype: -1 if dtype in (DType.bool, DType.string) else OneOf(-1, 12, 1),
        "fill": lambda width: OneOf("", "0", " ", "*", "-") if width > 0 else "",
    },
    accuracy="exact",
    invalid=[{"width": 5, "fill": "00"}],
)

_ODD_FLOATS = ("1e400", "-1e39", "1e-400", "Infinity", "-INF", "NaN", ".5", "5.", "+1E+2", "-0", "16777217", "007")


def _written(numbers: Array, form: str) -> Array:
    return array([form.format(number) for number in numbers.ravel().tolist()], "string").reshape(numbers.shape)


def _past_the_limit(end: str, step: int) -> Callable[[DType], Array]:
    return lambda dtype: array([str(int(getattr(limits(dtype), end)) + step)], "string")


_NUMERALS = {"numbers": Tensor(), "dims": SMALL_DIMS, "string_tensor": _written}
_NO_NUMBERS = [{"string_tensor": array([text], "string")} for text in ("", "oak", "1 2", "1x", "1\x002", "--1")]
spec(
    "StringToNumber",
    domain=_NUMERALS
    | {
        "form": OneOf("{!r}", " {:.3e} ", "{:+.2f}", "{:.40f}"),
        "string_tensor": OneOf(_written, Tensor(among=_ODD_FLOATS, special="none")),
    },
    reference=lambda string_tensor: each(float, string_tensor, gives=float),
    dtypes=is_inexact,
    accuracy="exact",
    signed_zeros="reference",
    invalid=_NO_NUMBERS,
)
spec(
    "StringToNumber",
    name="whole",
    domain=_NUMERALS | {"form": OneOf("{}", " {} ", "{:+}", "{:040}")},
    reference=lambda numbers: numbers,
    dtypes=lambda dtype: dtype.is_integer,
    accuracy="exact",
    invalid=[*_NO_NUMBERS, {0: _past_the_limit("max", 1)}, {0: _past_the_limit("min", -1)}],
)

# A hash function has a different path for each range of lengths.
_HASHED = ANY_TEXTS | {
    0: Tensor(among=(*TEXTS, *((b"\xe9juniper " * 30)[:length] for length in (4, 7, 8, 16, 17, 32, 33, 64, 65, 257)))),
    "num_buckets": OneOf(1000, 1, 2**31 + 11, 2**63 - 1),
}


def _buckets(texts: Array, num_buckets: int, hash_of: Callable[[bytes], int]) -> Array:
    return each(lambda text: hash_of(text) % num_buckets, texts, gives=int)


spec(
    {
        "StringToHashBucket": lambda texts, num_buckets: _buckets(texts, num_buckets, hashes.murmur),
        "StringToHashBucketFast": lambda texts, num_buckets: _buckets(texts, num_buckets, hashes.fingerprint),
    },
    domain=_HASHED,
    accuracy="exact",
)
spec(
    "StringToHashBucketStrong",
    domain=_HASHED | {"key": OneOf([123, 456], [0, 0], [2**63 - 1, 2**32])},
    reference=lambda texts, num_buckets, key: _buckets(texts, num_buckets, lambda text: hashes.siphash(key, text)),
    accuracy="exact",
    invalid=[{"key": [1]}],
)


def _fingerprints(data: Array, dtype: DType) -> Array:
    def digest(content: bytes) -> bytes:
        return hashes.fingerprint(content).to_bytes(8, "little")

    def of_row(row: Array) -> bytes:
        if dtype is not DType.string:
            return digest(array(row, dtype).tobytes())
        return digest(row[0] if len(row) == 1 else b"".join(map(digest, row)))

    rows = data.reshape(len(data), math.prod(data.shape[1:]))
    return np.frombuffer(b"".join(map(of_row, rows)), np.uint8).reshape(-1, 8)


spec(
    {"Fingerprint": _fingerprints},
    domain={"data": Tensor(), "dims": Dims(min_rank=1, size=Size(high=40)), "method": "farmhash64"},
    accuracy="copied",
    invalid=[{"method": "md5"}, {"data": Tensor("")}],
)
