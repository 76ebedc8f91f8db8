"""An op's summary is the first line of its prose, so a long first sentence runs on into the description."""

import re
import textwrap

_SENTENCE_ENDING = re.compile(r" ?[a-z].*?(?:\.(?=\s|$)|(?=\n\n)|$)", re.DOTALL)


def with_whole_first_sentence(summary: str, description: str) -> tuple[str, str]:
    """The summary with the rest of its sentence, and the description without it, unindented."""
    description = textwrap.dedent(description).strip("\n").rstrip()
    ending = _SENTENCE_ENDING.match(description)
    if not ending or not summary or summary.rstrip().endswith((".", ":")):
        return summary, description
    return " ".join([summary, *ending[0].split()]).replace(" .", "."), description[ending.end() :].lstrip()
