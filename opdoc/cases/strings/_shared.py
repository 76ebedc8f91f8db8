"""Texts for the specs to draw from."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, Size, Tensor

TEXTS = (
    "oak",
    "Red Oak",
    "",
    "  two  spaces ",
    "\ttab, and line\r\n",
    "a=1, b=22,,c=",
    ",",
    "<>a<><>b<>",
    "banana",
    "aaa",
    "Érable rosé",
    "Straße İ ΟΔΟΣ ǅ ﬁ",
    "木🌳",
    "e\u0301\u00a0\u3000",
    "just past the twenty-two bytes that are stored inline",
)
SMALL_DIMS = Dims(size=Size(high=23))
ANY_TEXTS = {0: Tensor(among=TEXTS), "dims": SMALL_DIMS}


def each(function: Callable[..., Any], *arrays: Any, gives: type = object) -> Array:
    return np.asarray(np.vectorize(cache(function), otypes=[gives])(*arrays))


def is_malformed(texts: Array) -> Array:
    """Which are not UTF-8."""
    return each(lambda text: text.decode(errors="ignore").encode() != text, texts, gives=bool)


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")
