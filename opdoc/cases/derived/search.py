"""Improving on the first guess at an op's inputs, steered by its shape function and by TensorFlow's refusals."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from opdoc.cases.derived.cases import choices_of, with_picks
from opdoc.cases.derived.guess import Choice, Key
from opdoc.cases.derived.words import words
from opdoc.cases.kit import Case
from opdoc.model import DType, Op

MAX_TRIES = 150
MAX_REPEATS = 30  # Tries in a row that draw no new complaint.
MAX_LOSSES = 8  # Each crash costs a new worker.

Picks = tuple[int, ...]
Move = Mapping[int, int]  # New picks, by position.

# The rank wanted and the rank given, as shape inference and a kernel's failed check put them.
_RANKS = re.compile(r"(?:be (?:at \w+ )?rank|for tensor of) (\d+) (?:but is rank|dimensions from a tensor of) (\d+)")
_NO_SUCH_AXIS = re.compile(r"d < dims\(\) \((\d+) vs\. (\d+)\)")
_NOT_ONE_ELEMENT = re.compile(r"one element tensor")
_ABOUT_SHAPES = re.compile(
    r"(?i)shape|\brank|\bdim|vector|scalar|matri|\bsizes?\b|length|\d-?D\b|element|\bbatch|channels|number of"
)
_ABOUT_TYPES = re.compile(r"(?i)\bd?type|\b(u?int\d+|float\d*|double)\b")
_ABOUT_FILES = re.compile(r"(?i)no such file|not exist|(not|unable to|failed to) (open|find|read)")
_OF_SHAPE_FUNCTION = re.compile(r" for '\{\{node .* with input shapes.*", re.DOTALL)
_COMMON_WORDS = {"input", "output", "op", "of", "to", "in", "or", "use", "t", "n"}


@dataclass(frozen=True)
class Refusal:
    message: str
    is_loss: bool = False  # The worker crashed.
    is_final: bool = False  # No other guess is worth trying.


Attempt = Callable[[Case], Refusal | None]


def search(case: Case, ops: Mapping[str, Op], attempt: Attempt, makers: Sequence[Case] = ()) -> Case:
    """A guess like `case` that `attempt` accepts; failing that, the one whose refusal says most.

    `makers` are guesses that worked for the ops that make its inputs.
    """
    hints = {choice.key: choice.pick for maker in makers for choice in choices_of(maker) if not _is_dtype(choice)}
    return _Search(case, ops, attempt).run(hints)


@dataclass
class _Search:
    case: Case
    ops: Mapping[str, Op]
    attempt: Attempt
    losses: int = 0
    ranks: dict[Key, set[int]] | None = None  # Those that the shape function takes, once it has been asked.
    complaints: set[str] = field(default_factory=set)

    def run(self, hints: Mapping[Key, int]) -> Case:
        """Only a guess that draws a new complaint is built upon: the others have changed nothing that matters."""
        first = self._build(with_picks(self.case, (), hints=hints))
        costs: dict[Picks, float] = {_moved(choices_of(first), {}): 0}  # Of the guesses still to try.
        tried: dict[str, tuple[Case, Refusal]] = {}  # By their values, which several sets of picks may share.
        seen: set[Picks] = set()
        repeats = 0
        while costs and len(tried) < MAX_TRIES and self.losses < MAX_LOSSES and repeats < MAX_REPEATS:
            picks = min(costs, key=costs.__getitem__)
            cost = costs.pop(picks)
            seen.add(picks)
            candidate = self._with_allowed_ranks(picks)
            values = repr([getattr(each.value, "name", each.value) for each in choices_of(candidate) if each.name])
            if values in tried:
                continue
            refusal = self._try(candidate)
            if refusal is None or refusal.is_final:
                return candidate
            tried[values] = candidate, refusal
            if self.ranks is None and "rank" in refusal.message.lower() and _OF_SHAPE_FUNCTION.search(refusal.message):
                self.ranks = self._ask_shape_function(candidate)
                costs[picks] = 0
            is_new = self._is_new(refusal)
            repeats = 0 if is_new else repeats + 1
            choices = choices_of(candidate)
            for step, move in _moves(self.case.op, choices, refusal, is_new=is_new):
                if (neighbour := _moved(choices, move)) not in seen:
                    # What came before counts for little, so that a line which gets further is followed.
                    costs[neighbour] = min(cost / 4 + step, costs.get(neighbour, math.inf))
        return min(tried.values(), key=lambda each: _dullness(each[1]))[0]

    def _build(self, candidate: Case) -> Case:
        """That fills in its choices."""
        with contextlib.suppress(Exception):  # `attempt` will meet it, and say so.
            candidate.build(self.ops)
        return candidate

    def _try(self, candidate: Case) -> Refusal | None:
        refusal = self.attempt(candidate)
        self.losses += bool(refusal and refusal.is_loss)
        return refusal

    def _is_new(self, refusal: Refusal) -> bool:
        count = len(self.complaints)
        self.complaints.add(re.sub(r"\d+|\[[^\]]*\]", "", _OF_SHAPE_FUNCTION.sub("", refusal.message)))
        return len(self.complaints) > count

    def _with_allowed_ranks(self, picks: Picks) -> Case:
        candidate = self._build(with_picks(self.case, picks))
        move = {}
        for position, choice in enumerate(choices_of(candidate)):
            if (allowed := (self.ranks or {}).get(choice.key)) and _rank(choice) not in allowed:
                move[position] = next((at for at, shape in enumerate(choice.shapes) if len(shape) in allowed), 0)
        return self._build(with_picks(self.case, _moved(choices_of(candidate), move))) if move else candidate

    def _ask_shape_function(self, candidate: Case) -> dict[Key, set[int]]:
        """Its complaints do not say which input they are about, so it is shown one input's rank at a time."""

        def takes(known: Mapping[Key, int]) -> bool:
            question = with_picks(candidate, _moved(choices_of(candidate), {}), only_ranks=known)
            return self.losses < MAX_LOSSES - 1 and self._try(replace(question, not_run="only a question")) is None

        if not takes({}):
            return {}
        return {
            choice.key: {rank for rank in sorted(set(map(len, choice.shapes))) if takes({choice.key: rank})}
            for choice in choices_of(candidate)
            if choice.is_tensor and choice.op == candidate.op
        }


