"""Colouring source code. Pygments would take longer over the site's 20,000 blocks than all the rest of the build."""

import html
import keyword
import re
from functools import cache

from markupsafe import Markup

_NUMBER = r"(?<![\w.])(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)[A-Za-z]{0,3}\b"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_C_KEYWORDS = "false true new void bool byte char double float int long short return for using public static const"

# For each of Pygments' lexer names: what starts a comment, what a string looks like, and the keywords that we print.
_SYNTAX = {
    "csharp": ("//", _QUOTED, f"{_C_KEYWORDS} foreach in null sbyte string this uint ulong ushort var"),
    "cpp": ("//", f"L?{_QUOTED}", f"{_C_KEYWORDS} array auto delete each gcnew in namespace nullptr signed unsigned"),
    "java": ("//", _QUOTED, f"{_C_KEYWORDS} boolean class extends final implements import null throws try var"),
    "vb": (
        "'",
        '"[^"]*"',
        "As Boolean Byte Dim Double Each End False For Function Imports In Integer Long Module New Next Nothing Of "
        "Optional Public SByte Short Single String Sub True UInteger ULong UShort Using false true",
    ),
    "fsharp": (
        "//",
        _QUOTED,
        "bool do false float float32 for fun in int int64 let member new null open static string true use",
    ),
    "python": ("#", f"[bfr]?(?:{_QUOTED}|'(?:[^'\\\\]|\\\\.)*')", " ".join(keyword.kwlist)),
}
_ALIASES = {"c#": "csharp", "c++": "cpp", "vb.net": "vb", "vbnet": "vb", "py": "python", "pycon": "python"}
_LONGEST_LINE = 2000  # An unclosed quote makes the cost of a line quadratic.


def highlight(source: str, lexer: str) -> Markup:
    """`source` as HTML, coloured if the language is known."""
    lexer = _ALIASES.get(lexer, lexer)
    if lexer not in _SYNTAX:
        return Markup(_escape(source))
    if lexer == "fsharp" and (comment := re.search(r"(?ms)^\(\* .*^\*\)$", source)):
        before, after = (highlight(part, lexer) for part in (source[: comment.start()], source[comment.end() :]))
        return Markup(f"{before}<span class=c>{_escape(comment[0])}</span>{after}")
    return Markup("\n".join(map(_lines(lexer).__getitem__, source.split("\n"))))


class _Lines(dict[str, str]):
    """Coloured lines of one language. Most lines of generated code have been met before."""

    def __init__(self, comment: str, string: str, keywords: str) -> None:
        self._tokens = re.compile(
            rf"(?P<c>{comment}.*)|(?P<s>{string})|(?P<n>{_NUMBER})|[A-Za-z_@]\w*(?P<f> ?\()?|[<>&]"
        )
        self._keywords = frozenset(keywords.split())

    def __missing__(self, line: str) -> str:
        self[line] = coloured = self._tokens.sub(self._colour, line) if len(line) < _LONGEST_LINE else _escape(line)
        return coloured

    def _colour(self, token: re.Match[str]) -> str:
        text, kind = token[0], token.lastgroup
        if kind in ("c", "s", "n"):
            return f"<span class={kind}>{_escape(text)}</span>"
        word = text.rstrip(" (")
        kind = "k" if word in self._keywords else kind or ("t" if word[0].isupper() else None)
        return f"<span class={kind}>{word}</span>{text[len(word) :]}" if kind else _escape(text)


@cache
def _lines(lexer: str) -> _Lines:
    return _Lines(*_SYNTAX[lexer])


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
