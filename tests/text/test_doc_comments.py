import html
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opdoc.text import tex
from opdoc.text.doc_comments import CommentStyle

TAGS = {name: (f"<{name}>", f"</{name}>") for name in ("paragraph", "code", "code_block", "em", "list_item")}
STYLE = CommentStyle(TAGS | {"link": ('<link to="{href}">', "</link>")}, html.escape)
FRAGMENTS = [*"`*_$\\()[]<>&|#-{}^\n ", "```", "$$", "\\\\(", "\\frac", ">>> ", "    ", "\n\n", "word", "(https://a.b)"]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Plain `x` text.\n\nMore.", "Plain <code>x</code> text.\n<paragraph>More.</paragraph>"),
        ("a*b*c and x**2, but *this*", "a*b*c and x**2, but <em>this</em>"),
        (r"Gives \\(y = |x|\\).", "Gives <code>y = |x|</code>."),
        ("Costs $5 or $6", "Costs $5 or $6"),
        ("<b>bold</b> & co", "&lt;b&gt;bold&lt;/b&gt; &amp; co"),
        ("[a](javascript:x) [b](https://b.example)", '[a](javascript:x) <link to="https://b.example">b</link>'),
        ("Like\n      ```python\n      x = 1", "Like\n<code_block>x = 1</code_block>"),
        (">>> f(1)\n2", "<code_block>&gt;&gt;&gt; f(1)\n2</code_block>"),
    ],
)
def test_markdown_as_authors_write_it(markdown, expected):
    assert STYLE.render(markdown) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [(r"\frac{1}{1 + e^{-x}}", "1/(1 + e^(-x))"), (r"\sum_{i} \sqrt{\alpha_i} \le \Gamma", "∑_i sqrt(α_i) ≤ Γ")],
)
def test_tex_reads_as_text(formula, expected):
    assert tex.readable(formula) == expected


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gives_well_formed_markup_of_our_tags_alone(markdown):
    root = ElementTree.fromstring(f"<paragraph>{STYLE.render(markdown)}</paragraph>")
    assert {element.tag for element in root.iter()} <= STYLE.tags.keys()
