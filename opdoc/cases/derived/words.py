"""Names and messages as words, so that `key_dtype`, `Tkeys` and "the key" have one in common."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+\d*[A-Z]?(?![a-z])|[A-Z]?[a-z]+\d*")


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """In lower case, and without the s of a plural."""
    return tuple(word.lower().removesuffix("s") for word in _WORD.findall(text))


def op_words(name: str) -> tuple[str, ...]:
    """Without the namespace, which all of a library's ops share."""
    return words(name.rpartition(">")[2])


def is_plural(name: str) -> bool:
    return bool(re.search(r"(?<!content)(?<![isu])s(_|$)|metadata", name.lower()))
