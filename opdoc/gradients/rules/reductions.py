"""Reductions over axes and over segments, and scans. Elements that tie for an extreme share its gradient equally."""

from collections.abc import Callable, Sequence

from opdoc.gradients.common import (
    conj,
    flat,
    from_zero,
    int32,
    joined,
    kept_sizes,
    like,
    positions,
    reshaped,
    shape,
    where,
)
from opdoc.gradients.declare import rule, rules, shared
from opdoc.gradients.symbols import Setting, Tensor, ops

Change = Callable[[Tensor], Tensor]


@shared
def _with_kept_axes(reduced: Tensor, x: Tensor, axes: Tensor) -> Tensor:
    """Reshaped so that it broadcasts against `x`."""
    return ops.Reshape(reduced, kept_sizes(shape(x), axes))


@shared
def _spread(grad: Tensor, x: Tensor, axes: Tensor) -> Tensor:
    if grad.known_shape == []:
        return ops.Fill(shape(x), grad)
    kept = _with_kept_axes(grad, x, axes)
    return ops.Tile(kept, shape(x) // ops.Maximum(shape(kept), 1))  # Broadcasting stops at five axes.


rules(
    {
        "Sum": lambda x, axes, grad: _spread(grad, x, axes),
        "Mean": lambda x, axes, grad: _spread(
            grad / like(ops.Size(x) // ops.Maximum(ops.Size(grad), 1), grad), x, axes
        ),
        "EuclideanNorm": lambda x, axes, result, grad: (
            x * _with_kept_axes(ops.DivNoNan(grad + conj(grad), 2 * result), x, axes)
        ),
    }
)


def _shared_by_ties(x: Tensor, result: Tensor, grad: Tensor, spread: Change, add_up: Change) -> Tensor:
    is_extreme = ops.Equal(x, spread(result))
    return where(is_extreme, spread(grad / ops.Maximum(add_up(like(is_extreme, grad)), 1)))


@rule("Max", "Min")
def _extreme(x: Tensor, axes: Tensor, keep_dims: Setting, result: Tensor, grad: Tensor) -> Tensor:
    return _shared_by_ties(
        x,
        result,
        grad,
        lambda each: _spread(each, x, axes),
        lambda each: ops.Sum(each, axes, keep_dims=keep_dims),
    )


@rule("Prod")
def _product(x: Tensor, axes: Tensor, grad: Tensor) -> Tensor:
    """The product of all the others, with no division, which a zero would spoil."""
    reduced = flat(from_zero(axes, x))
    order = joined(reduced, ops.ListDiff(ops.Range(0, ops.Rank(x), 1), reduced)[0])
    moved = ops.Transpose(x, order)
    rows = ops.Reshape(moved, [ops.Prod(ops.GatherV2(shape(x), reduced, 0), 0), ops.Size(grad)])
    others = ops.Cumprod(rows, 0, exclusive=True) * ops.Cumprod(rows, 0, exclusive=True, reverse=True)
    return ops.Transpose(reshaped(conj(others) * flat(grad), moved), ops.InvertPermutation(order))


@rule("Cumsum")
def _running_sum(axis: Tensor, exclusive: Setting, reverse: Setting, grad: Tensor) -> Tensor:
    return ops.Cumsum(grad, axis, exclusive=exclusive, reverse=~reverse)


@rule("Cumprod")
def _running_product(x: Tensor, axis: Tensor, exclusive: Setting, reverse: Setting, grad: Tensor) -> Tensor:
    """Dividing by x serves up to the first zero. That one is treated as a one, and nothing after it matters."""

    def before_dividing(factors: Tensor) -> Tensor:
        products = ops.Cumprod(factors, axis, exclusive=exclusive, reverse=reverse)
        return _running_sum(axis, exclusive, reverse, grad * conj(products))

    is_zero = ops.Equal(x, 0)
    is_first_zero = is_zero & ops.Equal(ops.Cumsum(int32(is_zero), axis, reverse=reverse), 1)
    elsewhere = before_dividing(x) / conj(where(is_zero, 1, x))
    return where(is_first_zero, before_dividing(where(is_first_zero, 1, x)), elsewhere)


@rule("CumulativeLogsumexp")
def _running_logsumexp(
    x: Tensor, axis: Tensor, exclusive: Setting, reverse: Setting, result: Tensor, grad: Tensor
) -> Tensor:
    """Each sign of the gradient is summed apart, as logarithms, so that nothing overflows."""

    def of_positive(part: Tensor) -> Tensor:
        counts = (part > 0) & ops.IsFinite(result)
        logs = where(counts, ops.Log(where(counts, part, 1)) - result, float("-inf"))
        return ops.Exp(x + ops.CumulativeLogsumexp(logs, axis, exclusive=exclusive, reverse=~reverse))

    return of_positive(grad) - of_positive(-grad)


@shared
def _rows(values: Tensor, segments: Tensor) -> Tensor:
    """The value of each element's segment, or zero where a negative segment drops it."""
    nothing = ops.ZerosLike(ops.Sum(values, 0, keep_dims=True))
    return ops.GatherV2(ops.ConcatV2([nothing, values], 0), ops.Maximum(int32(segments) + 1, 0), 0)


@shared
def _by_segment(values: Tensor, segments: Tensor, other: Tensor) -> Tensor:
    """Sums, for as many segments as `other` has rows."""
    return ops.UnsortedSegmentSum(values, segments, shape(other)[0])


@shared
def _counts(segments: Tensor, grad: Tensor) -> Tensor:
    """The size of each segment, at least one, shaped to broadcast against `grad`."""
    counts = ops.Maximum(_by_segment(ops.OnesLike(int32(segments)), segments, grad), 1)
    return like(ops.Reshape(counts, joined(shape(grad)[:1], ops.OnesLike(shape(grad)[1:]))), grad)


rules(
    {
        "SegmentSum UnsortedSegmentSum": lambda data, segments, grad: _rows(grad, segments),
        "SegmentMean": lambda data, segments, grad: _rows(grad / _counts(segments, grad), segments),
        "SparseSegmentSum SparseSegmentSumWithNumSegments": lambda data, indices, segments, grad: _by_segment(
            _rows(grad, segments), indices, data
        ),
        "SparseSegmentMean SparseSegmentMeanWithNumSegments": lambda data, indices, segments, grad: _by_segment(
            _rows(grad / _counts(segments, grad), segments), indices, data
        ),
        "SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments": lambda data, indices, segments, grad: _by_segment(
            _rows(grad / ops.Sqrt(_counts(segments, grad)), segments), indices, data
        ),
    }
)


@rule("SegmentMax", "SegmentMin", "UnsortedSegmentMax", "UnsortedSegmentMin")
def _segment_extreme(data: Tensor, segments: Tensor, result: Tensor, grad: Tensor) -> Tensor:
    return _shared_by_ties(
        data, result, grad, lambda each: _rows(each, segments), lambda each: _by_segment(each, segments, grad)
    )


@rule("SegmentProd", "UnsortedSegmentProd")
def _segment_product(data: Tensor, segments: Tensor, grad: Tensor) -> Tensor:
    is_zero = ops.Equal(data, 0)
    factors = where(is_zero, 1, data)
    others = _rows(ops.UnsortedSegmentProd(factors, segments, shape(grad)[0]), segments) / factors
    other_zeros = _rows(_by_segment(int32(is_zero), segments, grad), segments) - int32(is_zero)
    return where(other_zeros > 0, 0, _rows(grad, segments) * conj(others))


@rule("IsotonicRegression")
def _isotonic(x: Tensor, results: Sequence[Tensor], grad: Tensor) -> Tensor:
    """Each run of a row is replaced by its mean."""
    runs = flat(positions(x)[..., :1] + results[1])
    means = _by_segment(flat(grad), runs, runs) / _counts(runs, flat(grad))
    return like(reshaped(_rows(means, runs), x), x)
