"""Colouring source code. Pygments would take longer over the site's 20,000 blocks than all the rest of the build."""

import html
import keyword
import re
from collections.abc import Callable
from functools import cache, lru_cache

from markupsafe import Markup

_NUMBER = r"(?<![\w.])(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)[A-Za-z]{0,3}\b"
_QUOTED = r'"(?:[^"\\]|\\.)*+"?'  # An unclosed string ends with its line, which keeps the cost linear.
_C_KEYWORDS = "false true new void bool byte char double float int long short return for using public static const"

# For each of Pygments' lexer names: what starts a comment, what a string looks like, and the keywords that we print.
_SYNTAX = {
    "csharp": ("//", _QUOTED, f"{_C_KEYWORDS} foreach in null sbyte string this uint ulong ushort var"),
    "cpp": ("//", f"L?{_QUOTED}", f"{_C_KEYWORDS} array auto delete each gcnew in namespace nullptr signed unsigned"),
    "java": ("//", _QUOTED, f"{_C_KEYWORDS} boolean class extends final implements import null throws try var"),
    "vb": (
        "'",
        '"[^"]*"?',
        "As Boolean Byte Dim Double Each End False For Function Imports In Integer Long Module New Next Nothing Of "
        "Optional Public SByte Short Single String Sub True UInteger ULong UShort Using false true",
    ),
    "fsharp": (
        "//",
        _QUOTED,
        "bool do false float float32 for fun in int int64 let member new null open static string true use",
    ),
    "python": ("#", f"[bfr]?(?:{_QUOTED}|(?<!\\w\\w)'(?:[^'\\\\]|\\\\.)*+'?)", " ".join(keyword.kwlist)),
}
_ALIASES = {"c#": "csharp", "c++": "cpp", "vb.net": "vb", "vbnet": "vb", "py": "python", "pycon": "python"}


def highlight(source: str, lexer: str) -> Markup:
    """`source` as HTML, coloured if the language is known."""
    lexer = _ALIASES.get(lexer, lexer)
    if lexer not in _SYNTAX:
        return Markup(_escape(source))
    if lexer == "fsharp" and (comment := re.search(r"(?ms)^\(\* .*^\*\)$", source)):
        before, after = (highlight(part, lexer) for part in (source[: comment.start()], source[comment.end() :]))
        return Markup(f"{before}<span class=c>{_escape(comment[0])}</span>{after}")
    return Markup("\n".join(map(_line_colourer(lexer), source.split("\n"))))


class _Tokens(dict[str, str]):
    """The coloured form of each token of one language. Most have been met before, so colouring is a look-up."""

    def __init__(self, comment: str, string: str, keywords: str) -> None:
        self.split = re.compile(rf"[ \t,;=(){{}}\[\]]+|{comment}.*|{string}|{_NUMBER}|[A-Za-z_@]\w*(?: ?\()?|.").findall
        self._literal = re.compile(rf"(?P<c>{comment})|(?P<s>{string})|(?P<n>[0-9])")
        self._keywords = frozenset(keywords.split())

    def __missing__(self, token: str) -> str:
        if literal := self._literal.match(token):
            word, kind = token, literal.lastgroup
        else:
            word = token.rstrip(" (") if token[0].isalpha() else ""
            kind = "k" if word in self._keywords else "f" if word != token else "t" if word[0].isupper() else None
        self[token] = (
            f"<span class={kind}>{_escape(word)}</span>{token[len(word) :]}" if word and kind else _escape(token)
        )
        return self[token]


@cache
def _line_colourer(lexer: str) -> Callable[[str], str]:
    tokens = _Tokens(*_SYNTAX[lexer])
    return lru_cache(4096)(lambda line: "".join(map(tokens.__getitem__, tokens.split(line))))


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
