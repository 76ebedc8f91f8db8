"""Improving on the first guess at an op's inputs, steered by TensorFlow's refusals."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opdoc.cases.derived.guess import Guess, guess_named, with_picks
from opdoc.cases.kit import Case, NotApplicable
from opdoc.model import Op
from opdoc.model.program import Program

MAX_TRIES = 150
MAX_REPEATS = 50  # Tries in a row that draw no new complaint.
MAX_LOSSES = 3  # Each crash or hang costs a new worker.

# The rank wanted and the rank given, as shape inference and a kernel's failed check put them.
_RANKS = re.compile(r"(?:be (?:at \w+ )?rank|for tensor of) (\d+) (?:but is rank|dimensions from a tensor of) (\d+)")
_BLAMED = re.compile(r"\{\{node ([\w>]+)\}\}")


@dataclass(frozen=True)
class Refusal:
    message: str
    is_loss: bool = False  # The worker crashed or hung.


def settled(cases: Sequence[Case], ops: Mapping[str, Op], run: Callable[[Program], Refusal | None]) -> Sequence[Case]:
    """An op's cases with the guess that TensorFlow accepts, if `run` can find one, in place of the first."""
    if not cases or not cases[0].is_guess:
        return cases

    def attempt(case: Case) -> Refusal | None:
        try:
            return run(case.build(ops).program)
        except NotApplicable as reason:
            return Refusal(str(reason))

    name = search(cases[0], ops, attempt).name
    return [guess_named(case, name) for case in cases]


def search(case: Case, ops: Mapping[str, Op], attempt: Callable[[Case], Refusal | None]) -> Case:
    """A guess like `case` that `attempt` accepts; failing that, the one whose refusal says most.

    Only a guess that draws a new complaint is built upon: the others have changed nothing that matters.
    """
    costs: dict[tuple[int, ...], float] = {(): 0}  # Of the guesses still to try.
    tried, complaints = set(), set()
    best, losses, repeats = None, 0, 0
    for _ in range(MAX_TRIES):
        if not costs or losses == MAX_LOSSES or repeats == MAX_REPEATS:
            break
        picks = min(costs, key=costs.__getitem__)
        cost = costs.pop(picks)
        tried.add(picks)
        candidate = with_picks(case, picks)
        refusal = attempt(candidate)
        if refusal is None:
            return candidate
        losses += refusal.is_loss
        complaint = re.sub(r"\{\{.*?\}\}|\d+|with input shapes.*", "", refusal.message, flags=re.DOTALL)
        is_about_rank = bool(_RANKS.search(refusal.message))
        if best is None and not is_about_rank and not refusal.is_loss:
            best = candidate
        is_new = complaint not in complaints
        complaints.add(complaint)
        repeats = 0 if is_new else repeats + 1
        for step, neighbour in _neighbours(candidate, ops, refusal, is_new=is_new, is_wary=losses > 0):
            if neighbour not in tried:
                costs[neighbour] = min(cost + step, costs.get(neighbour, math.inf))
    return best or case


def _neighbours(
    case: Case, ops: Mapping[str, Op], refusal: Refusal, *, is_new: bool, is_wary: bool
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Each guess that differs in one pick, with a cost that is low if the refusal points to that pick.

    `is_wary` says that the op has crashed, which a wrong rank is the likeliest thing to do again.
    """
    assert isinstance(case.write, Guess)
    try:
        case.build(ops)
    except NotApplicable:
        return
    picks = [choice.pick for choice in case.write.choices]
    ranks, blamed = _RANKS.search(refusal.message), _BLAMED.search(refusal.message)
    maker = blamed[1] if blamed and blamed[1] != case.op and blamed[1] in case.write.siblings else None
    words = set(re.findall(r"\w+", re.sub(r"\}\} = .*|File \".*", "", refusal.message)))
    for position, choice in enumerate(case.write.choices):
        if maker and choice.op != maker and not choice.is_maker:
            continue  # The refusal is about the op that makes a handle.
        rank, others = choice.ranks[choice.pick], set(range(len(choice.options))) - {choice.pick}
        steps = {}
        if is_new:
            is_first_layout = position == 0 and not any(picks)
            base = (0.3 if choice.name in words else 0.2 if is_first_layout else 1) + 5 * refusal.is_loss
            steps = {pick: base + (2 if is_wary else 0.2) * (choice.ranks[pick] != rank) for pick in others}
        if ranks and choice.is_tensor and rank == int(ranks[2]) and int(ranks[1]) in choice.ranks:
            steps[choice.ranks.index(int(ranks[1]))] = 0.1
        for pick, step in sorted(steps.items()):
            changed = [*picks[:position], pick, *picks[position + 1 :]]
            yield step + pick / 100, tuple(np.trim_zeros(changed, "b"))
