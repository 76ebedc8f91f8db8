"""Regular expressions, on generated inputs."""

import re

from opdoc.cases.kit import Array, OneOf, Partial, spec
from opdoc.cases.strings._shared import ANY_TEXTS, decoded, each, is_malformed

# These mean the same to RE2 and to Python. Each has a group.
PATTERNS = OneOf("([a-z]+)", r"(\w)=\d*", "(a*)", "^(.)", "(a|an|ana)", r"\b(\w+?)", "(?i)(.*OAK)", "([^ -~]).*", "()")


def _full_match(input: Array, pattern: str | bytes) -> Partial:
    compiled = _compiled(pattern)
    return Partial(each(lambda text: bool(compiled.fullmatch(decoded(text))), input, gives=bool), is_malformed(input))


def _replace(input: Array, pattern: str | bytes, rewrite: str | bytes, replace_global: bool) -> Partial:
    compiled, template = _compiled(pattern), _as_text(rewrite).replace(r"\0", r"\g<0>")

    def replaced(text: bytes) -> bytes:
        whole, result, at, end = decoded(text), "", 0, -1
        # Unlike Python, RE2 takes no empty match where the last match ended, and looks no further at that place.
        while at <= len(whole) and (end < 0 or replace_global) and (match := compiled.search(whole, at)):
            if match.end() > end:
                result, end = result + whole[max(end, 0) : match.start()] + match.expand(template), match.end()
            at = match.end() + (match.end() == match.start())
        return (result + whole[max(end, 0) :]).encode()

    return Partial(each(replaced, input), is_malformed(input))


def _as_text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode()


def _compiled(pattern: str | bytes) -> re.Pattern[str]:
    return re.compile(_as_text(pattern), re.ASCII)


spec(
    "RegexFullMatch",
    "StaticRegexFullMatch",
    domain=ANY_TEXTS | {"pattern": PATTERNS},
    reference=_full_match,
    accuracy="exact",
    invalid=[{"pattern": "(a"}],
)
spec(
    "RegexReplace",
    "StaticRegexReplace",
    domain=ANY_TEXTS | {"pattern": PATTERNS, "rewrite": OneOf("-", "", r"<\1\0>", "木\\\\")},
    reference=_replace,
    accuracy="exact",
    invalid=[{"pattern": "(a"}],
)
