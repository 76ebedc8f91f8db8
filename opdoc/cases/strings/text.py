"""Joining, splitting, searching, formatting and hashing strings."""

import re
from collections.abc import Callable
from typing import Any

from opdoc.cases.kit import Array, Builder, array, case, wide
from opdoc.cases.references import hashes
from opdoc.cases.references.ragged import left_aligned


def _texts(values: object) -> Array:
    return array(values, "string")


@case("StringJoin")
def scalar_is_broadcast(g: Builder) -> None:
    g.expect(g.StringJoin([_texts(["red", "white"]), _texts("oak")], separator=" "), ["red oak", "white oak"])


@case("StringJoin")
def separator_is_not_text(g: Builder) -> None:
    g.expect(g.StringJoin([_texts("a"), _texts("b")], separator=b"\xff\x00"), b"a\xff\x00b")


@case("ReduceJoin")
def each_row(g: Builder) -> None:
    words = g.sample(2, 3, dtype="string")
    g.expect(g.ReduceJoin(words, 1, separator=", "), [b", ".join(row) for row in words])


@case("ReduceJoin")
def each_column_kept(g: Builder) -> None:
    words = g.sample(2, 2, dtype="string")
    g.expect(g.ReduceJoin(words, 0, keep_dims=True), [words[0] + words[1]])


@case("UnsortedSegmentJoin")
def one_segment_is_empty(g: Builder) -> None:
    joined = g.op(_texts(["ash", "elm", "oak"]), g.array([2, 0, 2], "int32"), 3, separator="+")
    g.expect(joined, ["elm", "", "ash+oak"])


def _expect_pieces(g: Builder, outputs: Any, rows: list[list[str]]) -> None:
    g.expect(outputs, left_aligned(rows, "string"))


@case("StringSplit")
def at_any_of_the_characters(g: Builder) -> None:
    _expect_pieces(g, g.StringSplit(_texts(["a,b;;c", "d"]), ",;"), [["a", "b", "c"], ["d"]])


@case("StringSplit")
def keeping_empty_pieces(g: Builder) -> None:
    _expect_pieces(g, g.StringSplit(_texts(["a,,b"]), ",", skip_empty=False), [["a", "", "b"]])


@case("StringSplitV2")
def at_a_whole_separator(g: Builder) -> None:
    lines = ["a<>b<><>c", "d<e"]
    _expect_pieces(g, g.StringSplitV2(_texts(lines), "<>"), [line.split("<>") for line in lines])


@case("StringSplitV2")
def at_white_space_once(g: Builder) -> None:
    _expect_pieces(g, g.StringSplitV2(_texts([" a  b c"]), "", maxsplit=1), [["a", "b c"]])


@case("StringNGrams")
def padded_pairs_of_each_row(g: Builder) -> None:
    padding = {"left_pad": "<", "right_pad": ">", "pad_width": 1, "preserve_short_sequences": False}
    ngrams = g.op(_texts(["a", "b", "c"]), g.array([0, 2, 3], "int64"), separator=" ", ngram_widths=[2], **padding)
    g.expect(ngrams, (["< a", "a b", "b >", "< c", "c >"], [0, 3, 5]))


@case({"StringLower": bytes.lower, "StringStrip": bytes.strip, "StringUpper": bytes.upper})
def ascii_only(g: Builder, reference: Callable[[bytes], bytes]) -> None:
    texts = _texts(["  Red Oak\n", "Érable rosé"])
    g.expect(g.op(texts), [reference(text) for text in texts])


@case({"StringLower": str.lower, "StringUpper": str.upper})
def of_utf8(g: Builder, reference: Callable[[str], str]) -> None:
    g.expect(g.op(_texts(["Érable rosé"]), encoding="utf-8"), [reference("Érable rosé")])


@case("StringLength")
def in_bytes(g: Builder) -> None:
    g.expect(g.StringLength(_texts(["oak", "", "chêne"])), [3, 0, 6])


@case("StringLength")
def in_characters(g: Builder) -> None:
    g.expect(g.StringLength(_texts(["chêne", "🌳"]), unit="UTF8_CHAR"), [5, 1])


@case("Substr", dtype="int32")
def negative_position_counts_from_the_end(g: Builder) -> None:
    g.expect(g.Substr(_texts(["maple", "birch"]), g.array([1, -2]), g.array([3, 9])), ["apl", "ch"])


@case("Substr")
def by_characters(g: Builder) -> None:
    g.expect(g.Substr(_texts(["chêne"]), 2, 2, unit="UTF8_CHAR"), ["ên"])


@case("Substr", refused="out of range")
def position_past_the_end(g: Builder) -> None:
    g.fetch(g.Substr(_texts(["oak"]), 4, 1))


