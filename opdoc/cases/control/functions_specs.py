"""Branches, loops, calls and batches, on generated inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Dims, OneOf, Size, Tensor, spec

_VALUES = {"value": Tensor(dtype="float32"), "dims": Dims(max_rank=4, size=Size(high=5003))}
# The arithmetic is exact, and only shows which way the op went.
_EXACT: dict[str, Any] = {"accuracy": "copied", "signed_zeros": "reference"}
_TRUTH = OneOf(Tensor("", -1, 1, step=1), Tensor("k", special="none"))


def _is_true(cond: Array) -> bool:
    return bool(cond.size if cond.ndim else cond.item())


def _unary(g: Builder, op: str) -> Any:
    return g.function(op.lower(), lambda f, x: f.call(op, x), x="float32")


spec({"ToBool": _is_true}, domain={"input": _TRUTH}, accuracy="exact")

_BRANCHES = {"Neg": np.negative, "Identity": np.positive, "Abs": np.abs}


def _branch(value: Array, branch_index: Array) -> Any:
    """An index out of range takes the last branch."""
    return list(_BRANCHES.values())[branch_index if 0 <= branch_index < len(_BRANCHES) else -1](value)


spec(
    *("Case", "StatelessCase"),
    domain=_VALUES | {"branch_index": OneOf(*map(np.array, (0, 1, 2, 3, -1, -(2**31))))},
    build=lambda g, value, branch_index: g.op(
        branch_index, [value], Tout=["float32"], branches=[_unary(g, op) for op in _BRANCHES]
    ),
    reference=_branch,
    **_EXACT,
)


def _count_down(g: Builder, value: Array, turns: int, parallel: int) -> Any:
    state = {"left": ("int32", []), "x": ("float32", value.shape)}
    cond = g.function("goes_on", lambda f, left, x: f.Greater(left, 0), **state)
    body = g.function("negate", lambda f, left, x: [f.Sub(left, 1), f.Neg(x)], **state)
    attrs = {} if g.op_name == "XlaWhile" else {"parallel_iterations": parallel}
    return g.op([g.array(turns, "int32"), value], cond=cond, body=body, **attrs)


for op in ("While", "StatelessWhile", "XlaWhile"):
    spec(
        {op: lambda value, turns: (min(turns, 0), -value if max(turns, 0) % 2 else value)},
        domain=_VALUES | {"turns": OneOf(3, 0, -1, 40), "parallel": OneOf(10, 1)},
        build=_count_down,
        needs="xla" if op == "XlaWhile" else "",
        **_EXACT,
    )


def _sum_of_steps(g: Builder, bounds: Sequence[int]) -> Any:
    body = g.function("accumulate", lambda f, i, total: f.AddV2(f.Mul(total, 3), i), i="int32", total="int32")
    return g.op(*bounds, [g.array(1, "int32")], body=body)


spec(
    {"For": lambda bounds: np.polyval([1, *range(*bounds)], 3)},
    domain={"bounds": OneOf((1, 10, 3), (0, 0, 1), (5, -3, -2), (-4, 0, 1), (0, 3, 7), (2**31 - 3, 2**31 - 1, 1))},
    build=_sum_of_steps,
    accuracy="exact",
    invalid=[{"bounds": (0, 3, 0)}],
)
spec(
    *("PartitionedCall", "StatefulPartitionedCall"),
    domain=_VALUES,
    build=lambda g, value: g.op([value], Tout=["float32"], f=_unary(g, "Neg")),
    reference=lambda value: -value,
    **_EXACT,
)
spec(
    {"MapDefun": lambda value: -value},
    domain=_VALUES | {"n": Size(high=131), "value": Tensor("n dims", dtype="float32")},
    build=lambda g, value: g.op(
        [value], [], output_types=["float32"], output_shapes=[value.shape[1:]], f=_unary(g, "Neg")
    ),
    **_EXACT,
)
