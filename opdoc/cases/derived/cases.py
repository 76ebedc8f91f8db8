"""Cases for ops that nobody wrote one for, worked out from their schema.

A guess picks one of a few values for each input and attr. The picks go into the case's name, as in
`from_schema_0102`, so that `guess_named` can make that case again from a results file.
"""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opdoc.cases.derived.guess import DIGITS, LEFT_OUT, Choice, File, Guess, command_in, swept_attr
from opdoc.cases.kit import Case, NotApplicable
from opdoc.model import DType, Op
from opdoc.registry import Registry
from opdoc.registry.kernels import kernels_for

NAME = "from_schema"


def derived_cases(op: Op, registry: Registry) -> list[Case]:
    """The first guess for `op`, one of `registry`'s. Its siblings there may supply the handles that it takes."""
    guess = Guess(op, registry.whole, kernels_for(registry))
    swept = swept_attr(op)
    command = command_in(op)
    case = Case(
        op.name,
        NAME,
        guess,
        module="derived",
        dtype=guess.dtypes(op, swept, {})[0] if swept else None,
        not_run=command and f"a made-up {command} might start a program",
        varies="run" if op.is_stateful else "",
        is_guess=True,
    )
    return [case]


def guess_named(case: Case, name: str) -> Case:
    """The guess that a run reported as `name`, if that is one of `case`'s; otherwise `case`."""
    picks = re.fullmatch(rf"{NAME}(?:_([0-9a-z]+))?", name.partition("-")[0])
    if not picks or not isinstance(case.write, Guess):
        return case
    return with_picks(case, tuple(map(DIGITS.index, picks[1] or "")))


def guess_again(case: Case, name: str, text: str, ops: Mapping[str, Op]) -> Case | None:
    """Likewise, given its `call_text` too. None if the name now stands for other values, as in another opdoc."""
    found = guess_named(case, name)
    with contextlib.suppress(NotApplicable):
        found.build(ops)
        return found if call_text(found) == text else None
    return None


def without_picks(name: str) -> str:
    """The name of the first guess, from which a run finds the guess called `name` again."""
    return re.sub(rf"^{NAME}_[0-9a-z]+", NAME, name)


def with_picks(case: Case, picks: tuple[int, ...], **changes: Any) -> Case:
    assert isinstance(case.write, Guess)
    name = NAME + ("_" + "".join(DIGITS[pick] for pick in picks) if picks else "")
    sweep = "".join(case.name.partition("-")[1:])
    guess = replace(case.write, picks=picks, is_swept=case.is_variant, choices=[], **changes)
    return replace(case, name=name + sweep, write=guess)


def choices_of(case: Case) -> list[Choice]:
    """Those of a guess that has been built."""
    assert isinstance(case.write, Guess)
    return case.write.choices


def makers_in(case: Case) -> list[tuple[Op, bool]]:
    """The library's ops that make the inputs of a guess that has been built, and whether each makes a handle."""
    return [(choice.value, not choice.is_tensor) for choice in choices_of(case) if isinstance(choice.value, Op)]


def call_text(case: Case) -> str:
    """The values of a guess that has been built, such as `x=[0.5, 0.25, 0.75], axis=0`."""
    given = [choice for choice in choices_of(case) if choice.name and choice.value is not LEFT_OUT]

    def arguments(op: str) -> Iterator[str]:
        for name, value in {choice.name: choice.value for choice in given if choice.op == op}.items():
            is_call = isinstance(value, Op)
            yield (
                f"{name}={value.name}({', '.join(arguments(value.name))})"
                if is_call
                else f"{name}={_value_text(value)}"
            )

    return ", ".join(arguments(case.op))


def _value_text(value: Any) -> str:
    if isinstance(value, DType):
        return value.name
    if isinstance(value, File):
        return value.sample.file_name
    if not isinstance(value, np.ndarray):
        return repr(value)
    text = re.sub(r"\bb'", "'", repr(value.tolist()))
    if len(text) <= 60 and value.size:
        return text
    return f"<shape {list(value.shape)}>" if value.ndim else f"<{len(value.item())} bytes>"
