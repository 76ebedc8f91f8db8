"""Simulated quantization, which rounds floats to a grid, and its gradients."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.quantized._shared import grid

VALUES = [[-7, -1.3], [0.4, 2.2], [5.1, 9]]
RANGES = {"WithMinMaxArgs": (-2.1, 6), "WithMinMaxVars": (-2.1, 6), "WithMinMaxVarsPerChannel": ([-2.1, -1], [6, 3.3])}
COARSE: dict[str, Any] = {"num_bits": 3, "narrow_range": True}


def bounds(g: Builder, low: Any, high: Any) -> dict[str, Any]:
    """They are attrs of some ops, and inputs of the others."""
    return {"min": low, "max": high} if "Args" in g.op_name else {"min": g.array(low), "max": g.array(high)}


def check_fake(g: Builder, limits: tuple[Any, Any], **attrs: Any) -> None:
    x, (start, end, step) = g.array(VALUES), grid(*limits, **attrs)
    g.expect(g.op(x, **bounds(g, *limits), **attrs), np.round(wide(x).clip(start, end) / step) * step)


@case({f"FakeQuant{name}": limits for name, limits in RANGES.items()})
def to_eight_bits(g: Builder, limits: tuple[Any, Any]) -> None:
    check_fake(g, limits)


@case({f"FakeQuant{name}": limits for name, limits in RANGES.items()})
def to_three_bits_less_one_level(g: Builder, limits: tuple[Any, Any]) -> None:
    check_fake(g, limits, **COARSE)


@case("FakeQuantWithMinMaxArgs", refused="num_bits must be between 2 and 16")
def to_one_bit(g: Builder) -> None:
    g.fetch(g.op(g.sample(2), num_bits=1))


@case({f"FakeQuant{name}Gradient": limits for name, limits in RANGES.items()})
def passes_inside_the_range(g: Builder, limits: tuple[Any, Any]) -> None:
    x, upstream, (start, end, _) = g.array(VALUES), g.sample(3, 2), grid(*limits, **COARSE)
    inside = upstream * ((start <= x) & (x <= end))
    to_ends = [(upstream * beyond).sum(axis=0 if np.ndim(start) else None) for beyond in (x < start, x > end)]
    g.expect(g.op(upstream, x, **bounds(g, *limits), **COARSE), inside if "Args" in g.op_name else [inside, *to_ends])


@case("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4", dtype="float32")
def to_four_signed_bits(g: Builder) -> None:
    x, step = g.array([-5, -1.375, 0.125, 0.875, 2.625, 4]), 0.5
    found = g.op(x, g.array(-8 * step), g.array(7 * step), num_bits=4, range_given=True)
    g.expect(found, np.round(wide(x) / step).clip(-8, 7) * step)


@case("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4")
def each_column_by_its_own_range(g: Builder) -> None:
    x = g.array(VALUES)
    step = abs(wide(x)).max(axis=0) / 3
    found = g.op(x, g.array([0, 0]), g.array([0, 0]), range_given=False, axis=1, **COARSE)
    g.expect(found, np.round(x / step) * step)


@case("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4")
def unsigned_with_halves_rounded_up(g: Builder) -> None:
    x = g.array([-1, 0.5, 1.5, 2.5])
    g.expect(
        g.op(x, g.array(0), g.array(255), signed_input=False, range_given=True, round_mode="HALF_UP"), [0, 1, 2, 3]
    )


@case("QuantizeAndDequantizeV4Grad", dtype="float32")
def stops_outside_the_range(g: Builder) -> None:
    x, upstream = g.array([-5, -1.5, 2, 4]), g.sample(4, low=1)
    g.expect(g.op(upstream, x, g.array(-2), g.array(3)), [wide(upstream) * [0, 1, 1, 0], 0, 0])


@case({f"FakeQuant{name}Gradient": limits for name, limits in RANGES.items()})
def at_the_ends_of_a_narrow_range(g: Builder, limits: tuple[Any, Any]) -> None:
    x, (start, end, _) = g.array(np.linspace(-3.05, 7.05, 24).reshape(12, 2)), grid(*limits, **COARSE)
    found = g.op(np.ones_like(x), x, **bounds(g, *limits), **COARSE)
    g.expect(found if "Args" in g.op_name else found[0], 1.0 * ((start <= x) & (x <= end)))
