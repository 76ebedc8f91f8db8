"""Cases for ops that nobody wrote one for, with inputs guessed from their schema."""

from opdoc.cases.derived.cases import call_text, derived_cases, guess_again, guess_named, makers_in, without_picks
from opdoc.cases.derived.search import Refusal, search

__all__ = [
    "Refusal",
    "call_text",
    "derived_cases",
    "guess_again",
    "guess_named",
    "makers_in",
    "search",
    "without_picks",
]
