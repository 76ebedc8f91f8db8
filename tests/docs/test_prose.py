"""Prose, maths and code as HTML."""

import random
import re
from xml.etree import ElementTree

import pytest

from opdoc.docs.highlight import highlight
from opdoc.docs.mathml import mathml
from opdoc.docs.prose import Prose
from tests.docs.support import text_of

OPS = {"Add", "MatMul", "Conv2D"}
PROSE = Prose(lambda name, shown: f"[{shown}]" if name in OPS else shown)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Add it to MatMul, `Add` or Conv2D.", "<p>Add it to [MatMul], [<code>Add</code>] or [Conv2D].</p>"),
        ("Use Add, the Add op, and not x.MatMul", "<p>Use [Add], the [Add] op, and not x.MatMul</p>"),
        ("One\ntwo\n\nThree", "<p>One two</p><p>Three</p>"),
        ("Two:\n- a\n- b", "<p>Two:</p><ul><li>a</li><li>b</li></ul>"),
        ("[MatMul](https://example.com/?a&b)", '<p><a href="https://example.com/?a&amp;b">MatMul</a></p>'),
        ("See https://example.com/a.", '<p>See <a href="https://example.com/a">https://example.com/a</a>.</p>'),
        ("[x](javascript:go()) <b>", "<p>[x](javascript:go()) &lt;b&gt;</p>"),
        ("Update:\nm = m + g\nv = v - m", "<p>Update:<br>m = m + g<br>v = v - m</p>"),
        ("@compatibility(c)\nAlike.\n@end_compatibility", "<p><strong>Compatibility with c:</strong>\nAlike.</p>"),
        (
            '<div style="">\n<img src="https://example.com/a.png" alt>\n</div>',
            '<p><a href="https://example.com/a.png">See the figure.</a></p>',
        ),
        ("```\n</div>\n```", '<pre tabindex="0"><code>&lt;/div&gt;</code></pre>'),
        ("Pay 5 $ now and 6 $ later", "<p>Pay 5 $ now and 6 $ later</p>"),
        ("# Title", "<h3>Title</h3>"),
    ],
)
def test_blocks(markdown, expected):
    assert PROSE.blocks(markdown) == expected


def test_tables_code_and_maths_are_rendered():
    shown = PROSE.blocks("a | b\n-|-\n1 | \\\\(x^2\\\\)\n\n  ```python\n  if x < 1: pass\n  ```")
    assert re.search("<table>.*<td><math .*<msup><mi>x</mi><mn>2</mn></msup>", shown)
    assert "<span class=k>if</span> x &lt; " in shown


@pytest.mark.parametrize(
    "tex",
    [
        r"\text{<script>go()</script>}",
        r"\text{&#x3c;img src=x&#x3e;}",
        r"\href{javascript:go()}{x}",
        r'\style{position:fixed}{x} \class{a" onclick="go()}{y}',
        r'\hspace{1" onclick="go()}',
        r"\newcommand{\a}{\a\a}\a",
        r"\frac{",
        "x" + "^{" * 1500,
    ],
    ids=range(8),
)
def test_tex_cannot_smuggle_markup(tex):
    for element in ElementTree.fromstring(mathml(tex, is_display=False)).iter():
        assert element.tag in ("code", "span") or element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & set(element.attrib)
        assert element.get("class") in (None, "equation inline")


@pytest.mark.parametrize("lexer", ["csharp", "vb", "cpp", "fsharp", "java", "python", "unknown"])
def test_colouring_never_changes_the_text(lexer):
    rng = random.Random(lexer)
    pieces = ['"', "'", "\\", "//", "#", "<b>", "&lt;", "new", "X (", "1e-3f", "\n", " ", "\n(* ", "\n*)\n", "é"]
    for _ in range(300):
        source = "".join(rng.choices(pieces, k=12))
        coloured = highlight(source, lexer)
        assert text_of(coloured) == source
        assert set(re.findall(r"</?(\w+)", coloured)) <= {"span"}
