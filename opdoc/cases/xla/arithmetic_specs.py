"""XLA's products, reductions and sorts, on generated inputs.

Their CPU kernels compile each call just as XLA does, so only the compiled devices run these specs.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, Builder, Dims, Graph, OneOf, Size, Tensor, spec
from opdoc.cases.xla.computations import NUMBERS, addition
from opdoc.cases.xla.threefry import THREEFRY, threefry
from opdoc.model import DType

# A product's result has the batch first, then what is left of each side.
_PRODUCTS = OneOf("mk,kn->mn", "km,nk->mn", "cmk,ckn->cmn", "kcm,nkc->cmn", "mjk,kjn->mn", "k,k->", "m,n->mn")
_SIDES: dict[Any, Any] = {
    0: lambda equation: Tensor(" ".join(equation.split(",")[0])),
    1: lambda equation: Tensor(" ".join(equation.split("->")[0].split(",")[1])),
    "equation": _PRODUCTS,
    **dict.fromkeys("mn", Size(high=131)),
}


def _dot_dimensions(equation: str) -> bytes:
    lhs, rhs, result = equation.replace("->", ",").split(",")
    fields = {
        f"{side}_{role}_dimensions": [own.index(x) for x in lhs if x in rhs and (x in result) == (role == "batch")]
        for side, own in (("lhs", lhs), ("rhs", rhs))
        for role in ("batch", "contracting")
    }
    return serialized("xla.DotDimensionNumbers", **fields)


def _product(lhs: Array, rhs: Array, /, equation: str) -> Any:
    return np.einsum(equation, lhs, rhs, optimize=True)


_DOT = _SIDES | {"dimension_numbers": _dot_dimensions, "precision_config": ""}
spec("XlaDot", "XlaEinsum", domain=_DOT, reference=_product, accuracy="terms", needs="xla", dtypes=NUMBERS)
spec(
    {"XlaDotV2": _product},
    domain=_DOT
    | {
        "RhsT": lambda LhsT: LhsT,
        "preferred_element_type": lambda LhsT: {"int8": "int32", "bfloat16": "float32"}.get(LhsT.name, LhsT),
    },
    accuracy="terms",
    needs="xla",
    dtypes=NUMBERS,
)


def _sum_of_one(g: Builder, x: Array, over: Sequence[int]) -> Any:
    return g.op(x, g.array(0), over, addition(g))


def _sums_of_two(g: Builder, x: Array, y: Array, over: Sequence[int]) -> Any:
    def step(f: Graph, *scalars: Any) -> list[Any]:
        return [f.AddV2(total, term) for total, term in zip(scalars[:2], scalars[2:], strict=True)]

    reducer = g.function("step", step, **dict.fromkeys(("x_total", "y_total", "x", "y"), (g.type, [])))
    return g.op([x, y], [g.array(0), g.array(0)], over, reducer)


_REDUCED = {
    "x": Tensor(),
    "y": Tensor(),
    "dims": Dims(min_rank=1),
    "over": lambda dims: OneOf(*([axis] for axis in range(len(dims))), list(range(len(dims)))[::-1], []),
}
# The reducer that we pass adds in the dtype itself, so a long sum in a half type may stop growing.
_WIDE = [name for name in NUMBERS if not name.endswith("float16")]
_SUMS: dict[str, Any] = {"domain": _REDUCED, "accuracy": "terms", "needs": "xla", "dtypes": _WIDE}
spec({"XlaReduce": lambda x, over: x.sum(tuple(over))}, build=_sum_of_one, **_SUMS)
spec(
    *("XlaVariadicReduce", "XlaVariadicReduceV2"),
    reference=lambda x, y, over: (x.sum(tuple(over)), y.sum(tuple(over))),
    build=_sums_of_two,
    **_SUMS,
)


def _ranks(keys: Array) -> Array:
    """Equal keys get equal values, since the sort need not be stable. Zeros of the two signs count as equal."""
    return np.unique(keys, return_inverse=True)[1].reshape(keys.shape)


_SORTS: dict[str, Any] = {"accuracy": "exact", "needs": "xla", "dtypes": lambda dtype: dtype.is_real_number}
_SORTED = {0: Tensor(), "dims": Dims(min_rank=1)}
spec({"XlaSort": lambda x: np.sort(x)}, domain=_SORTED, **_SORTS)
spec(
    {"XlaKeyValueSort": lambda keys, values: (np.sort(keys), np.sort(values))},
    domain=_SORTED | {"V": "int32", "values": _ranks},
    **_SORTS,
)


def _sort_downwards(g: Builder, keys: Array, along: int) -> Any:
    key, value = ("float32", ()), ("int32", ())
    comes_first = g.function("comes_first", lambda f, a, b, *_: f.Greater(a, b), a=key, b=key, c=value, d=value)
    return g.op([keys, g.array(np.indices(keys.shape)[along], "int32")], along, comes_first, is_stable=True)


spec(
    "XlaVariadicSort",
    domain={
        "keys": Tensor(dtype="float32", step=1, special="finite"),  # The comparator must order every pair.
        "dims": Dims(min_rank=1, max_rank=5),
        "along": lambda dims: OneOf(*range(len(dims))),
    },
    build=_sort_downwards,
    reference=lambda keys, along: (-np.sort(-keys, along), np.argsort(-keys, along, kind="stable")),
    **_SORTS,
)


def _reduce_precision(x: Array, exponent_bits: int, mantissa_bits: int, dtype: DType) -> Array:
    """Ties go to the even neighbour. The narrower format has no subnormal numbers."""
    own = limits(dtype)
    unit = np.ldexp(1.0, np.maximum(np.frexp(x)[1] - 1, own.minexp) - min(mantissa_bits, own.nmant))
    rounded = np.where(np.isfinite(x), np.rint(x / unit) * unit, x)
    if exponent_bits >= own.nexp:
        return rounded
    top = 2 ** (exponent_bits - 1)
    in_range = np.where(abs(rounded) >= math.ldexp(1, top), np.inf, abs(rounded) * (abs(rounded) >= 2.0 ** (2 - top)))
    return np.copysign(in_range, x)


spec(
    {"XlaReducePrecision": _reduce_precision},
    domain={"operand": Tensor(), "exponent_bits": OneOf(5, 2, 8, 11), "mantissa_bits": OneOf(2, 1, 7, 10, 52)},
    elementwise=True,
    accuracy="exact",
    signed_zeros="reference",
    needs="xla",
)


def _random_bits(initial_state: Array, shape: Sequence[int]) -> tuple[Array, Array]:
    key, counter = initial_state.tolist()
    count = math.prod(shape)
    return np.array([key, (counter + count) % 2**64], np.uint64), threefry(key, counter, count).reshape(shape)


spec(
    {"XlaRngBitGenerator": _random_bits},
    domain={
        "algorithm": THREEFRY,
        "initial_state": Tensor("2", 0, 2**62),
        "dims": Dims(max_rank=2, size=Size(high=131)),
        "shape": lambda dims: list(dims),
    },
    accuracy="exact",
    needs="xla",
    dtypes=["uint64"],
)
