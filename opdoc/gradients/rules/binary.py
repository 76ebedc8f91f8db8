"""Functions of several numbers, which broadcast."""

from collections.abc import Callable, Sequence
from typing import Any

from opdoc.gradients.common import conj, is_complex, unbroadcast, where
from opdoc.gradients.declare import refused, rule, rules, shared
from opdoc.gradients.symbols import Tensor, ops

_NO_CLOSED_FORM = "its derivative by this input has no closed form"


@shared
def _log_of_base(x: Tensor) -> Tensor:
    """Zero where a real power has no derivative by its exponent."""
    return ops.Log(where(ops.NotEqual(x, 0) if is_complex(x) else x > 0, x, 1))


def _gamma_density(a: Tensor, x: Tensor) -> Tensor:
    return ops.Exp(ops.Xlogy(a - 1, x) - x - ops.Lgamma(a))


def _beta_density(a: Tensor, b: Tensor, x: Tensor) -> Tensor:
    log_of_beta = ops.Lgamma(a) + ops.Lgamma(b) - ops.Lgamma(a + b)
    return ops.Exp(ops.Xlogy(a - 1, x) + ops.Xlog1py(b - 1, -x) - log_of_beta)


# From the inputs, the result z and its gradient g: each input's gradient, before the sum over broadcast axes.
_GRADIENTS: dict[str, Callable[..., Sequence[Any]]] = {
    "Add AddV2": lambda x, y, z, g: (g, g),
    "Sub": lambda x, y, z, g: (g, -g),
    "Mul": lambda x, y, z, g: (g * conj(y), g * conj(x)),
    "MulNoNan": lambda x, y, z, g: (ops.MulNoNan(g, conj(y)), ops.MulNoNan(conj(x), g)),
    "Div RealDiv": lambda x, y, z, g: (g / conj(y), -g * conj(z / y)),
    "DivNoNan": lambda x, y, z, g: (ops.DivNoNan(g, conj(y)), -g * conj(ops.DivNoNan(z, y))),
    "Xdivy": lambda x, y, z, g: (ops.DivNoNan(g, conj(y)), -g * conj(ops.Xdivy(z, y))),
    "Xlogy": lambda x, y, z, g: (g * conj(_log_of_base(y)), g * conj(ops.Xdivy(x, y))),
    "Xlog1py": lambda x, y, z, g: (g * conj(ops.Log1p(where(ops.Equal(y, -1), 0, y))), g * conj(ops.Xdivy(x, 1 + y))),
    "FloorMod Mod TruncateMod": lambda x, y, z, g: (g, -g * ops.Round((x - z) / y)),
    "Pow": lambda x, y, z, g: (
        g * conj(y * ops.Pow(x, where(ops.Equal(y, 0), 1, y) - 1)),
        g * conj(z * _log_of_base(x)),
    ),
    "SquaredDifference": lambda x, y, z, g: ((g + conj(g)) * (x - y), (g + conj(g)) * (y - x)),
    "Maximum": lambda x, y, z, g: (where(x >= y, g), where(x >= y, 0, g)),
    "Minimum": lambda x, y, z, g: (where(x <= y, g), where(x <= y, 0, g)),
    "Atan2": lambda y, x, z, g: (g * x / (x * x + y * y), -g * y / (x * x + y * y)),
    "NextAfter": lambda x, towards, z, g: (g, None),
    "Igamma": lambda a, x, z, g: (g * ops.IgammaGradA(a, x), g * _gamma_density(a, x)),
    "Igammac": lambda a, x, z, g: (-g * ops.IgammaGradA(a, x), -g * _gamma_density(a, x)),
    "Polygamma": lambda n, x, z, g: (refused("its order is a whole number"), g * ops.Polygamma(n + 1, x)),
    "Zeta": lambda x, q, z, g: (refused(_NO_CLOSED_FORM), -g * x * ops.Zeta(x + 1, q)),
    "Betainc": lambda a, b, x, z, g: (refused(_NO_CLOSED_FORM), refused(_NO_CLOSED_FORM), g * _beta_density(a, b, x)),
    "SelectV2": lambda condition, t, e, z, g: (None, where(condition, g), where(condition, 0, g)),
    "ClipByValue": lambda x, low, high, z, g: (
        where((x >= low) & (x <= high), g),
        where(x < low, g),
        where(x > high, g),
    ),
}
_BY_OP = {op: gradients for names, gradients in _GRADIENTS.items() for op in names.split()}


@rule(*_BY_OP)
def _broadcasting(op: str, inputs: Sequence[Tensor], result: Tensor, grad: Tensor) -> tuple[Tensor | None, ...]:
    pairs = zip(_BY_OP[op](*inputs, result, grad), inputs, strict=True)
    return tuple(None if gradient is None else unbroadcast(gradient, x) for gradient, x in pairs)


rules(
    {
        "FloorDiv TruncateDiv": lambda: None,
        "AddN AccumulateNV2": lambda terms, grad: terms.each(lambda term: grad),
        "Select": lambda condition, grad: (
            None,
            ops.Select(condition, grad, ops.ZerosLike(grad)),
            ops.Select(condition, ops.ZerosLike(grad), grad),
        ),
        "Cross": lambda a, b, grad: (ops.Cross(b, grad), ops.Cross(grad, a)),
    }
)
