"""Unicode, base64 and compression, on generated inputs."""

import base64
import gzip
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, OneOf, Partial, Refused, Size, Tensor, array, spec
from opdoc.cases.references.ragged import ROW_LENGTHS, ragged, rows_of, splits_of
from opdoc.cases.strings._shared import ANY_TEXTS, SMALL_DIMS, TEXTS, each

# The ends of each length of UTF-8, a byte order mark, the replacement character itself, and noncharacters.
_CHARACTERS = "a\0\x1f\x7f\x80\u07ff\u0800\ud7ff\ue000\ufeff\ufffd\ufffe\uffff\U00010000\U0010ffff木🌳"
_WELL_FORMED = (*TEXTS, *_CHARACTERS, "\ufeffoak", _CHARACTERS)
# Cut short, overlong, a surrogate, past the last code point, and a stray continuation.
_MALFORMED = (b"a\xe6\x9c", b"\xf0\x9f\x8cb", b"\xc0\xafz", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"o\x80k")
_REPLACEMENTS = OneOf(0xFFFD, ord("?"), 0, ord("🌳"))


def _encoded_texts(input_encoding: str) -> Any:
    pool = [text.encode(input_encoding, "ignore") for text in _WELL_FORMED]
    if input_encoding == "UTF-8":
        return OneOf(Tensor(among=pool), Tensor(among=[*pool[:6], *_MALFORMED]))
    return Tensor(among=pool, special="none")


_DECODED = {
    "input": _encoded_texts,
    "dims": SMALL_DIMS,
    "input_encoding": OneOf("UTF-8", "UTF-16-BE", "UTF-16-LE", "UTF-32-BE", "ISO-8859-1"),
    "replacement_char": _REPLACEMENTS,
}


def _characters(text: bytes, encoding: str) -> Iterator[tuple[str, int]]:
    """Each with its offset. A malformed stretch is an empty character."""
    at = 0
    while at < len(text):
        try:
            sound, resume = text[at:].decode(encoding), len(text)
        except UnicodeDecodeError as error:
            sound, resume = text[at : at + error.start].decode(encoding), at + error.end
        for character in sound:
            yield character, at
            at += len(character.encode(encoding))
        if at < resume:
            yield "", at
        at = resume


def _decoded_rows(input: Array, **attrs: Any) -> list[list[tuple[int, int]]]:
    @cache
    def row(text: bytes) -> list[tuple[int, int]]:
        found = list(_characters(text, attrs["input_encoding"]))
        if attrs["errors"] == "strict" and not all(character for character, _ in found):
            raise Refused
        least = " " if attrs["replace_control_characters"] else "\0"
        kept = [(character, at) for character, at in found if character or attrs["errors"] == "replace"]
        return [(ord(character) if character >= least else attrs["replacement_char"], at) for character, at in kept]

    return list(map(row, input.flat))


def _decode(input: Array, op: str, **attrs: Any) -> tuple[Array, ...]:
    pairs, splits = ragged(_decoded_rows(input, **attrs), "int64")
    return (splits, *pairs.reshape(-1, 2).T)[: 3 if op.endswith("Offsets") else 2]


def _transcode(input: Array, output_encoding: str, **attrs: Any) -> Array:
    texts = ["".join(chr(point) for point, _ in row).encode(output_encoding) for row in _decoded_rows(input, **attrs)]
    return array(texts, "string").reshape(input.shape)


spec(
    {"UnicodeDecode": _decode, "UnicodeDecodeWithOffsets": _decode},
    {"UnicodeTranscode": _transcode},
    domain=_DECODED,
    accuracy="exact",
    invalid=[{"input": Tensor(), "input_encoding": "no such encoding"}, {"replacement_char": 0x110000}],
)


def _encode(input_values: Array, input_splits: Array, errors: str, output_encoding: str, replacement_char: int) -> Any:
    def character(point: int) -> str:
        if 0 <= point < 0xD800 or 0xE000 <= point <= 0x10FFFF:
            return chr(point)
        if errors == "strict":
            raise Refused
        return chr(replacement_char) if errors == "replace" else ""

    rows = rows_of(input_values, input_splits)
    return array(["".join(map(character, row)).encode(output_encoding) for row in rows], "string")


spec(
    {"UnicodeEncode": _encode},
    domain=ROW_LENGTHS
    | {
        "n": Size(high=200),
        "input_values": Tensor("total", among=list(map(ord, _CHARACTERS)), edges=[0xD800, 0xDFFF, 0x10FFFF]),
        "input_splits": lambda lengths: splits_of(lengths),
        "replacement_char": _REPLACEMENTS,
    },
    accuracy="exact",
    invalid=[{"input_splits": lambda total: np.array([0, total + 1])}, {"input_splits": np.array([], int)}],
)

# ICU's code for a script, and a run of its characters.
_SCRIPTS = {
    0: "09",
    2: "\u0621\u063a",
    8: "Ая",
    14: "αω",
    17: "一龥",
    18: "가힣",
    19: "\u05d0\u05ea",
    20: "ぁゖ",
    25: "az",
}


def _script(input: Array) -> Partial:
    is_within = [(ord(first) <= input) & (input <= ord(last)) for first, last in map(tuple, _SCRIPTS.values())]
    return Partial(np.select(is_within, list(_SCRIPTS)), unspecified=~np.any(is_within, axis=0))


spec(
    {"UnicodeScript": _script},
    domain={"input": Tensor(among=[ord(end) for run in _SCRIPTS.values() for end in run]), "dims": SMALL_DIMS},
    accuracy="exact",
)

_PAYLOADS = {"plain": Tensor(among=(*TEXTS, b"\xfb\xff\xfe", bytes(range(256))), dtype="string"), "dims": SMALL_DIMS}


def _base64(plain: Array, pad: bool) -> Array:
    return each(lambda text: base64.urlsafe_b64encode(text).rstrip(b"" if pad else b"="), plain)


spec({"EncodeBase64": _base64}, domain=ANY_TEXTS | {0: _PAYLOADS["plain"]}, accuracy="exact")
spec(
    "DecodeBase64",
    domain=_PAYLOADS | {"pad": OneOf(False, True), "input": _base64},
    reference=lambda plain: plain,
    accuracy="exact",
    invalid=[{"input": array([text], "string")} for text in ("a", "ab+/", "ab cd", "a=bc", "éé")],
)

_COMPRESSORS: dict[str, Any] = {"ZLIB": zlib.compress, "GZIP": lambda text: gzip.compress(text, mtime=0), "": bytes}
spec(
    "DecodeCompressed",
    domain=_PAYLOADS
    | {
        "compression_type": OneOf(*_COMPRESSORS),
        "bytes": lambda plain, compression_type: each(_COMPRESSORS[compression_type], plain),
    },
    reference=lambda plain: plain,
    accuracy="exact",
    invalid=[{"bytes": array([text], "string")} for text in (b"not compressed", zlib.compress(bytes(range(99)))[:50])],
)
