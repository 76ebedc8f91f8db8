"""Parsing an OpDef's Markdown, as its authors really write it. Raw HTML is never markup."""

import re
import textwrap
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from opdoc.text import tex

_FENCE = re.compile(r"( *)(`{3,})([\w+-]*)\s*")
_INLINE_MATH = re.compile(
    r"\\\\?\((.{1,2000}?)\\\\?\)"
    r"|(?<![\w$])\$([^\s$](?:[^$\n]{0,200}[^\s$])?| (?:(?![a-z]{2})[^$\n]){1,80} )\$(?![\w$])",
    re.S,
)
_DISPLAY_MATH = re.compile(r"\$\$(.{1,4000}?)\$\$|\\\\\[(.{1,4000}?)\\\\\]", re.S)
_MATH_IN_CODE = re.compile(r"\\\\\((.{1,200}?)\\\\\)")
# The stars of `a*b*c` and `x**2`, and the underscores of `_private` and `float_`, which Markdown takes for emphasis.
_LITERAL = re.compile(r"(?<=[\w)\]])\*+(?=[\w(\[])|_+")
_UNDERLINED = re.compile(r"(?<![^\s(])_([A-Za-z]+(?: [A-Za-z]+){0,5})_(?=[,.:;)]?(?:\s|$))")
_PLAIN = re.compile(
    r"""(?=[A-Za-z`])(?:[A-Za-z0-9 ,.;:()"'/=+-]|(?<=[a-z0-9])_(?=[a-z0-9])|`[^`\n ][^`\n]*(?<! )`(?!`))*"""
)
ASSIGNMENT = r"[A-Za-z]\S{0,80} (?:[-+*]?=|<-) "  # How a line of pseudo-code starts.

# The habits of TensorFlow's authors, and the Markdown that says the same. A figure is a link, so nothing is fetched.
_IDIOMS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^<div [^<>]*>\s*<img [^<>]*?src=.(https://[\w./-]+)[^<>]*>\s*</div>", r"[See the figure.](\1)"),
        (r"^@compatibility\((\w+)\)$", r"\n**Compatibility with \1:**"),
        (r"^(@end_compatibility|</div>)$", ""),
        (r"^(\w.{0,80})\n={3,}$", r"# \1"),
        (r"^ +(?=\$\$.*\$\$$)", ""),
        (r"(?<= )\\\\(\w)\\\\(?=[ .,])", r"$\1$"),
        (r"^( {0,3}(?:E\.g\.|Args|Returns|\w.*:))\n(?= {4,}\w+(?: =|:) )", r"\1\n\n"),
        (r"<b>(`\w+`)</b>", r"**\1**"),
        (rf"<br>\n|(?<=\S)\n(?={ASSIGNMENT})", "  \n"),
        (r"\]\n\((?=https://)", "]("),
        (r"\[(https://[\w./-]+)\]\(([\w ]+)\)", r"[\2](\1)"),
    )
]
_BARE_RING = re.compile(r"(?<= )\\circ(?=\s)")
_OPENING_BACKTICK = re.compile(r"(?<![^\s(\[])`(?=\S)")
_FENCED = re.compile(r"(?ms)(^(`{3,})[^\n]*\n.*?^\2$)")


def is_plain(paragraph: str) -> bool:
    """Whether it has only words and code spans, as most argument descriptions do. Those can skip the parser."""
    return bool(_PLAIN.fullmatch(paragraph))


def parse(markdown: str) -> list[Token]:
    """markdown-it's block tokens. Inline ones include `math_inline` and `math_display`, whose content is TeX."""
    parts = _FENCED.split(_repair_code_blocks(_BARE_RING.sub("\N{RING OPERATOR}", markdown)))
    parts[::3] = ["\n\n".join(map(_without_stray_backticks, text.split("\n\n"))) for text in parts[::3]]
    for pattern, replacement in _IDIOMS:
        parts[::3] = [pattern.sub(replacement, text) for text in parts[::3]]
    del parts[2::3]  # Each fence's marker.
    return _with_readable_code(parser().parse("".join(parts)))


def parse_line(text: str) -> list[Token]:
    """Likewise for a place that holds no blocks."""
    return _with_readable_code(parser().parseInline(_without_stray_backticks(text)))


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "lheading", "reference"])
    markdown.inline.ruler.before("escape", "math", _parse_math)
    markdown.inline.ruler.before("emphasis", "literal", _parse_literal)
    # Only the web is a safe and meaningful target: a relative link meant a place on tensorflow.org.
    markdown.validateLink = lambda url: url.startswith(("https://", "http://"))  # type: ignore[method-assign]
    return markdown


def _parse_math(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    for kind, pattern in (("math_display", _DISPLAY_MATH), ("math_inline", _INLINE_MATH)):
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "math", 0).content = tex.as_meant(match[1] or match[2])
            state.pos = match.end()
            return True
    return False


def _parse_literal(state: StateInline, silent: bool) -> bool:
    if match := _UNDERLINED.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("em_open", "em", 1)
            state.push("text", "", 0).content = match[1]
            state.push("em_close", "em", -1)
    elif match := _LITERAL.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else match[0]
    if match:
        state.pos = match.end()
    return bool(match)


def _with_readable_code(tokens: list[Token]) -> list[Token]:
    """Maths cannot be typeset inside code, where some authors put it."""
    for token in tokens:
        if token.type in ("code_inline", "code_block"):
            code = textwrap.dedent(token.content) if token.block else token.content
            token.content = _MATH_IN_CODE.sub(lambda math: tex.readable(math[1]), code)
        _with_readable_code(token.children or [])
    return tokens


def _without_stray_backticks(paragraph: str) -> str:
    """One that lacks its partner would turn the words between the later spans into code, and the code into words."""
    if paragraph.count("`") % 2 == 0 or "``" in paragraph or paragraph.startswith(("    ", "\t")):
        return paragraph
    places = [match.start() for match in re.finditer("`", paragraph)]
    opens = [bool(_OPENING_BACKTICK.match(paragraph, place)) for place in places]
    pairs = range(0, len(places) - 1, 2)
    stray = places[next((at for at in pairs if not opens[at] or opens[at + 1]), -1)]
    is_alone = not (paragraph[stray - 1 : stray] + paragraph[stray + 1 : stray + 2]).strip(" \n'\"")
    return paragraph if is_alone else paragraph[:stray] + paragraph[stray + 1 :]


def _repair_code_blocks(markdown: str) -> str:
    """Unindents each fenced block and closes it, and fences bare `>>>` sessions."""
    if "```" not in markdown and ">>>" not in markdown:
        return markdown
    repaired = []
    lines = iter(markdown.splitlines())
    for line in lines:
        fence = _FENCE.fullmatch(line)
        if not fence and not line.lstrip().startswith(">>> "):
            repaired.append(line)
            continue
        block = [] if fence else [line]
        for line in lines:
            if fence and line.rstrip().endswith(fence[2]):
                block.append(line.rstrip().rstrip("`"))
                break
            if not fence and not line.strip():
                break
            block.append(line)
        content = textwrap.dedent("\n".join(block)).strip("\n")
        marker = "`" * max(3, 1 + max(map(len, re.findall("`+", content)), default=0))
        repaired += ["", marker + (fence[3] if fence else "pycon"), content, marker, ""]
    return "\n".join(repaired)
