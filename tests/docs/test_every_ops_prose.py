"""TensorFlow's prose for every op, on a page and in an IDE: nothing of its meaning is lost, and no markup shows."""

import html
import re
from collections import Counter

import pytest

from opdoc.docs.prose import Prose
from opdoc.model import DType
from opdoc.registry import Source, installed_registry, load_registry
from opdoc.registry.op_lists import snapshot_bytes
from opdoc.registry.own_prose import own_summaries
from opdoc.text.doc_comments import CommentStyle
from opdoc.text.facts import documentation
from tests.docs.support import text_of

IN_AN_IDE = CommentStyle({"code": ("<code>", "</code>"), "code_block": ("<pre>", "</pre>")}, html.escape)
RENDERERS = {"page": Prose().blocks, "ide": IN_AN_IDE.render}
MATH = r"(?s)\$\$.*?\$\$|\\\\?\(.*?\\\\?\)|\\\\\[.*?\\\\\]|(?<![\w$])\$[^$\n]+\$"
# What is there to mark text up, and so may go.
MARKUP = (
    r"(?m)^ *`{3,} ?[\w+]*|^ *(?:[-*+]|\d+[.)]|#+) |^[-=| :]{3,}$|^<div.*|^ *<img.*|</div>|</?br?>|^@\w+(?:\(\w+\))?$"
    r"|\[(?=[^][]*\]\s?\(\s*http)|\]\s?\(\s*http\S*?\)|\[https[^]]*\]\([^)]*\)|\\circ"
)
TYPESET = str.maketrans("−∗ℂℝ", "-*CR")
EMPHASIS = r"(?<![\w*])(\*{1,2}|_)(?=[\w`])([^*_]+?(?:_[^*]+?)?)(?<=\S)\1(?![\w*])"


def texts():
    found = {}
    for op in installed_registry().values():
        members = (*op.inputs, *op.attrs, *op.outputs)
        found |= dict.fromkeys((op.summary, op.description, *(member.description for member in members)), op.name)
    return found.items()


def meaning(markdown):
    """Its characters, but for those that are markup. In maths these are commands, scripts and the braces that group."""

    def in_maths(match):
        formula = re.sub(r"\\(?:begin|end)\{\w+\}|\\+[A-Za-z]+|\\+[][() ]|<-|[<>]=", " ", match[0])
        shown = re.findall(r"(?<!\\)\bmax\{", match[0])
        return re.sub(r"[{}^&]|_(?![a-z]{2}|v\b)", "", formula) + "{}" * len(shown)

    text = re.sub(EMPHASIS, r"\2", re.sub(MARKUP, " ", re.sub(MATH, in_maths, markdown)))
    return Counter(re.sub(r"[\s`$\\|]", "", text).translate(TYPESET))


@pytest.mark.slow
@pytest.mark.parametrize("where", RENDERERS)
def test_no_character_of_meaning_is_lost(where):
    lost = {
        op: "".join(missing.elements())
        for markdown, op in texts()
        if (missing := meaning(markdown) - Counter(text_of(RENDERERS[where](markdown)).translate(TYPESET)))
    }
    assert lost == {}


@pytest.mark.slow
@pytest.mark.parametrize("where", RENDERERS)
def test_no_markup_shows(where):
    raw = {}
    for markdown, op in texts():
        shown = RENDERERS[where](markdown)
        words = text_of(re.sub(r"(?s)<pre.*?</pre>|<code>.*?</code>", "", shown))
        anywhere = re.findall(r"\$\$|\\\\[(\[]|\\(?:circ|frac|sqrt|mathrm|text)\b", text_of(shown))
        if found := anywhere + re.findall(r"`|===|\\[A-Za-z]{2}|\\\\|\]\(http|</?(?:div|img|br|b)\b", words):
            raw[op] = found
    assert raw == {}


@pytest.mark.parametrize(
    ("op", "shown"),
    [
        ("SparseApplyProximalAdagrad", "max{|prox_v|"),
        ("ResourceApplyAdamWithAmsgrad", "learning_rate"),
        ("TemporaryVariable", "state_ops._temporary_variable([1, 2], types.float_)\nvar_name"),
        ("GatherNd", "output[i_0, ..., i_(K-2)]"),
        ("GRUBlockCell", "h_prev ∘ r"),
    ],
)
@pytest.mark.parametrize("where", RENDERERS)
def test_formulas_say_what_was_written(where, op, shown):
    assert shown in text_of(RENDERERS[where](installed_registry()[op].description))


def test_every_op_has_a_summary_that_is_a_whole_sentence():
    unfinished = r"^$|,$|\b(?:a|an|and|as|at|of|the|to)$|\([^)]*$"
    assert [op.name for op in installed_registry().values() if re.search(unfinished, op.summary)] == []
    assert installed_registry()["Digamma"].summary.endswith("`Gamma(x)`), element-wise.")


def test_no_parameter_has_two_lists_of_dtypes():
    name = rf"\b(?:{'|'.join(DType.__members__)})\b"
    listing = rf"(?i)one of(?: the following types)?:?\s+`?{name}`?(?:,| or)\s+`?{name}"
    twice = [
        (op.name, member.name)
        for op in installed_registry().values()
        for member in (*op.inputs, *op.attrs, *op.outputs)
        if member.description and len(re.findall(listing, documentation(op, member))) > 1
    ]
    assert twice == []


def test_our_summaries_name_only_what_exists():
    registry = installed_registry()
    for name in own_summaries().keys() & registry.keys():
        op = registry[name]
        known = {*registry, *op.attrs_by_name, *(arg.name for arg in (*op.inputs, *op.outputs)), "Event", "main"}
        assert set(re.findall(r"`(\w+)`", own_summaries()[name])) <= known, name


def test_our_summary_gives_way_and_is_never_stored_as_tensorflows(tmp_path):
    registry = installed_registry()
    assert (registry["SelectV2"].has_own_summary, registry["Select"].has_own_summary) == (True, False)
    assert b"broadcast together" not in snapshot_bytes(registry.select(["SelectV2"]), "ops.pbtxt")
    (tmp_path / "mine.pbtxt").write_text('op { graph_op_name: "SelectV2" summary: "Mine." }')
    mine = load_registry(Source(api_defs=(tmp_path,)))["SelectV2"]
    assert (mine.summary, mine.has_own_summary) == ("Mine.", False)
