"""TeX as a line of text, for places that cannot typeset it, such as an IDE's tooltip.

The libraries for this change what a formula says: pylatexenc turns `t^{a-1}` into `t^a-1`, and flatlatex turns
`learning_rate` into a subscript and leaves `\\text` as it is.
"""

import re
import unicodedata

_SYMBOLS = {
    "approx": "≈",
    "cdot": "·",
    "cdots": "…",
    "dots": "…",
    "ge": "≥",
    "geq": "≥",
    "in": "∈",
    "infty": "∞",
    "int": "∫",
    "lambda": "λ",
    "ldots": "…",
    "le": "≤",
    "leq": "≤",
    "ne": "≠",
    "neq": "≠",
    "partial": "∂",
    "prod": "∏",
    "rightarrow": "→",
    "sum": "∑",
    "times": "×",
    "to": "→",
    **dict.fromkeys(("left", "right", "limits", "mathrm", "mathbf", "mathbb", "text", "operatorname", "bf"), ""),
}
_INNERMOST = re.compile(r"\\frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}|(\\sqrt|[_^])\s*\{([^{}]*)\}")
_MAX_NESTING = 12


def readable(tex: str) -> str:
    r"""`\frac{1}{1 + e^{-x}}` gives `1/(1 + e^(-x))`."""
    text = " ".join(tex.split())
    for _ in range(_MAX_NESTING):
        text = _INNERMOST.sub(_flatten, text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _symbol(command[1]), text)
    return re.sub(r"\\(.)|[{}]", lambda mark: {",": " ", ";": " ", "\\": ";"}.get(mark[1], mark[1] or ""), text)


def _flatten(match: re.Match[str]) -> str:
    numerator, denominator, operator, operand = match.groups()
    if operator is None:
        return f"{_bracketed(numerator)}/{_bracketed(denominator)}"
    return f"sqrt({operand})" if operator == r"\sqrt" else operator + _bracketed(operand)


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"\\?\w+", text) else f"({text})"


def _symbol(command: str) -> str:
    if command in _SYMBOLS:
        return _SYMBOLS[command]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if command[0].isupper() else 'SMALL'} LETTER {command}")
    except KeyError:
        return command
