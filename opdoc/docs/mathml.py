"""TeX as MathML, which browsers typeset with no script and no font download."""

import html
import re
from functools import cache
from xml.etree.ElementTree import Element

# The converter passes \href, \style and \class through, and leaves text unescaped, so only its tree is trusted.
_SAFE_ELEMENTS = re.compile(
    "m(i|n|o|row|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style)"
)
_SAFE_ATTRIBUTES = re.compile("accent|columnalign|displaystyle|fence|form|linethickness|mathvariant|stretchy|width")
_MACRO = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)")  # These can expand without end.
_LONGEST_UNSCROLLED = 28  # Characters of TeX that fit a phone's screen.


@cache
def mathml(tex: str, *, is_display: bool) -> str:
    """A `math` element; or the TeX as code, if it cannot be typeset."""
    from latex2mathml.converter import convert_to_element

    display = "block" if is_display else "inline"
    try:
        content = "" if _MACRO.search(tex) else "".join(map(_serialize, convert_to_element(tex, display=display)))
    except Exception:  # Its errors share no base class.
        content = ""
    if not content:
        return f"<code>{html.escape(tex)}</code>"
    math = f'<math display="{display}" alttext="{html.escape(tex)}">{content}</math>'
    if is_display or len(tex) > _LONGEST_UNSCROLLED:  # MathML does not wrap, so it has to scroll.
        return f'<span class="equation {display}" tabindex="0">{math}</span>'
    return math


def _serialize(element: Element) -> str:
    tag = element.tag if _SAFE_ELEMENTS.fullmatch(element.tag) else "mrow"
    text = html.unescape(element.text or "")
    if tag == "mi" and text == "&":  # An alignment mark outside a table.
        return "<mrow></mrow>"
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.items() if _SAFE_ATTRIBUTES.fullmatch(name)
    )
    return f"<{tag}{attributes}>{html.escape(text)}{''.join(map(_serialize, element))}</{tag}>"
