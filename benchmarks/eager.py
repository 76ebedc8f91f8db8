"""A binding's eager calls beside the same calls from C and through `tf.raw_ops`."""

import timeit
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Row, compile_floor, least
from benchmarks.python_ops import calls

_COUNT = 20_000


def eager_rows(language: str, program: Sequence[object], folder: Path, *, rounds: int) -> Iterator[Row]:
    """`program` takes floor.c's arguments, and needs `rounds` for its compiler to finish and for a few to count."""
    import tensorflow as tf

    floor = compile_floor(folder)
    for kind, (op, arguments) in calls(tf).items():
        # The three take turns, so that they meet the same noise.
        turns = [
            (
                least(*program, op, _COUNT, rounds),
                least(floor, op, _COUNT, 10),
                _python_time(getattr(tf.raw_ops, op), arguments),
            )
            for _ in range(3)
        ]
        ours, in_c, in_python = map(min, zip(*turns, strict=True))
        job = f"{language}, eager call: {op}, {kind}"
        yield Row(job, ours, "C", in_c, 1.25)
        yield Row(job, ours, "`tf.raw_ops`", in_python, 0.5)


def _python_time(function: Callable, arguments: dict[str, object]) -> float:
    keywords = ", ".join(f"{name}={name}" for name in arguments)
    timer = timeit.Timer(f"function({keywords})", globals={"function": function, **arguments})
    return min(timer.repeat(3, _COUNT)) / _COUNT
