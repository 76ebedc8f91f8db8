"""One step of each optimizer.

A rule takes the op's inputs and attrs by name, and returns the new values of the op's variables in their order.
"""

from collections.abc import Callable, Sequence
from types import SimpleNamespace as Inputs
from typing import Any

import numpy as np

Values = Any  # An array, or a `Rounded` one.
Rule = Callable[[Inputs], Sequence[Values]]


def shrink(x: Values, amount: Values) -> Values:
    return np.sign(x) * np.maximum(abs(x) - amount, 0)


def proximal_step(p: Inputs, rate: Values, grad: Values) -> Values:
    return shrink(p.var - rate * grad, rate * p.l1) / (1 + rate * p.l2)


def proximal_gradient_descent(p: Inputs) -> Sequence[Values]:
    return [proximal_step(p, p.alpha, p.grad)]


def proximal_adagrad(p: Inputs) -> Sequence[Values]:
    accum = p.accum + p.grad**2
    return proximal_step(p, p.lr / np.sqrt(accum), p.grad), accum


def adagrad(p: Inputs) -> Sequence[Values]:
    accum = p.accum + p.grad**2 if p.update_slots else p.accum
    return p.var - p.lr * p.grad / (np.sqrt(accum) + p.epsilon), accum


def adagrad_dual_averaging(p: Inputs) -> Sequence[Values]:
    total, squares = p.gradient_accumulator + p.grad, p.gradient_squared_accumulator + p.grad**2
    return (
        -p.lr * shrink(total, p.l1 * p.global_step) / (p.l2 * p.global_step * p.lr + np.sqrt(squares)),
        total,
        squares,
    )


def average(old: Values, new: Values, decay: Values) -> Values:
    """Of the ways to write it, this has the larger bound on its rounding error."""
    return old + (new - old) * (1 - decay)


def adadelta(p: Inputs) -> Sequence[Values]:
    accum = average(p.accum, p.grad**2, p.rho)
    update = np.sqrt(p.accum_update + p.epsilon) / np.sqrt(accum + p.epsilon) * p.grad
    return p.var - p.lr * update, accum, average(p.accum_update, update**2, p.rho)


def adam(p: Inputs) -> Sequence[Values]:
    m, v = average(p.m, p.grad, p.beta1), average(p.v, p.grad**2, p.beta2)
    spreads = [v, np.maximum(p.vhat, v)] if hasattr(p, "vhat") else [v]
    direction = average(m, p.grad, p.beta1) if p.use_nesterov else m
    rate = p.lr * np.sqrt(1 - p.beta2_power) / (1 - p.beta1_power)
    return p.var - rate * direction / (np.sqrt(spreads[-1]) + p.epsilon), m, *spreads


def adamax(p: Inputs) -> Sequence[Values]:
    m, v = average(p.m, p.grad, p.beta1), np.maximum(p.beta2 * p.v, abs(p.grad))
    return p.var - p.lr / (1 - p.beta1_power) * m / (v + p.epsilon), m, v


def add_sign(p: Inputs) -> Sequence[Values]:
    m = average(p.m, p.grad, p.beta)
    return p.var - p.lr * (p.alpha + p.sign_decay * np.sign(p.grad * m)) * p.grad, m


def power_sign(p: Inputs) -> Sequence[Values]:
    m = average(p.m, p.grad, p.beta)
    return p.var - p.lr * np.exp(p.logbase * p.sign_decay * np.sign(p.grad * m)) * p.grad, m


def momentum(p: Inputs) -> Sequence[Values]:
    accum = p.accum * p.momentum + p.grad
    return p.var - p.lr * (p.grad + p.momentum * accum if p.use_nesterov else accum), accum


def keras_momentum(p: Inputs) -> Sequence[Values]:
    accum = p.accum * p.momentum - p.lr * p.grad
    return p.var + (accum * p.momentum - p.lr * p.grad if p.use_nesterov else accum), accum


def rmsprop(p: Inputs) -> Sequence[Values]:
    means = [average(p.mg, p.grad, p.rho)] if hasattr(p, "mg") else []
    ms = average(p.ms, p.grad**2, p.rho)
    mom = p.mom * p.momentum + p.lr * p.grad / np.sqrt(ms - sum(means) ** 2 + p.epsilon)
    return p.var - mom, *means, ms, mom


def ftrl(p: Inputs) -> Sequence[Values]:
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
# What a rule assumes of an input or attr that the op lacks or the call leaves out.
UNSET = {"epsilon": 0, "l2_shrinkage": 0, "multiply_linear_by_lr": False, "update_slots": True, "use_nesterov": False}
SUMS_OF_SQUARES = {"accum", "accum_update", "gradient_squared_accumulator", "ms", "v", "vhat"}


def rules_of(*names: str) -> dict[str, Rule]:
    return {form + name: OPTIMIZERS[name][0] for name in names for form in OPTIMIZERS[name][1]}
