"""Unicode, base64 and compression."""

import base64
import gzip
import zlib

from opdoc.cases.kit import Builder, case

_TEXTS = ["chêne", "木🌳"]
_SPLITS = [0, 5, 7]
_CODE_POINTS = [ord(character) for character in "".join(_TEXTS)]


@case("UnicodeDecode")
def utf8_to_code_points(g: Builder) -> None:
    g.expect(g.UnicodeDecode(g.array(_TEXTS, "string"), input_encoding="UTF-8"), (_SPLITS, _CODE_POINTS))


@case("UnicodeDecode")
def bad_and_control_bytes_replaced(g: Builder) -> None:
    attrs = {"replacement_char": ord("?"), "replace_control_characters": True}
    g.expect(g.op(g.array([b"a\xff\tb"], "string"), input_encoding="UTF-8", **attrs), ([0, 4], list(b"a??b")))


@case("UnicodeDecode", refused="Invalid formatting")
def bad_byte_when_strict(g: Builder) -> None:
    g.fetch(g.UnicodeDecode(g.array([b"a\xff"], "string"), input_encoding="UTF-8", errors="strict"))


@case("UnicodeDecodeWithOffsets")
def where_each_character_starts(g: Builder) -> None:
    starts = [len(text[:end].encode()) for text in _TEXTS for end in range(len(text))]
    g.expect(g.op(g.array(_TEXTS, "string"), input_encoding="UTF-8"), (_SPLITS, _CODE_POINTS, starts))


@case("UnicodeEncode")
def code_points_to_utf8(g: Builder) -> None:
    g.expect(g.op(g.array(_CODE_POINTS, "int32"), g.array(_SPLITS, "int64"), output_encoding="UTF-8"), _TEXTS)


@case("UnicodeTranscode")
def utf8_to_utf16(g: Builder) -> None:
    output = g.op(g.array(_TEXTS, "string"), input_encoding="UTF-8", output_encoding="UTF-16-BE")
    g.expect(output, [text.encode("utf-16-be") for text in _TEXTS])


@case("UnicodeTranscode")
def bad_bytes_dropped(g: Builder) -> None:
    output = g.op(g.array([b"oa\xffk"], "string"), input_encoding="UTF-8", output_encoding="UTF-8", errors="ignore")
    g.expect(output, ["oak"])


@case("UnicodeScript")
def icu_script_codes(g: Builder) -> None:
    common, cyrillic, han, latin = 0, 8, 17, 25
    g.expect(g.UnicodeScript(g.array([ord(c) for c in "aЖ木7"], "int32")), [latin, cyrillic, han, common])


# The last needs the two digits in which the URL-safe alphabet differs.
_DATA = [b"pine", b"birch", b"\xfb\xff\xfe"]
_PADDED = [base64.urlsafe_b64encode(data) for data in _DATA]


@case("EncodeBase64")
def url_safe_and_unpadded(g: Builder) -> None:
    g.expect(g.EncodeBase64(g.array(_DATA, "string")), [text.rstrip(b"=") for text in _PADDED])


@case("EncodeBase64")
def padded(g: Builder) -> None:
    g.expect(g.EncodeBase64(g.array(_DATA, "string"), pad=True), _PADDED)


@case("DecodeBase64")
def padding_is_optional(g: Builder) -> None:
    g.expect(g.DecodeBase64(g.array([_PADDED[0].rstrip(b"="), *_PADDED[1:]], "string")), _DATA)


@case("DecodeBase64", refused="Invalid character")
def standard_alphabet(g: Builder) -> None:
    g.fetch(g.DecodeBase64(g.array([base64.b64encode(_DATA[-1])], "string")))


@case("DecodeCompressed")
def from_zlib(g: Builder) -> None:
    g.expect(g.op(g.array([zlib.compress(b"oak" * 6)], "string"), compression_type="ZLIB"), [b"oak" * 6])


@case("DecodeCompressed")
def from_gzip(g: Builder) -> None:
    g.expect(g.op(g.array([gzip.compress(b"elm" * 6, mtime=0)], "string"), compression_type="GZIP"), [b"elm" * 6])


@case("UnicodeEncode")
def a_surrogate_is_replaced(g: Builder) -> None:
    points, splits = g.array([65, 0xD800], "int32"), g.array([0, 2], "int64")
    g.expect(g.op(points, splits, output_encoding="UTF-8", replacement_char=ord("?")), ["A?"])


@case("UnicodeDecodeWithOffsets")
def a_malformed_byte_is_passed_over(g: Builder) -> None:
    g.expect(g.op(g.array([b"a\xffb"], "string"), input_encoding="UTF-8", errors="ignore")[:2], ([0, 2], [97, 98]))
