"""The SparseCore ops that lower without the TPU's driver. tpu_built.py has the others."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide

_LOWERED_ONLY: dict[str, Any] = {
    "needs": "xla",
    "not_on": {"tpu": "needs a program for the TPU's SparseCores around it, for which there is no case yet"},
}
_ROWS, _RATE = [3, 1], 0.5


class _Step:
    """A table of four rows, two of which get a gradient."""

    def __init__(self, g: Builder) -> None:
        self._g = g
        self.table, self.slot, self.other = g.sample(4, 2), g.sample(4, 2, low=0.25), g.sample(4, 2, low=0.25)
        gradient = g.sample(2, 2)
        self.gradient = wide(gradient)
        self.inputs = {"indices": _ROWS, "gradient": gradient, "learning_rate": _RATE, "embedding_table": self.table}

    def run(self, **arguments: Any) -> Any:
        return self._g.op(**self.inputs, **arguments, feature_width=2)

    def expect_rows(self, output: Any, before: Array, rows: Array) -> None:
        after = wide(before).copy()
        after[_ROWS] = rows
        self._g.expect(output, after)


@case("XlaSparseCoreSgd", **_LOWERED_ONLY)
def descends_two_rows(g: Builder) -> None:
    step = _Step(g)
    step.expect_rows(step.run(), step.table, step.table[_ROWS] - _RATE * step.gradient)


@case("XlaSparseCoreAdagrad", **_LOWERED_ONLY)
def adagrad_on_two_rows(g: Builder) -> None:
    step = _Step(g)
    updated = step.run(accumulator=step.slot)
    squares = step.slot[_ROWS] + step.gradient**2
    step.expect_rows(updated.updated_accumulator, step.slot, squares)
    rows = step.table[_ROWS] - _RATE * step.gradient / np.sqrt(squares)
    step.expect_rows(updated.updated_embedding_table, step.table, rows)


@case("XlaSparseCoreAdagradMomentum", **_LOWERED_ONLY)
def momentum_on_two_rows(g: Builder) -> None:
    step = _Step(g)
    slots = {"accumulator": step.slot, "momentum": step.other}
    updated = step.run(**slots, beta_1=0.75, epsilon=0.25, use_nesterov=False, beta_2=1.0, exponent=2.0)
    squares = step.slot[_ROWS] + step.gradient**2
    momentum = 0.75 * step.other[_ROWS] + step.gradient / np.sqrt(squares + 0.25)
    step.expect_rows(updated.updated_accumulator, step.slot, squares)
    step.expect_rows(updated.updated_momentum, step.other, momentum)
    step.expect_rows(updated.updated_embedding_table, step.table, step.table[_ROWS] - _RATE * momentum)


@case("XlaSparseCoreAdam", **_LOWERED_ONLY)
def adam_on_two_rows(g: Builder) -> None:
    step = _Step(g)
    slots = {"momentum": step.other, "velocity": step.slot}
    updated = step.run(**slots, beta_1=0.75, beta_2=0.5, epsilon=0.25, use_sum_inside_sqrt=False)
    momentum = 0.75 * step.other[_ROWS] + 0.25 * step.gradient
    velocity = 0.5 * step.slot[_ROWS] + 0.5 * step.gradient**2
    step.expect_rows(updated.updated_momentum, step.other, momentum)
    step.expect_rows(updated.updated_velocity, step.slot, velocity)
    rows = step.table[_ROWS] - _RATE * momentum / (np.sqrt(velocity) + 0.25)
    step.expect_rows(updated.updated_embedding_table, step.table, rows)


@case("XlaSparseCoreFtrl", **_LOWERED_ONLY)
def ftrl_on_two_rows(g: Builder) -> None:
    step = _Step(g)
    plain = {"beta": 0.0, "l1_regularization_strength": 0.0, "l2_regularization_strength": 0.0}
    slots = {"accumulator": step.slot, "linear": step.other}
    updated = step.run(**slots, **plain, learning_rate_power=-0.5, multiply_linear_by_learning_rate=False)
    squares = step.slot[_ROWS] + step.gradient**2
    sigma = (np.sqrt(squares) - np.sqrt(wide(step.slot)[_ROWS])) / _RATE
    linear = step.other[_ROWS] + step.gradient - sigma * step.table[_ROWS]
    step.expect_rows(updated.updated_accumulator, step.slot, squares)
    step.expect_rows(updated.updated_linear, step.other, linear)
    step.expect_rows(updated.updated_embedding_table, step.table, -linear * _RATE / np.sqrt(squares))


@case("XlaSparseGradientsStack", **_LOWERED_ONLY)
def of_two_tables(g: Builder) -> None:
    g.fetch(g.op([g.sample(2, 8), g.sample(2, 8)], interleaved=False, dtype="float32"))


@case("XlaSparseActivationsUnstack", **_LOWERED_ONLY)
def into_two_tables(g: Builder) -> None:
    sizes = {"num_tables": 2, "sample_counts": [2, 2], "features": [8, 8]}
    g.fetch(g.op(g.sample(4, 8), **sizes, interleaved=False, dtype="float32"))
