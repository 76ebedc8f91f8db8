"""One step of each optimizer, in its dense and sparse forms, on ref and resource variables."""

from types import SimpleNamespace as Inputs
from typing import Any

from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.optimizers.rules import OPTIMIZERS, SUMS_OF_SQUARES, UNSET, Rule, rules_of
from opdoc.model import DType

# Far larger than in training, so that each has an effect that can be seen in half precision.
SETTINGS = {
    "alpha": 0.75,
    "beta": 0.875,
    "beta1": 0.75,
    "beta1_power": 0.5625,
    "beta2": 0.875,
    "beta2_power": 0.765625,
    "epsilon": 0.125,
    "global_step": 3,
    "l1": 0.25,
    "l2": 0.375,
    "l2_shrinkage": 0.125,
    "logbase": 1.5,
    "lr": 0.5,
    "lr_power": -0.75,
    "momentum": 0.625,
    "rho": 0.875,
    "sign_decay": 0.25,
}
# FTRL's linear term outweighs its change, or the two would cancel and leave only rounding errors in half precision.
RANGES: dict[str, dict[str, Any]] = {name: {"low": 2, "high": 4} for name in SUMS_OF_SQUARES} | {
    "linear": {"low": 7, "high": 10}
}
SPARSE_ROWS = [2, 0]


def check_step(g: Builder, rule: Rule, columns: tuple[int, ...] = (), **attrs: bool) -> None:
    args = g.ops[g.op_name].inputs
    rows = SPARSE_ROWS if "Sparse" in g.op_name else [0, 1, 2]
    state = {
        arg.name: g.sample(3, *columns, **RANGES.get(arg.name, {"high": 1}))
        for arg in args
        if arg.is_ref or arg.dtype is DType.resource
    }
    grad = g.sample(len(rows), *columns, high=3)
    variables = {name: variable_for(g, value) for name, value in state.items()}
    given: dict[str, Any] = SETTINGS | variables | {"grad": grad, "delta": grad, "indices": g.array(rows, "int32")}
    g.op(*(given[arg.name] for arg in args), **attrs)

    settings = {arg.name: SETTINGS[arg.name] for arg in args if arg.name in SETTINGS}
    touched = {name: wide(value)[rows] for name, value in state.items()}
    for name, new in zip(state, rule(Inputs(**UNSET | settings | attrs, **touched, grad=wide(grad))), strict=True):
        expected = wide(state[name])
        expected[rows] = new
        g.expect(read(g, variables[name]), expected)


@case(rules_of(*OPTIMIZERS), dtype="float32")
def one_step(g: Builder, rule: Rule) -> None:
    check_step(g, rule)


@case(rules_of("Adam", "KerasMomentum", "Momentum"))
def with_nesterov_momentum(g: Builder, rule: Rule) -> None:
    check_step(g, rule, use_nesterov=True)


@case(rules_of("Adagrad", "AdagradV2"))
def accumulator_left_alone(g: Builder, rule: Rule) -> None:
    check_step(g, rule, columns=(2,), update_slots=False)


@case(rules_of("Ftrl", "FtrlV2"))
def linear_term_times_the_rate(g: Builder, rule: Rule) -> None:
    check_step(g, rule, columns=(2,), multiply_linear_by_lr=True)


@case(
    {
        f"ResourceSparseApply{name}": OPTIMIZERS[name][0]
        for name in ("AdagradDA", "ProximalAdagrad", "ProximalGradientDescent")
    }
)
def rows_of_a_matrix(g: Builder, rule: Rule) -> None:
    """These kernels have one path for vectors and another for matrices."""
    check_step(g, rule, columns=(2,))


@case("ResourceApplyGradientDescent", refused="must be rank 0")
def a_rate_for_each_element(g: Builder) -> None:
    g.op(g.variable(g.sample(2)), [0.5, 0.25], g.sample(2))


@case("ResourceSparseApplyAdagrad", refused="out of range")
def row_beyond_the_variable(g: Builder) -> None:
    g.op(g.variable(g.sample(2)), g.variable(g.sample(2, low=1)), 0.5, g.sample(1), g.array([2], "int32"))
