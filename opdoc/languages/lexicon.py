"""What the site must know of a language to colour its source."""

from dataclasses import dataclass

DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*+"?'  # An unclosed string ends with its line, which keeps the cost linear.
C_KEYWORDS = "false true new void bool byte char double float int long short return for using public static const"


@dataclass(frozen=True)
class Lexicon:
    keywords: str  # Separated by spaces. Those that opdoc prints are enough.
    line_comment: str = "//"  # This and the next two are regular expressions.
    string: str = DOUBLE_QUOTED
    block_comment: str = ""
    aliases: tuple[str, ...] = ()  # Other names by which a Markdown code block may ask for the language.
