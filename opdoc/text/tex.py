"""TeX as its authors meant it, and as a line of text for places that cannot typeset it, such as an IDE's tooltip.

The libraries for the latter change what a formula says: pylatexenc turns `t^{a-1}` into `t^a-1`, and flatlatex turns
`learning_rate` into a subscript and leaves `\\text` as it is.
"""

import re
import unicodedata

_SYMBOLS = {
    "approx": "≈",
    "cdot": "·",
    "cdots": "…",
    "circ": "∘",
    "dots": "…",
    "ge": "≥",
    "geq": "≥",
    "gt": ">",
    "in": "∈",
    "infty": "∞",
    "int": "∫",
    "lambda": "λ",
    "ldots": "…",
    "le": "≤",
    "leftarrow": "←",
    "leq": "≤",
    "lt": "<",
    "ne": "≠",
    "neq": "≠",
    "partial": "∂",
    "prod": "∏",
    "Re": "ℝ",
    "rightarrow": "→",
    "sum": "∑",
    "times": "×",
    "to": "→",
    **dict.fromkeys(("left", "right", "limits", "mathrm", "mathbf", "mathbb", "text", "operatorname", "bf"), ""),
}
_INNERMOST = re.compile(r"\\frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}|(\\(?!frac)[A-Za-z]+|[_^])\s*\{([^{}]*)\}")
_ACCENTS = {r"\hat": "\N{COMBINING CIRCUMFLEX ACCENT}", r"\bar": "\N{COMBINING MACRON}"}
_SHOWN_BRACES = {r"\{": "\ue000", r"\}": "\ue001"}  # Out of the way of those that group.
_MAX_NESTING = 12

# Many formulas are pseudo-code between dollars. These are its habits, and the TeX that shows the same.
_HABITS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\\\(?=[A-Za-z]{2})", r"\\"),  # Backslashes were doubled to get them past Markdown.
        (r"\\{4}", r"\\\\"),
        (r"(?<![\\\w])(max|min)\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1\\{\2\\}"),
        (r" <- ", r" \\leftarrow "),
        (r" ([-+:]=) ", r" \\;\\text{\1}\\; "),
        (r" >= ", r" \\ge "),
        (r" <= ", r" \\le "),
        (r"(?<=\w)_(?=\[)", r"\\_"),
    )
]
# A command with its text, or else a name: `learning_rate` is one, but `output_i` has a subscript.
_WORD = re.compile(
    r"\\(?:text|mathrm|operatorname|begin|end)\{[^{}]*\}|\\[A-Za-z]+"
    r"|([A-Za-z]{2,}(?:_(?:[a-z]{2,}|v\b))+|[A-Za-z]{3,})( (?=[A-Za-z]{3}))?"
)


def as_meant(tex: str) -> str:
    """With the braces, underscores and spaces that TeX would swallow made to show."""
    for pattern, replacement in _HABITS:
        tex = pattern.sub(replacement, tex)
    return _WORD.sub(_upright, tex).strip()


def _upright(word: re.Match[str]) -> str:
    if not word[1]:
        return re.sub(r"(?<=[A-Za-z])_(?=[a-z]{2})", r"\\_", word[0])
    return r"\mathrm{" + word[1].replace("_", r"\_") + "}" + r"\ " * bool(word[2])


def readable(tex: str) -> str:
    r"""`\frac{1}{1 + e^{-x}}` gives `1/(1 + e^(-x))`."""
    text = re.sub(r"\\.", lambda escape: _SHOWN_BRACES.get(escape[0], escape[0]), " ".join(tex.split()))
    text = re.sub(r"\\([A-Za-z]++)(?!\s*\{)", lambda command: _symbol(command[1]), text)
    for _ in range(_MAX_NESTING):
        text = _INNERMOST.sub(_flatten, text)
    text = re.sub(r"\\(.)|[{}&]", lambda mark: {",": " ", ";": " ", "\\": ";"}.get(mark[1], mark[1] or ""), text)
    return " ".join(text.translate({ord(stand_in): brace[1] for brace, stand_in in _SHOWN_BRACES.items()}).split())


def _flatten(match: re.Match[str]) -> str:
    numerator, denominator, operator, operand = match.groups()
    if operator is None:
        return f"{_bracketed(numerator)}/{_bracketed(denominator)}"
    if operator in "_^":
        return operator + _bracketed(operand.strip())
    if operator in (r"\begin", r"\end"):
        return "(" if operator == r"\begin" else ")"
    if operator in _ACCENTS:
        return operand + _ACCENTS[operator]
    return operand if _SYMBOLS.get(operator[1:]) == "" else f"{_symbol(operator[1:])}({operand})"


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"\w+|.", text) else f"({text})"


def _symbol(command: str) -> str:
    if command in _SYMBOLS:
        return _SYMBOLS[command]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if command[0].isupper() else 'SMALL'} LETTER {command}")
    except KeyError:
        return command