def _dullness(refusal: Refusal) -> tuple[bool, ...]:
    """Least for the refusal that says most about the op, rather than about the guess."""
    return bool(_RANKS.search(refusal.message)), refusal.is_loss, bool(_ABOUT_FILES.search(refusal.message))


def _moved(choices: Sequence[Choice], move: Move) -> Picks:
    picks = [move.get(position, choice.pick) for position, choice in enumerate(choices)]
    return tuple(np.trim_zeros(picks, "b"))


def _moves(op: str, choices: Sequence[Choice], refusal: Refusal, *, is_new: bool) -> Iterator[tuple[float, Move]]:
    """Changes to a guess, each with a cost that is low if the refusal points to it."""
    message = _OF_SHAPE_FUNCTION.sub("", refusal.message)
    if reshaping := _reshaping(op, choices, message):
        yield 0.05, reshaping
        yield from ((0.1 + position / 1000, {position: pick}) for position, pick in reshaping.items())
    if not is_new or (reshaping and refusal.is_loss):
        return
    # A change of shape that nothing asked for is the likeliest way to crash a kernel.
    may_reshape = bool(_ABOUT_SHAPES.search(message)) or refusal.is_loss
    quoted = [tuple(map(int, re.findall(r"\d+", sizes))) for sizes in re.findall(r"\[([\d, ]*)\]", message)]
    for position, choice in enumerate(choices):
        base = _suspicion(choice, message, may_reshape)
        if base is None:
            continue
        base += 0.5 * (choice.op != op)
        shape = choice.shapes[choice.pick]
        picks = [
            pick for pick, other in enumerate(choice.shapes) if pick != choice.pick and (may_reshape or other == shape)
        ]
        for order, pick in enumerate(picks):
            is_wanted_file = _ABOUT_FILES.search(message) and hasattr(choice.options[pick], "sample")
            is_wanted_shape = choice.shapes[pick] != shape and {shape, choice.shapes[pick]} <= set(quoted)
            is_wanted_dtype = _is_dtype(choice) and f"{choice.options[pick].name} expected" in message
            # A crash that does not say why is likeliest to be about a shape.
            step = base + order / 25 + 2 * (refusal.is_loss and base >= 1 and choice.shapes[pick] == shape)
            yield step / 10 if is_wanted_file or is_wanted_shape or is_wanted_dtype else step, {position: pick}


def _suspicion(choice: Choice, message: str, may_reshape: bool) -> float | None:
    """What it costs to change the choice; None if that is not worth trying."""
    if not choice.name:
        return 0.3 if may_reshape else None
    if re.search(rf"\b{re.escape(choice.name)}\b", message) or (_is_dtype(choice) and _ABOUT_TYPES.search(message)):
        return 0.2
    if set(words(choice.name)).intersection(words(message)) - _COMMON_WORDS:
        return 0.5
    return None if choice.is_optional else 1


def _reshaping(op: str, choices: Sequence[Choice], message: str) -> Move:
    """A new shape for each input that a complaint about a rank or a size could be about."""
    if ranks := _RANKS.search(message):
        wanted, suspects = int(ranks[1]), [choice for choice in choices if _rank(choice) == int(ranks[2])]
    elif axis := _NO_SUCH_AXIS.search(message):
        wanted, suspects = int(axis[1]) + 1, [choice for choice in choices if _rank(choice) == int(axis[2])]
    elif _NOT_ONE_ELEMENT.search(message):
        wanted, suspects = 0, [choice for choice in choices if math.prod(choice.shapes[choice.pick]) != 1]
    else:
        return {}
    keys = {choice.key for choice in suspects if choice.is_tensor and choice.op == op}
    options = (
        (position, list(map(len, choice.shapes))) for position, choice in enumerate(choices) if choice.key in keys
    )
    return {position: ranks.index(wanted) for position, ranks in options if wanted in ranks}


def _rank(choice: Choice) -> int:
    return len(choice.shapes[choice.pick])


def _is_dtype(choice: Choice) -> bool:
    return isinstance(choice.value, DType)
