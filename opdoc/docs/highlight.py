"""Colouring source code. Pygments would take longer over the site's 20,000 blocks than all the rest of the build."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache

from markupsafe import Markup

from opdoc.languages import LANGUAGES, language_class
from opdoc.languages.lexicon import Lexicon

_PLAIN = " \t,;=(){}[]"  # These go with the token after them, which halves the look-ups.
_NUMBER = r"(?<![\w.])(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)[A-Za-z]{0,3}\b"


def highlight(source: str, lexer: str) -> Markup:
    """`source` as HTML, coloured if the language is known."""
    lexicon = _lexicons().get(lexer)
    if lexicon is None:
        return Markup(_escape(source))
    if lexicon.block_comment and (comment := re.search(lexicon.block_comment, source)):
        before, after = (highlight(part, lexer) for part in (source[: comment.start()], source[comment.end() :]))
        return Markup(f"{before}<span class=c>{_escape(comment[0])}</span>{after}")
    return Markup("\n".join(map(_line_colourer(lexicon), source.split("\n"))))


@cache
def _lexicons() -> dict[str, Lexicon]:
    """By every name that a language goes by."""
    languages = map(language_class, LANGUAGES)
    return {name: one.lexicon for one in languages for name in (one.lexer, *one.lexicon.aliases)}


class _Tokens(dict[str, str]):
    """The coloured form of each token of one language. Most have been met before, so colouring is a look-up."""

    def __init__(self, lexicon: Lexicon) -> None:
        comment, string = lexicon.line_comment, lexicon.string
        token = rf"{comment}.*|{string}|[A-Za-z_@]\w*(?: ?\()?|{_NUMBER}|.|$"
        self.split = re.compile(rf"(?=.)[{re.escape(_PLAIN)}]*+(?:{token})").findall
        self._literal = re.compile(rf"(?P<c>{comment})|(?P<s>{string})|(?P<n>[0-9])")
        self._keywords = frozenset(lexicon.keywords.split())

    def __missing__(self, token: str) -> str:
        if (rest := token.lstrip(_PLAIN)) != token:
            self[token] = token.removesuffix(rest) + (rest and self[rest])
            return self[token]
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
def _line_colourer(lexicon: Lexicon) -> Callable[[str], str]:
    tokens = _Tokens(lexicon)
    return lru_cache(4096)(lambda line: "".join(map(tokens.__getitem__, tokens.split(line))))


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
