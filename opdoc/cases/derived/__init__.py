"""Cases for ops that nobody wrote one for, with inputs guessed from their schema."""

from opdoc.cases.derived.guess import derived_cases, guess_named, without_picks
from opdoc.cases.derived.search import MAX_LOSSES, Refusal, search, settled

__all__ = ["MAX_LOSSES", "Refusal", "derived_cases", "guess_named", "search", "settled", "without_picks"]
