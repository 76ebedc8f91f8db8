"""Ops that watch, print or dump tensors."""

import math
import time
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide


@case("Copy", "CopyHost", "DebugIdentityV2", "DebugGradientIdentity", dtype="float32")
def passes_its_input_through(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(x), x)


@case("DebugIdentity", "DebugIdentityV3", dtype="float32")
def watches_a_named_tensor(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(x, tensor_name="x:0"), x)


@case("DebugIdentity", refused="Failed to parse tensor name")
def default_tensor_name(g: Builder) -> None:
    g.fetch(g.op(g.sample(3)))


@case("DebugGradientRefIdentity", dtype="float32")
def passes_a_ref_through(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(g.Assign(g.VariableV2(shape=[3], dtype=g.dtype), x)), x)


def _unhealthy(g: Builder) -> tuple[Array, Array]:
    """Values with two NaNs, one -inf and no +inf if the dtype has them, and the finite ones among them."""
    if not (g.type.is_floating or g.type.is_integer):
        g.skip("the case needs real numbers")
    finite = g.array([0, 1, 2, 5])
    return np.concatenate([finite, g.array([np.nan, -np.inf, np.nan] if g.type.is_floating else [])]), wide(finite)


@case("DebugNanCount", dtype="float32")
def among_other_values(g: Builder) -> None:
    x, _ = _unhealthy(g)
    g.expect(g.Reshape(g.op(x, tensor_name="x:0"), [1]), [np.isnan(wide(x)).sum()])


@case("DebugNanCount")
def as_the_promised_scalar(g: Builder) -> None:
    g.fetch(g.op(g.array([1, np.nan]), tensor_name="x:0"))


@case("DebugNumericSummary", dtype="float32")
def counts_and_moments(g: Builder) -> None:
    x, finite = _unhealthy(g)
    counts = [np.isnan(wide(x)).sum(), np.isinf(wide(x)).sum(), 0, 1, 3, 0]
    g.expect(
        g.op(x, tensor_name="x:0"), [1, x.size, *counts, 0, 5, finite.mean(), finite.var(), g.type.value, 1, x.size]
    )


@case("DebugNumericSummary")
def values_past_the_bounds_count_as_infinite(g: Builder) -> None:
    x = g.array([-9, -5, -1, 2, 8])
    summary = g.op(x, tensor_name="x:0", lower_bound=-4, upper_bound=4)
    g.check("two values are too low and one too high", lambda found: found[[3, 7]] == [2, 1], summary)


@case("DebugNumericSummaryV2", dtype="float32")
def concise_health(g: Builder) -> None:
    x, _ = _unhealthy(g)
    g.expect(
        g.op(x, tensor_debug_mode=3, tensor_id=9), [9, x.size, np.isinf(wide(x)).sum(), 0, np.isnan(wide(x)).sum()]
    )


@case("DebugNumericSummaryV2")
def shape_mode(g: Builder) -> None:
    g.expect(g.op(g.sample(2, 3), tensor_debug_mode=5, output_dtype="float64"), [-1, 1, 2, 6, 2, 3, 0, 0, 0, 0])


@case("DumpTensor")
def records_where_the_tensor_is_from(g: Builder) -> None:
    # The values reach their own file only when the kernel is destroyed.
    dumped = g.op(g.sample(3), log_dir_path="dumps", file_name="x", enabled=True, func_name="main", node_name="dense")
    unit = g.ReadFile(g.array("dumps/quant_unit.pb", "string"), after=[dumped])
    g.check("the function and node are named", lambda found: b"main" in found.item() and b"dense" in found.item(), unit)


@case("Print", dtype="float32")
def passes_through_and_prints(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(x, [x], message="x is "), x)


def _printed(g: Builder, **attrs: Any) -> Any:
    printed = g.PrintV2(g.array("ash", "string"), output_stream="file://log.txt", **attrs)
    return g.ReadFile(g.array("log.txt", "string"), after=[printed])


@case("PrintV2")
def line_to_a_file(g: Builder) -> None:
    g.expect(_printed(g), "ash\n")


@case("PrintV2")
def with_another_ending(g: Builder) -> None:
    g.expect(_printed(g, end="; "), "ash; ")


@case("CheckPinned", not_run="needs memory that is pinned for a GPU")
def of_a_vector(g: Builder) -> None:
    g.op(g.placeholder("float32", [3]))


@case("CheckPinned", refused="not pinned|CUDA|config=cuda")
def ordinary_memory(g: Builder) -> None:
    g.fetch(g.op(g.sample(3)))


@case("Timestamp", varies="run")
def seconds_since_1970(g: Builder) -> None:
    g.check("it is within a day of this machine's clock", lambda now: abs(now - time.time()) < 86400, g.op())


@case("Fact")
def about_factorials(g: Builder) -> None:
    def is_true(fact: Array) -> bool:
        number, factorial = map(int, fact.item().split(b"! == "))
        return math.factorial(number) == factorial

    g.check("it is a true statement about a factorial", is_true, g.op())
