"""Elementary functions of one number, their gradients and casts, on generated inputs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Tensor, spec
from opdoc.cases.maths import formulas
from opdoc.cases.maths.formulas import Unary
from opdoc.cases.maths.silences import conditioned_if_complex, is_out_of_range, off_the_cuts, rounded
from opdoc.model import DType

ANY = {0: Tensor()}


def _functions(table: Mapping[str, Unary], x: Tensor, accuracy: Accuracy | None = None) -> None:
    for op, function in table.items():
        spec(
            op,
            domain={0: x},
            reference=lambda x, /, function=function: off_the_cuts(function, x),
            elementwise=True,
            accuracy=accuracy or conditioned_if_complex(function),
            signed_zeros="devices",
        )


_functions(
    {
        "Asinh": np.arcsinh,
        "Atan": np.arctan,
        "Cos": np.cos,
        "Exp": np.exp,
        "Expm1": np.expm1,
        "Inv": np.reciprocal,
        "Reciprocal": np.reciprocal,
        "Sigmoid": formulas.sigmoid,
        "Sign": formulas.sign,
        "Sin": np.sin,
        "Square": np.square,
        "Tan": np.tan,
        "Tanh": np.tanh,
    },
    Tensor(),
)
_functions({"Cosh": np.cosh, "Sinh": np.sinh}, Tensor(), Accuracy("conditioned"))
_functions({"Log": np.log, "Sqrt": np.sqrt, "Rsqrt": lambda x: 1 / np.sqrt(x)}, Tensor(low=-0.5))
_functions({"Log1p": formulas.log1p}, Tensor(low=-1.5, edges=[-1]))
_functions({"Acos": np.arccos, "Asin": np.arcsin, "Atanh": np.arctanh}, Tensor(low=-1, high=1, edges=[-1]))
_functions({"Acosh": np.arccosh}, Tensor(low=0.5))

spec(
    {
        "Abs": np.abs,
        "Ceil": np.ceil,
        "Conj": np.conj,
        "Floor": np.floor,
        "Neg": np.negative,
        "Rint": formulas.rounded_to_even,
        "Round": formulas.rounded_to_even,
    },
    domain=ANY,
    elementwise=True,
    accuracy="exact",
    signed_zeros="devices",
)
spec(
    formulas.CLASSIFIERS,
    domain={"x": Tensor(among=[-2.5, 0, 1, np.nan, np.inf, -np.inf])},
    elementwise=True,
    accuracy="exact",
)
spec(
    {"Invert": np.invert, "LogicalNot": np.logical_not},
    {"PopulationCount": lambda x, dtype: formulas.bits_set(x, dtype.bits)},
    domain=ANY,
    elementwise=True,
    accuracy="exact",
)

spec(
    {op: lambda input, part=part: part(input) for op, part in formulas.PARTS.items()},
    domain={**ANY, "Tout": lambda dtype: f"float{dtype.bits // 2}"},
    elementwise=True,
    signed_zeros="reference",
)
spec(
    {"Complex": formulas.from_parts},
    domain={"real": Tensor(), "imag": Tensor(), "Tout": lambda dtype: f"complex{dtype.bits * 2}"},
    elementwise=True,
    accuracy="exact",
)


def _gradient(derivative: Unary) -> Callable[..., Partial]:
    def reference(y: Array, dy: Array, dtype: DType) -> Partial:
        part = off_the_cuts(lambda y, dy: dy * derivative(y), y, dy)
        # The documentation gives a product, and no order in which to work it out.
        is_plain_y, is_plain_dy = (np.isfinite(x) & (x != 0) & (abs(x) != 1) for x in (y, dy))
        steps = [(derivative(y), is_plain_y), (2 * derivative(y), is_plain_y), (dy / 2, is_plain_dy)]
        steps.append((dy * y, is_plain_y & is_plain_dy))
        is_left_open = np.any([is_out_of_range(step, dtype) & matters for step, matters in steps], axis=0)
        # No gradient times an infinite slope may well be no gradient.
        return Partial(part.value, part.unspecified | ((dy == 0) & np.isnan(part.value)), undefined=is_left_open)

    return reference


spec(
    {op: _gradient(derivative) for op, derivative in formulas.DERIVATIVES.items()},
    domain={"y": Tensor(), "dy": Tensor()},
    elementwise=True,
    accuracy="conditioned",
)


def _truncated(x: Array, dtype: DType) -> Array:
    """Without the digits that `dtype` has no room for."""
    if x.dtype.kind == "c":
        return formulas.from_parts(_truncated(x.real, dtype), _truncated(x.imag, dtype))
    fraction, exponent = np.frexp(x)
    digits = limits(dtype).nmant + 1
    return np.asarray(np.ldexp(np.trunc(np.ldexp(fraction, digits)), exponent - digits))


def _cast(x: Array, SrcT: DType, DstT: DType, Truncate: bool) -> Any:
    if DstT is DType.bool:
        return Partial(x != 0, unspecified=(x != 0) & (x.real == 0))
    x = x.astype(int) if SrcT is DType.bool else x if DstT.is_complex else x.real
    if is_inexact(DstT):
        truncates = Truncate and is_inexact(SrcT)
        x = _truncated(x, DstT) if truncates else x
        # Truncate is undocumented. It is taken to hold only when narrowing, with no imaginary part to drop.
        may_round = truncates and (limits(SrcT).bits == limits(DstT).bits or (SrcT.is_complex and not DstT.is_complex))
        # A half type may be reached by way of float32, which rounds twice.
        rounds_twice = DstT.bits == 16 and rounded(rounded(x, DType.float32), DstT) != rounded(x, DstT)
        return Partial(x, unspecified=may_round, undefined=rounds_twice)
    if not is_inexact(SrcT):
        return x
    fits = (np.trunc(x) >= limits(DstT).min) & (np.trunc(x) < float(limits(DstT).max + 1))
    return Partial(rounded(np.where(fits, x, 0), DstT), unspecified=~fits)


spec(
    "Cast",
    domain={"x": lambda DstT: Tensor(low=0 if DstT.is_unsigned else None, edges=[127, 256, -129])},
    reference=_cast,
    sweep=["SrcT", "DstT"],
    dtypes=lambda dtype: dtype is not DType.string and not dtype.is_quantized,
    elementwise=True,
    accuracy="exact",
)


def _bucket(input: Array, boundaries: list[float]) -> Partial:
    return Partial(np.searchsorted(rounded(boundaries, DType.float32), input, "right"), unspecified=np.isnan(input))


spec(
    "Bucketize",
    domain={
        "boundaries": OneOf([-2.0, 0.0, 0.1, 3.0], [-1.5, 1.0, 1.0, 2.5], [], [-np.inf, 2.0**24, np.inf]),
        "input": lambda boundaries: Tensor(edges=[edge for edge in boundaries if np.isfinite(edge)]),
    },
    reference=_bucket,
    elementwise=True,
    accuracy="exact",
)
