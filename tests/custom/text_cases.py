"""Cases for the ops of tensorflow-text whose inputs, mostly serialized models, no guess from a schema supplies."""

import ctypes
import functools
import importlib.util
import os
import struct
from pathlib import Path

import numpy as np

from opdoc.cases.kit import array, case
from opdoc.registry.installed import installed_tensorflow

TEXT = array(["a tall tree"], "string")


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def piece(text, kind=1):
    return field(1, field(1, text.encode()) + b"\x15" + struct.pack("<f", -1) + bytes([0x18, kind]))


# A SentencePiece ModelProto. Its three words have the ids 3, 4 and 5.
PIECES = b"".join([piece("<unk>", 2), piece("<s>", 3), piece("</s>", 3), *map(piece, ["▁a", "▁tall", "▁tree"])])
FLAGS = {"add_bos": False, "add_eos": False, "reverse": False}


@functools.cache
def built(module, function, *arguments):
    """A model from one of the wheel's own builders. Importing the package instead would import TensorFlow."""
    ctypes.CDLL(installed_tensorflow().folder / "libtensorflow_framework.so.2")
    path = Path(os.environ["OPDOC_TEST_TENSORFLOW_TEXT"], "tensorflow_text/core/pybinds", f"{module}.so")
    builder = importlib.util.module_from_spec(importlib.util.spec_from_file_location(module, path))
    builder.__spec__.loader.exec_module(builder)
    return np.frombuffer(getattr(builder, function)(*arguments), np.uint8)


def wordpieces():
    words = ("[UNK]", "a", "tall", "tr", "##ee")
    return built(
        "pywrap_fast_wordpiece_tokenizer_model_builder",
        "build_fast_wordpiece_model",
        words,
        9,
        "##",
        "[UNK]",
        False,
        True,
    )


def phrases():
    return built(
        "pywrap_phrase_tokenizer_model_builder",
        "build_phrase_model",
        ("<UNK>", "a", "tall tree"),
        "<UNK>",
        True,
        0,
        False,
    )


@case("SentencepieceOp", "SentencepieceVocabSizeOp")
def vocabulary(g):
    g.expect(g.SentencepieceVocabSizeOp(g.SentencepieceOp(model=PIECES)), 6)


@case("SentencepieceIdToStringOp", "SentencepieceStringToIdOp")
def lookup(g):
    model = g.SentencepieceOp(model=PIECES)
    g.expect(g.SentencepieceStringToIdOp(model, ["▁tall"]), [4])
    g.expect(g.SentencepieceIdToStringOp(model, [5]), array(["▁tree"], "string"))


@case("SentencepieceTokenizeOp", "SentencepieceTokenizeWithOffsetsOp")
def words(g):
    g.expect(g.op(g.SentencepieceOp(model=PIECES), TEXT, 0, 1.0, **FLAGS)[:2], ([3, 4, 5], [0, 3]))


@case("SentencepieceDetokenizeOp")
def sentence(g):
    g.expect(g.op(g.SentencepieceOp(model=PIECES), [3, 4, 5], [0, 3], **FLAGS), TEXT)


@case("TFText>FastSentencepieceTokenize")
def fast_words(g):
    model = built("pywrap_model_converter", "convert_sentencepiece_model", PIECES + NORMALIZER)
    g.expect(g.op(model, TEXT, 0, 1.0, **FLAGS), ([3, 4, 5], [0, 3]))


@case("TFText>FastSentencepieceDetokenize")
def fast_sentence(g):
    model = built("pywrap_model_converter", "convert_sentencepiece_model_for_decoder", PIECES + NORMALIZER)
    g.expect(g.op(model, [3, 4, 5], np.int32([0, 3])), TEXT)


# The converter wants a table of replacements: its size in bytes, a trie with no entry, and no strings.
_TABLE = struct.pack("<I", 1024) + bytes(1024) + b"\0"
NORMALIZER = b"\x1a\x88\x08" + b"\x12\x85\x08" + _TABLE


@case("FastWordpieceTokenizeWithOffsets")
def subwords(g):
    g.expect(g.op(TEXT, wordpieces())[1:], ([1, 2, 3, 4], [0, 4], [0, 2, 7, 9], [1, 6, 9, 11]))


@case("TFText>FastWordpieceDetokenize")
def joined_subwords(g):
    g.expect(g.op([1, 2, 3, 4], [0, 4], wordpieces()), TEXT)


@case("PhraseTokenize")
def two_phrases(g):
    g.expect(g.op(TEXT, phrases())[1:], ([1, 2], [0, 2]))


@case("TFText>PhraseDetokenize")
def joined_phrases(g):
    g.expect(g.op([1, 2], [0, 2], phrases()), TEXT)


@case("FastBertNormalize")
def control_characters(g):
    model = built("pywrap_fast_bert_normalizer_model_builder", "build_fast_bert_normalizer_model", False)
    g.expect(g.op(array(["a\x07b"], "string"), model).output_values, array(["a b"], "string"))


@case("TokenizerFromLogits")
def split_or_merge(g):
    split, merge = [1, 0], [0, 1]
    tokens = g.op(array(["abc"], "string"), np.float32([[split, merge, split]]), True).output_values
    g.expect(tokens, array(["ab", "c"], "string"))
