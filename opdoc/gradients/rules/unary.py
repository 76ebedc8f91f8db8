"""Functions of one number. For complex numbers a gradient takes the conjugate of the derivative."""

import math
from collections.abc import Callable

from opdoc.gradients.common import conj, is_complex, like, unbroadcast, where
from opdoc.gradients.declare import refused, rule, rules
from opdoc.gradients.symbols import Tensor, ops

_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _over(numerator: Tensor, x: Tensor, at_zero: float) -> Tensor:
    is_zero = ops.Equal(x, 0)
    return where(is_zero, at_zero, numerator / where(is_zero, 1, x))


# The derivative, from the argument x and the result y.
_DERIVATIVES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Acos": lambda x, y: -ops.Rsqrt(1 - x * x),
    "Acosh": lambda x, y: 1 / ops.Sinh(y),
    "Asin": lambda x, y: ops.Rsqrt(1 - x * x),
    "Asinh": lambda x, y: 1 / ops.Cosh(y),
    "Atan": lambda x, y: 1 / (1 + x * x),
    "Atanh": lambda x, y: 1 / (1 - x * x),
    "BesselI0": lambda x, y: ops.BesselI1(x),
    "BesselI0e": lambda x, y: ops.BesselI1e(x) - ops.Sign(x) * y,
    "BesselI1": lambda x, y: ops.BesselI0(x) - _over(y, x, 0.5),
    "BesselI1e": lambda x, y: ops.BesselI0e(x) - ops.Sign(x) * y - _over(y, x, 0.5),
    "BesselJ0": lambda x, y: -ops.BesselJ1(x),
    "BesselJ1": lambda x, y: ops.BesselJ0(x) - _over(y, x, 0.5),
    "BesselK0": lambda x, y: -ops.BesselK1(x),
    "BesselK0e": lambda x, y: y - ops.BesselK1e(x),
    "BesselK1": lambda x, y: -ops.BesselK0(x) - y / x,
    "BesselK1e": lambda x, y: y - ops.BesselK0e(x) - y / x,
    "BesselY0": lambda x, y: -ops.BesselY1(x),
    "BesselY1": lambda x, y: ops.BesselY0(x) - y / x,
    "Cos": lambda x, y: -ops.Sin(x),
    "Cosh": lambda x, y: ops.Sinh(x),
    "Dawsn": lambda x, y: 1 - 2 * x * y,
    "Digamma": lambda x, y: ops.Polygamma(1, x),
    "Erf": lambda x, y: _ERF_SLOPE * ops.Exp(-x * x),
    "Erfc": lambda x, y: -_ERF_SLOPE * ops.Exp(-x * x),
    "Erfinv": lambda x, y: ops.Exp(y * y) / _ERF_SLOPE,
    "Exp": lambda x, y: y,
    "Expint": lambda x, y: ops.Exp(x) / x,
    "Expm1": lambda x, y: ops.Exp(x),
    "FresnelCos": lambda x, y: ops.Cos(math.pi / 2 * x * x),
    "FresnelSin": lambda x, y: ops.Sin(math.pi / 2 * x * x),
    "Lgamma": lambda x, y: ops.Digamma(x),
    "Log": lambda x, y: 1 / x,
    "Log1p": lambda x, y: 1 / (1 + x),
    "Ndtri": lambda x, y: math.sqrt(2 * math.pi) * ops.Exp(y * y / 2),
    "Sin": lambda x, y: ops.Cos(x),
    "Sinh": lambda x, y: ops.Cosh(x),
    "Spence": lambda x, y: _over(ops.Log(x), 1 - x, -1),
    "Square": lambda x, y: 2 * x,
    "Tan": lambda x, y: 1 + y * y,
}


@rule(*_DERIVATIVES)
def _by_the_chain_rule(x: Tensor, op: str, result: Tensor, grad: Tensor) -> Tensor:
    return grad * conj(_DERIVATIVES[op](x, result))


rules(
    {
        "Neg": lambda grad: -grad,
        "Ceil Floor Rint Round ZerosLike OnesLike": lambda: None,
        "Cast": lambda x, grad: like(grad, x),
        # TensorFlow has one kernel for each of these products. Those of Sigmoid and Tanh take no conjugate.
        "Inv Reciprocal": lambda result, grad: ops.ReciprocalGrad(result, grad),
        "Rsqrt": lambda result, grad: ops.RsqrtGrad(result, grad),
        "Sigmoid": lambda result, grad: ops.SigmoidGrad(conj(result), grad),
        "Sqrt": lambda result, grad: ops.SqrtGrad(result, grad),
        "Tanh": lambda result, grad: ops.TanhGrad(conj(result), grad),
        "InvGrad ReciprocalGrad": lambda y, dy, grad: (-2 * conj(y * grad) * dy, -grad * y * y),
        "RsqrtGrad": lambda y, dy, grad: (-1.5 * conj(y * y * grad) * dy, -0.5 * grad * y * y * y),
        "SigmoidGrad": lambda y, dy, grad: (grad * conj((1 - 2 * y) * dy), ops.SigmoidGrad(conj(y), grad)),
        "SqrtGrad": lambda y, dy, grad: (-0.5 * conj(grad / (y * y)) * dy, 0.5 * grad / y),
        "TanhGrad": lambda y, dy, grad: (-2 * grad * conj(y * dy), ops.TanhGrad(conj(y), grad)),
        "Abs": lambda x, grad: grad * ops.Sign(x),
        "ComplexAbs": lambda x, grad: like(grad, x) * ops.Sign(x),
        "Conj": lambda grad: conj(grad),
        "Real": lambda x, grad: like(grad, x),
        "Imag": lambda x, grad: _times_i(grad, x),
        "Angle": lambda x, grad: _times_i(grad, x) / conj(x),
        "Complex": lambda real, imag, grad: (
            unbroadcast(like(grad, real), real),
            unbroadcast(ops.Imag(grad, Tout=imag.dtype), imag),
        ),
    }
)


def _times_i(real: Tensor, x: Tensor) -> Tensor:
    return ops.Complex(ops.ZerosLike(real), real, Tout=x.dtype)


@rule("Sign")
def _sign(x: Tensor, result: Tensor, grad: Tensor) -> Tensor | None:
    """Of a complex number it is x / |x|, which moves only around the unit circle."""
    return ops.DivNoNan(grad - result * result * conj(grad), 2 * x * conj(result)) if is_complex(x) else None


rules(
    {
        "StopGradient": lambda: None,
        "PreventGradient": lambda: refused("it is there to prevent one"),
        "QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3": lambda grad: grad,
        "QuantizeAndDequantizeV4": lambda inputs, attrs, grad: ops.QuantizeAndDequantizeV4Grad(
            grad, *inputs, attrs=attrs
        ),
        "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel": (
            lambda op, inputs, attrs, grad: getattr(ops, f"{op}Gradient")(grad, *inputs, attrs=attrs)
        ),
    },
    convention="The op is meant to change the gradient: it stops it, or passes it through the rounding.",
)