@case("RegexFullMatch", "StaticRegexFullMatch")
def whole_string_must_match(g: Builder) -> None:
    texts, pattern = ["oak12", "oak12!", "12"], "[a-z]+[0-9]+"
    g.expect(g.op(_texts(texts), pattern=pattern), [bool(re.fullmatch(pattern, text)) for text in texts])


@case("RegexFullMatch", refused="Invalid pattern")
def re2_has_no_lookahead(g: Builder) -> None:
    g.fetch(g.RegexFullMatch(_texts(["oak"]), "(?=o)oak"))


@case("RegexReplace", "StaticRegexReplace")
def groups_exchanged(g: Builder) -> None:
    texts, pattern, rewrite = ["a=1, b=2", "none"], r"(\w)=(\d)", r"\2:\1"
    g.expect(g.op(_texts(texts), pattern=pattern, rewrite=rewrite), [re.sub(pattern, rewrite, text) for text in texts])


@case("RegexReplace", "StaticRegexReplace")
def only_the_first(g: Builder) -> None:
    g.expect(g.op(_texts(["banana"]), pattern="a", rewrite="o", replace_global=False), ["bonana"])


@case("StringFormat")
def long_tensor_is_summarized(g: Builder) -> None:
    inputs = [g.array(7, "int32"), g.array(range(6), "int32")]
    g.expect(g.op(inputs, template="step {}: {}", placeholder="{}", summarize=2), "step 7: [0 1 ... 4 5]")


@case("AsString")
def with_two_decimals(g: Builder) -> None:
    x = g.array([3.14159, -20, 0.5])
    g.expect(g.AsString(x, precision=2), [f"{number:.2f}" for number in x])


@case("AsString", dtype="int32")
def in_the_default_format(g: Builder) -> None:
    def text(value: Any) -> Any:
        if isinstance(value, complex):
            return f"({value.real:f},{value.imag:f})"
        return f"{value:f}" if isinstance(value, float) else value if isinstance(value, bytes) else str(value).lower()

    x = g.sample(3)
    g.expect(g.AsString(x), [text(value) for value in wide(x).tolist()])


@case("AsString")
def scientific_and_zero_filled(g: Builder) -> None:
    x = g.array([1234.5, -0.25])
    g.expect(g.AsString(x, precision=1, scientific=True, width=10, fill="0"), [f"{number:010.1e}" for number in x])


@case("StringToNumber", dtype="float32", sweep="out_type")
def decimal_numbers(g: Builder) -> None:
    texts = ["42", " 7", "-2.5e2" if g.type.is_floating else "2000000000"]
    g.expect(g.StringToNumber(_texts(texts), out_type=g.type), [float(text) for text in texts])


@case("StringToNumber", refused="could not correctly convert")
def fraction_is_no_integer(g: Builder) -> None:
    g.fetch(g.StringToNumber(_texts(["1.5"]), out_type="int32"))


_TREES = [b"pine", b"birch", b"juniper"]
# A hash function has a different path for each range of lengths.
_OF_MANY_LENGTHS = [(b"juniper " * 17)[:length] for length in (0, 3, 8, 13, 16, 17, 32, 33, 64, 65, 129)]


@case({"StringToHashBucket": hashes.murmur, "StringToHashBucketFast": hashes.fingerprint})
def into_a_thousand_buckets(g: Builder, hash_of: Callable[[bytes], int]) -> None:
    g.expect(g.op(_texts(_TREES), num_buckets=1000), [hash_of(tree) % 1000 for tree in _TREES])


@case("StringToHashBucketStrong")
def with_a_secret_key(g: Builder) -> None:
    key = (123, 456)
    g.expect(g.op(_texts(_TREES), num_buckets=1000, key=key), [hashes.siphash(key, tree) % 1000 for tree in _TREES])


@case({"StringToHashBucket": hashes.murmur, "StringToHashBucketFast": hashes.fingerprint})
def of_short_and_long_strings(g: Builder, hash_of: Callable[[bytes], int]) -> None:
    g.expect(g.op(_texts(_OF_MANY_LENGTHS), num_buckets=2**62), [hash_of(text) % 2**62 for text in _OF_MANY_LENGTHS])


@case("StringToHashBucketStrong")
def short_and_long_strings_with_a_key(g: Builder) -> None:
    key = (123, 456)
    expected = [hashes.siphash(key, text) % 2**62 for text in _OF_MANY_LENGTHS]
    g.expect(g.op(_texts(_OF_MANY_LENGTHS), num_buckets=2**62, key=key), expected)


@case("Fingerprint")
def eight_bytes_for_each_row(g: Builder) -> None:
    rows = g.sample(2, 5, dtype="uint8")
    expected = [list(hashes.fingerprint(row.tobytes()).to_bytes(8, "little")) for row in rows]
    g.expect(g.Fingerprint(rows, "farmhash64"), expected)
