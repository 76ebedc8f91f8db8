"""An OpDef's Markdown as HTML, in which the names of other ops are links. No text is ever taken for markup."""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it.token import Token
from markupsafe import Markup

from opdoc.docs.highlight import highlight
from opdoc.docs.mathml import mathml
from opdoc.text import markup

# Given a name and the HTML that shows it: that HTML as a link, or as it is if the name is no other op's.
Linker = Callable[[str, str], str]

# `MatMul` and `Conv2D` can only be ops, but `Add` and `If` are words unless the sentence says otherwise.
OP_NAME = re.compile(r"(?<![\w.])([A-Z][a-z]+[A-Z\d]\w*|[A-Z]{2,}[a-z\d]\w*|(?<=[Uu]se )[A-Z]\w+|[A-Z]\w+(?= op))")
_URL = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:)\]'])""")
_LINE_BREAK = re.compile(rf"(?<=\S)\n(?=[A-Za-z`])(?!{markup.ASSIGNMENT})")  # A line break inside a paragraph.
_HTML_BY_TOKEN = {
    "table_open": '<div class="scroll" tabindex="0"><table>',
    "table_close": "</table></div>",
    "heading_open": "<h3>",  # Whatever their level, they come under a section of the page.
    "heading_close": "</h3>",
    "link_close": "</a>",
    "softbreak": "\n",
}


class Prose:
    def __init__(self, link: Linker = lambda name, shown: shown) -> None:
        self._link = link

    def blocks(self, markdown: str) -> Markup:
        if not markdown:
            return Markup()
        paragraphs = _LINE_BREAK.sub(" ", markdown).split("\n\n")
        if all(map(markup.is_plain, paragraphs)):
            return Markup("".join(f"<p>{self._plain(paragraph)}</p>" for paragraph in paragraphs))
        return Markup("".join(self._render(markup.parse(markdown))))

    def line(self, markdown: str) -> Markup:
        """For a place that holds no blocks, such as a summary."""
        text = " ".join(markdown.split())
        return Markup(self._plain(text) if markup.is_plain(text) else "".join(self._render(markup.parse_line(text))))

    def _plain(self, text: str) -> str:
        parts = enumerate(text.split("`"))
        return "".join(self._code(part) if position % 2 else self._words(part) for position, part in parts)

    def _words(self, text: str) -> str:
        if "://" in text and len(parts := _URL.split(text)) > 1:
            return "".join(
                f'<a href="{html.escape(part)}">{html.escape(part)}</a>' if position % 2 else self._words(part)
                for position, part in enumerate(parts)
            )
        return OP_NAME.sub(lambda name: self._link(name[0], name[0]), html.escape(text, quote=False))

    def _code(self, text: str) -> str:
        return self._link(text.removesuffix("()"), f"<code>{html.escape(text, quote=False)}</code>")

    def _render(self, tokens: Sequence[Token]) -> Iterator[str]:
        in_link = False
        for token in tokens:
            in_link = token.type == "link_open" or (in_link and token.type != "link_close")
            if token.type == "inline":
                yield from self._render(token.children or ())
            elif token.type == "text":
                yield html.escape(token.content) if in_link else self._words(token.content)
            elif token.type == "code_inline":
                yield f"<code>{html.escape(token.content)}</code>" if in_link else self._code(token.content)
            elif token.type in ("fence", "code_block"):
                yield f'<pre tabindex="0"><code>{highlight(token.content.rstrip(), token.info.strip())}</code></pre>'
            elif token.tag == "math":
                yield mathml(token.content, is_display=token.type == "math_display")
            elif token.type == "link_open":
                yield f'<a href="{html.escape(str(token.attrs["href"]))}">'
            elif token.type == "ordered_list_open":
                yield f'<ol start="{int(token.attrs.get("start", 1))}">'
            elif token.type in _HTML_BY_TOKEN:
                yield _HTML_BY_TOKEN[token.type]
            elif not token.hidden:
                yield f"<{'/' * (token.nesting < 0)}{token.tag}>"


def plain_text(shown: str) -> str:
    """What `Prose.line` shows, for the search index and a page's description."""
    return html.unescape(re.sub("<[^>]*>", "", shown))
