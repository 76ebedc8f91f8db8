"""Parsing an OpDef's Markdown, as its authors really write it. Raw HTML is never markup."""

import re
import textwrap
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_FENCE = re.compile(r"( *)(`{3,})([\w+-]*)\s*")
_INLINE_MATH = re.compile(
    r"\\\\?\((.{1,2000}?)\\\\?\)"
    r"|(?<![\w$])\$([^\s$](?:[^$\n]{0,200}[^\s$])?| (?:(?![a-z]{2})[^$\n]){1,80} )\$(?![\w$])",
    re.S,
)
_DISPLAY_MATH = re.compile(r"\$\$(.{1,4000}?)\$\$|\\\\\[(.{1,4000}?)\\\\\]", re.S)
_MULTIPLICATION = re.compile(r"(?<=[\w)\]])\*+(?=[\w(\[])")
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
        (r"<b>(`\w+`)</b>", r"**\1**"),
        (rf"<br>\n|(?<=\S)\n(?={ASSIGNMENT})", "  \n"),
        (r"\]\n\((?=https://)", "]("),
        (r"\[(https://[\w./-]+)\]\(([\w ]+)\)", r"[\2](\1)"),
    )
]
_FENCED = re.compile(r"(?ms)(^(`{3,})[^\n]*\n.*?^\2$)")


def is_plain(paragraph: str) -> bool:
    """Whether it has only words and code spans, as most argument descriptions do. Those can skip the parser."""
    return bool(_PLAIN.fullmatch(paragraph))


def parse(markdown: str) -> list[Token]:
    """markdown-it's block tokens. Inline ones include `math_inline` and `math_display`, whose content is TeX."""
    parts = _FENCED.split(_repair_code_blocks(markdown))
    for pattern, replacement in _IDIOMS:
        parts[::3] = [pattern.sub(replacement, text) for text in parts[::3]]
    del parts[2::3]  # Each fence's marker.
    return parser().parse("".join(parts))


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "lheading", "reference"])
    markdown.inline.ruler.before("escape", "math", _parse_math)
    markdown.inline.ruler.before("emphasis", "product", _parse_multiplication)
    # Only the web is a safe and meaningful target: a relative link meant a place on tensorflow.org.
    markdown.validateLink = lambda url: url.startswith(("https://", "http://"))  # type: ignore[method-assign]
    return markdown


def _parse_math(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    for kind, pattern in (("math_display", _DISPLAY_MATH), ("math_inline", _INLINE_MATH)):
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                # Some authors doubled the backslashes of commands, to get them past Markdown.
                state.push(kind, "math", 0).content = re.sub(
                    r"\\\\(?=[A-Za-z]{2})", r"\\", match[1] or match[2]
                ).strip()
            state.pos = match.end()
            return True
    return False


def _parse_multiplication(state: StateInline, silent: bool) -> bool:
    """Keeps the stars of `a*b*c` and `x**2`, which Markdown would take for emphasis."""
    match = _MULTIPLICATION.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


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
