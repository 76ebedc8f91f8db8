"""An op's summary is the first line of its prose, so a long first sentence runs on into the description."""

import re
import textwrap

_RUNS_ON = re.compile(r"\s*(?:[a-z]|\(Note)")
_UNFINISHED = re.compile(r"(?:\b(?:a|an|and|as|at|do|of|the|to)|\([^)]*)$")
_SENTENCE_ENDING = re.compile(r".*?(?:(?<!e\.g)(?<!i\.e)\.(?=\s|$)|(?=\n\n)|$)", re.DOTALL)


def with_whole_first_sentence(summary: str, description: str) -> tuple[str, str]:
    """The summary with the rest of its sentence, and the description without it, unindented."""
    summary, description = summary.rstrip(), textwrap.dedent(description).strip("\n").rstrip()
    is_open = summary and description and not summary.endswith((".", ":"))
    ending = _SENTENCE_ENDING.match(description)
    if not ending or not is_open or not (_RUNS_ON.match(description) or _UNFINISHED.search(summary)):
        return re.sub(",$", ".", summary), description
    return " ".join([summary, *ending[0].split()]).replace(" .", "."), description[ending.end() :].lstrip()
