"""Markdown as the markup of a doc comment. A language supplies only its tags and its escaping."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from markdown_it.token import Token

from opdoc.text import markup, tex


@dataclass(frozen=True)
class CommentStyle:
    """`tags` gives the opening and closing text for each element; one that is absent leaves just its content.

    The elements are paragraph, heading, bullet_list, ordered_list, list_item, blockquote, table, tr, th, td, em,
    strong, code, code_block and link, whose opening text has `{href}` in it.
    """

    tags: Mapping[str, tuple[str, str]]
    escape: Callable[[str], str]  # Makes any text safe, in an attribute too.

    def blocks(self, markdown: str) -> list[str]:
        """Each top-level block, without its tags if it is a paragraph: languages treat the first one specially."""
        return ["".join(self._render(block)).strip() for block in _parse_blocks(markdown)]

    def render(self, markdown: str) -> str:
        """The whole text, with a first paragraph left bare."""
        blocks = zip(self.blocks(markdown), _parse_blocks(markdown), strict=True)
        return "\n".join(
            self._wrap("paragraph", text) if position and tokens[0].type == "inline" else text
            for position, (text, tokens) in enumerate(blocks)
        )

    def _wrap(self, element: str, content: str) -> str:
        opening, closing = self.tags.get(element, ("", ""))
        return opening + content + closing

    def _render(self, tokens: Iterable[Token]) -> Iterator[str]:
        for token in tokens:
            if token.type == "inline":
                yield from self._render(token.children or ())
            elif token.type in ("fence", "code_block"):
                yield self._wrap("code_block", self.escape(token.content.rstrip()))
            elif token.type == "code_inline":
                yield self._wrap("code", self.escape(token.content))
            elif token.tag == "math":
                yield self._wrap("code", self.escape(tex.readable(token.content)))
            elif token.type.endswith("break"):
                yield "\n"
            elif token.nesting == 0:
                yield self.escape(token.content)
            elif not token.hidden:
                opening, closing = self.tags.get(token.type.rpartition("_")[0], ("", ""))
                href = self.escape(str(token.attrs.get("href", "")))
                yield opening.replace("{href}", href) if token.nesting > 0 else closing + "\n" * token.block


@cache
def _parse_blocks(markdown: str) -> list[list[Token]]:
    """Cached, since every language asks for the same prose."""
    paragraphs = markdown.split("\n\n")
    if all(map(markup.is_plain, paragraphs)):
        return [[_plain_paragraph(paragraph)] for paragraph in paragraphs]
    blocks: list[list[Token]] = []
    for token in markup.parse(markdown):
        if token.level == 0 and token.nesting >= 0:
            blocks.append([])
        if token.level > 0 or not token.type.startswith("paragraph"):
            blocks[-1].append(token)
    return [block for block in blocks if block[0].type != "hr"]


def _plain_paragraph(text: str) -> Token:
    parts = enumerate(text.split("`"))
    children = [Token("code_inline" if position % 2 else "text", "", 0, content=part) for position, part in parts]
    return Token("inline", "", 0, children=children)
