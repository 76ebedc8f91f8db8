"""One step of each optimizer, in its dense and sparse forms, on ref and resource variables.

A rule takes the op's inputs and attrs by name, and returns the new values of the op's variables in their order.
"""

from collections.abc import Callable, Sequence
from types import SimpleNamespace as Inputs
from typing import Any

import numpy as np

from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.model import DType

Rule = Callable[[Inputs], Sequence[Array]]


def shrink(x: Array, amount: Array) -> Array:
    return np.asarray(np.sign(x) * np.maximum(abs(x) - amount, 0))


def proximal_step(p: Inputs, rate: Array, grad: Array) -> Array:
    return np.asarray(shrink(p.var - rate * grad, rate * p.l1) / (1 + rate * p.l2))


def proximal_gradient_descent(p: Inputs) -> Sequence[Array]:
    return [proximal_step(p, p.alpha, p.grad)]


def proximal_adagrad(p: Inputs) -> Sequence[Array]:
    accum = p.accum + p.grad**2
    return proximal_step(p, p.lr / np.sqrt(accum), p.grad), accum


def adagrad(p: Inputs) -> Sequence[Array]:
    accum = p.accum + p.grad**2 * p.update_slots
    return p.var - p.lr * p.grad / (np.sqrt(accum) + p.epsilon), accum


def adagrad_dual_averaging(p: Inputs) -> Sequence[Array]:
    total, squares = p.gradient_accumulator + p.grad, p.gradient_squared_accumulator + p.grad**2
    return (
        -p.lr * shrink(total, p.l1 * p.global_step) / (p.l2 * p.global_step * p.lr + np.sqrt(squares)),
        total,
        squares,
    )


def average(old: Array, new: Array, decay: Array) -> Array:
    return np.asarray(decay * old + (1 - decay) * new)


def adadelta(p: Inputs) -> Sequence[Array]:
    accum = average(p.accum, p.grad**2, p.rho)
    update = np.sqrt(p.accum_update + p.epsilon) / np.sqrt(accum + p.epsilon) * p.grad
    return p.var - p.lr * update, accum, average(p.accum_update, update**2, p.rho)


def adam(p: Inputs) -> Sequence[Array]:
    m, v = average(p.m, p.grad, p.beta1), average(p.v, p.grad**2, p.beta2)
    spreads = [v, np.maximum(p.vhat, v)] if hasattr(p, "vhat") else [v]
    direction = average(m, p.grad, p.beta1) if p.use_nesterov else m
    rate = p.lr * np.sqrt(1 - p.beta2_power) / (1 - p.beta1_power)
    return p.var - rate * direction / (np.sqrt(spreads[-1]) + p.epsilon), m, *spreads


def adamax(p: Inputs) -> Sequence[Array]:
    m, v = average(p.m, p.grad, p.beta1), np.maximum(p.beta2 * p.v, abs(p.grad))
    return p.var - p.lr / (1 - p.beta1_power) * m / (v + p.epsilon), m, v


def add_sign(p: Inputs) -> Sequence[Array]:
    m = average(p.m, p.grad, p.beta)
    return p.var - p.lr * (p.alpha + p.sign_decay * np.sign(p.grad * m)) * p.grad, m


def power_sign(p: Inputs) -> Sequence[Array]:
    m = average(p.m, p.grad, p.beta)
    return p.var - p.lr * np.exp(p.logbase * p.sign_decay * np.sign(p.grad * m)) * p.grad, m


def momentum(p: Inputs) -> Sequence[Array]:
    accum = p.accum * p.momentum + p.grad
    return p.var - p.lr * (p.grad + p.momentum * accum if p.use_nesterov else accum), accum


def keras_momentum(p: Inputs) -> Sequence[Array]:
    accum = p.accum * p.momentum - p.lr * p.grad
    return p.var + (accum * p.momentum - p.lr * p.grad if p.use_nesterov else accum), accum


def rmsprop(p: Inputs) -> Sequence[Array]:
    means = [average(p.mg, p.grad, p.rho)] if hasattr(p, "mg") else []
    ms = average(p.ms, p.grad**2, p.rho)
    mom = p.mom * p.momentum + p.lr * p.grad / np.sqrt(ms - sum(means) ** 2 + p.epsilon)
    return p.var - mom, *means, ms, mom


def ftrl(p: Inputs) -> Sequence[Array]:
    accum, factor = p.accum + p.grad**2, p.lr if p.multiply_linear_by_lr else 1
    growth = (accum**-p.lr_power - p.accum**-p.lr_power) / p.lr
    linear = p.linear / factor + p.grad + (2 * p.l2_shrinkage - growth) * p.var
    return -shrink(linear, p.l1) / (accum**-p.lr_power / p.lr + 2 * p.l2), accum, linear * factor


DENSE = ("Apply", "ResourceApply")
EVERY_FORM = (*DENSE, "SparseApply", "ResourceSparseApply")
OPTIMIZERS: dict[str, tuple[Rule, Sequence[str]]] = {
    "AdaMax": (adamax, DENSE),
    "Adadelta": (adadelta, EVERY_FORM),
    "Adagrad": (adagrad, EVERY_FORM),
    "AdagradDA": (adagrad_dual_averaging, EVERY_FORM),
    "AdagradV2": (adagrad, EVERY_FORM),
    "Adam": (adam, DENSE),
    "AdamWithAmsgrad": (adam, ["ResourceApply"]),
    "AddSign": (add_sign, DENSE),
    "CenteredRMSProp": (rmsprop, EVERY_FORM),
    "Ftrl": (ftrl, EVERY_FORM),
    "FtrlV2": (ftrl, EVERY_FORM),
    "GradientDescent": (lambda p: [p.var - p.alpha * p.grad], DENSE),
    "KerasMomentum": (keras_momentum, ["ResourceApply", "ResourceSparseApply"]),
    "Momentum": (momentum, EVERY_FORM),
    "PowerSign": (power_sign, DENSE),
    "ProximalAdagrad": (proximal_adagrad, EVERY_FORM),
    "ProximalGradientDescent": (proximal_gradient_descent, EVERY_FORM),
    "RMSProp": (rmsprop, EVERY_FORM),
}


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
# What a rule assumes of an input or attr that the op lacks or the case leaves out.
UNSET = {"epsilon": 0, "l2_shrinkage": 0, "multiply_linear_by_lr": False, "update_slots": True, "use_nesterov": False}
SUMS_OF_SQUARES = {"accum", "accum_update", "gradient_squared_accumulator", "ms", "v", "vhat"}
SPARSE_ROWS = [2, 0]


def check_step(g: Builder, rule: Rule, columns: tuple[int, ...] = (), **attrs: bool) -> None:
    args = g.ops[g.op_name].inputs
    rows = SPARSE_ROWS if "Sparse" in g.op_name else [0, 1, 2]
    state = {
        arg.name: g.sample(3, *columns, low=2, high=4) if arg.name in SUMS_OF_SQUARES else g.sample(3, *columns, high=1)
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


def rules_of(*names: str) -> dict[str, Rule]:
    return {form + name: OPTIMIZERS[name][0] for name in names for form in OPTIMIZERS[name][1]}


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
