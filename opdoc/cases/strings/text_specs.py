"""Joining, splitting, cutting and formatting strings, on generated inputs."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, Indices, OneOf, Partial, Size, Tensor, array, axes, between, require, spec
from opdoc.cases.references.ragged import ROW_LENGTHS, left_aligned, ragged, rows_of, splits_of
from opdoc.cases.strings._shared import ANY_TEXTS, SMALL_DIMS, TEXTS, decoded, each, is_malformed

SEPARATORS = OneOf(", ", "", "\0", "木")

spec(
    "StringJoin",
    domain={
        "dims": SMALL_DIMS,
        "count": OneOf(2, 1, 5),
        "inputs": lambda count: [OneOf(Tensor(among=TEXTS), Tensor("", among=TEXTS))] * count,
        "separator": SEPARATORS,
    },
    reference=lambda inputs, separator: each(lambda *parts: separator.encode().join(parts), *inputs),
    accuracy="exact",
)


def _reduce_join(inputs: Array, reduction_indices: list[int], keep_dims: bool, separator: str) -> Array:
    reduced = [axis % inputs.ndim for axis in reduction_indices]
    kept = [axis for axis in range(inputs.ndim) if axis not in reduced]
    # The axis that is reduced first varies fastest.
    rows = inputs.transpose(kept + reduced[::-1]).reshape(-1, math.prod(inputs.shape[axis] for axis in reduced))
    shape = [size if axis in kept else 1 for axis, size in enumerate(inputs.shape) if keep_dims or axis in kept]
    return array([separator.encode().join(row) for row in rows], "string").reshape(shape)


def _filled_axes(dims: tuple[int, ...], chosen: list[int]) -> list[int]:
    require(all(dims[axis] for axis in chosen))
    return chosen


spec(
    "ReduceJoin",
    domain=ANY_TEXTS
    | {"chosen": lambda dims: axes(len(dims)), "reduction_indices": _filled_axes, "separator": SEPARATORS},
    reference=_reduce_join,
    accuracy="exact",
    invalid=[{"reduction_indices": [0, 0]}, {"reduction_indices": lambda dims: [len(dims)]}],
)


def _segment_join(inputs: Array, segment_ids: Array, num_segments: int, separator: str) -> Array:
    cell = inputs.shape[segment_ids.ndim :]
    columns, ids = inputs.reshape(segment_ids.size, math.prod(cell)).T, segment_ids.ravel()
    joined = [separator.encode().join(column[ids == segment]) for segment in range(num_segments) for column in columns]
    return array(joined, "string").reshape(num_segments, *cell)


spec(
    "UnsortedSegmentJoin",
    domain={
        "inputs": Tensor("dims cell", among=TEXTS),
        "dims": Dims(1, 3, Size(high=23), usual_rank=1),
        "cell": OneOf((), (2,), (2, 3)),
        "k": Size(high=40),
        "segment_ids": Indices("dims", limit="k"),
        "num_segments": lambda k: k,
        "separator": SEPARATORS,
    },
    reference=_segment_join,
    accuracy="exact",
    invalid=[{"segment_ids": lambda dims, k: np.full(dims, k)}, {"num_segments": -1}],
)


def _split_at_any(input: Array, delimiter: bytes, skip_empty: bool) -> Any:
    def pieces(text: bytes) -> list[bytes]:
        if not delimiter or not text:
            return [bytes([byte]) for byte in text]
        return [piece for piece in re.split(b"[%s]" % re.escape(delimiter), text) if piece or not skip_empty]

    return left_aligned(list(map(pieces, input)), "string")


def _split(input: Array, sep: bytes, maxsplit: int) -> Any:
    return left_aligned([text.split(sep or None, maxsplit) for text in input], "string")


LINES = {"input": Tensor("n", among=TEXTS), "n": Size(high=300)}
spec({"StringSplit": _split_at_any}, domain=LINES | {"delimiter": OneOf(" ", "", ",= ", "\0", "é")}, accuracy="exact")
spec(
    {"StringSplitV2": _split},
    domain=LINES | {"sep": OneOf(",", "", "<>", "aa", "\0", "é"), "maxsplit": OneOf(-1, 1, 2)},
    accuracy="exact",
)


def _ngrams(data: Array, data_splits: Array, ngram_widths: list[int], pad_width: int, **attrs: Any) -> Any:
    def of_width(row: list[bytes], width: int) -> list[bytes]:
        margin = width - 1 if pad_width < 0 else min(pad_width, width - 1)
        padded = [attrs["left_pad"].encode()] * margin + row + [attrs["right_pad"].encode()] * margin
        return [attrs["separator"].encode().join(padded[at : at + width]) for at in range(len(padded) - width + 1)]

    def of_row(row: list[bytes]) -> list[bytes]:
        found = [ngram for width in ngram_widths for ngram in of_width(row, width)]
        is_kept_whole = row and not found and attrs["preserve_short_sequences"]
        return of_width(row, len(row) + 2 * pad_width) if is_kept_whole else found

    return ragged(list(map(of_row, rows_of(data, data_splits))), "string")


spec(
    {"StringNGrams": _ngrams},
    domain=ROW_LENGTHS
    | {
        "n": Size(high=100),
        "data": Tensor("total"),
        "data_splits": lambda lengths: splits_of(lengths),
        "separator": OneOf(" ", "", "<->"),
        "ngram_widths": OneOf([2], [1], [3, 1], [5], [6, 4]),
        "left_pad": OneOf("<", ""),
        "right_pad": OneOf(">>", ""),
        "pad_width": OneOf(0, 1, -1, 3),
    },
    accuracy="exact",
    invalid=[{"data_splits": lambda total: np.array([0, total + 1])}, {"ngram_widths": [0]}],
)


def _recased(of_bytes: Callable[[bytes], bytes], of_text: Callable[[str], str]) -> Callable[..., Any]:
    def reference(input: Array, encoding: str) -> Any:
        if not encoding:
            return each(of_bytes, input)
        return Partial(each(lambda text: of_text(decoded(text)).encode(), input), unspecified=is_malformed(input))

    return reference


spec(
    {"StringLower": _recased(bytes.lower, str.lower), "StringUpper": _recased(bytes.upper, str.upper)},
    domain=ANY_TEXTS | {"encoding": OneOf("", "utf-8")},
    accuracy="exact",
    invalid=[{"encoding": "utf-16"}],
)
spec(
    {"StringStrip": lambda input: each(bytes.strip, input)},
    domain=ANY_TEXTS | {0: Tensor(among=(*TEXTS, "\v\fform feed\f\v", "\0 a \0"))},
    accuracy="exact",
)


def _lengths(input: Array, unit: str) -> Array:
    return each(len if unit == "BYTE" else lambda text: len(decoded(text)), input, gives=int)


spec(
    "StringLength",
    domain=ANY_TEXTS,
    reference=lambda input, unit: Partial(_lengths(input, unit), undefined=is_malformed(input) & (unit != "BYTE")),
    accuracy="exact",
)


def _positions(input: Array, unit: str, wanted: Array) -> Array:
    """`wanted`, brought within each string that it is broadcast to."""
    require(input.ndim <= 2 or wanted.shape in ((), input.shape))
    room = np.full(wanted.size, 99)
    owners = np.broadcast_to(np.arange(wanted.size).reshape(wanted.shape), input.shape)
    np.minimum.at(room, owners, _lengths(input, unit))
    return np.asarray(wanted.ravel().clip(-room, room)).reshape(wanted.shape)


def _substr(input: Array, pos: Array, count: Array, unit: str) -> Array:
    def cut(text: bytes, start: int, most: int) -> bytes:
        end = None if most < 0 else most
        return text[start:][:end] if unit == "BYTE" else decoded(text)[start:][:end].encode()

    return each(cut, input, pos, count)


spec(
    {"Substr": _substr},
    domain={
        "input": lambda unit: Tensor(among=[*filter(None, TEXTS)], special="all" if unit == "BYTE" else "none"),
        "dims": SMALL_DIMS,
        "wanted": Indices("~dims", low=-7, limit=8),
        "pos": _positions,
        "len": lambda wanted: Tensor(wanted.shape, low=-1, high=8),
    },
    accuracy="exact",
    invalid=[{"pos": lambda wanted: wanted * 0 + 99}, {"pos": lambda wanted: wanted * 0 - 99}],
)


def _summary(x: Array, summarize: int) -> str:
    if not x.ndim:
        return str(x)
    parts = [_summary(part, summarize) for part in x]
    return " ".join([*parts[:summarize], "...", *parts[-summarize:]] if 0 < 2 * summarize < len(x) else parts)


def _words(text: str) -> Array:
    return array(" ".join(re.findall(r"[^][\s]+", text)), "string")


spec(
    "StringFormat",
    domain={
        "dims": Dims(size=Size(1, 23)),
        "count": between(1, 3),
        "inputs": lambda count: [Tensor(dtype=dtype) for dtype in ("int32", "int64", "uint8")[:count]],
        "placeholder": OneOf("%s", "{}"),
        "template": lambda placeholder, count: "é: " + " and ".join([placeholder] * count),
        "summarize": OneOf(3, 1, -1),
    },
    observe=lambda outputs: _words(outputs[0].item().decode()),
    reference=lambda inputs, summarize: _words("é: " + " and ".join(_summary(x, summarize) for x in inputs)),
    claim="the text has the template's words, and the first and last entries along each axis",
    accuracy="exact",
    invalid=[{"template": "no placeholder"}],
)
