"""Biases and normalisation, which work channel by channel."""

from collections.abc import Sequence

from opdoc.gradients.common import Attrs, joined, like, shape
from opdoc.gradients.declare import has_gradient, rule, rules, shared
from opdoc.gradients.symbols import Setting, Tensor, call, ops
from opdoc.gradients.tracing import refuse

Gradients = tuple[Tensor | None, ...]


@shared
def _per_channel(vector: Tensor, x: Tensor, data_format: Setting) -> Tensor:
    """Reshaped to broadcast against `x`."""
    if data_format.matches("^NC"):
        return ops.Reshape(vector, joined(shape(vector), ops.OnesLike(shape(x)[2:])))
    return vector


@shared
def _sum_per_channel(x: Tensor, data_format: Setting) -> Tensor:
    return ops.BiasAddGrad(x, data_format="NCHW" if data_format.matches("^NC") else "NHWC")


rules(
    {
        "BiasAdd": lambda data_format, grad: (grad, ops.BiasAddGrad(grad, data_format=data_format)),
        "BiasAddV1": lambda grad: (grad, ops.BiasAddGrad(grad)),
        "BiasAddGrad": lambda x, data_format, grad: ops.BroadcastTo(_per_channel(grad, x, data_format), shape(x)),
        "LRN": lambda x, attrs, result, grad: ops.LRNGrad(grad, x, result, attrs=attrs),
    }
)


class _Batch:
    """The input of a batch normalisation, in the dtype of its statistics."""

    def __init__(self, x: Tensor, scale: Tensor, attrs: Attrs) -> None:
        self.x, self._format = like(x, scale), attrs["data_format"]
        self.count = like(ops.Maximum(ops.Size(x) // ops.Maximum(ops.Size(scale), 1), 1), scale)

    def spread(self, vector: Tensor) -> Tensor:
        return _per_channel(vector, self.x, self._format)

    def sum(self, values: Tensor) -> Tensor:
        return _sum_per_channel(values, self._format)

    def mean(self, values: Tensor) -> Tensor:
        return self.sum(values) / self.count


@rule("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", outputs=3)
def _batch_norm(
    op: str, inputs: Sequence[Tensor], attrs: Attrs, results: Sequence[Tensor], grads: Sequence[Tensor]
) -> Gradients:
    """Outputs 1 and 2 are the running mean and variance."""
    x, scale, _, old_mean, old_variance = inputs
    if attrs["is_training"] and not has_gradient(1) and not has_gradient(2):
        by_x, by_scale, by_offset, *_ = call(
            op.replace("Norm", "NormGrad"), grads[0], x, scale, *results[3:], attrs=attrs
        )
        return by_x, by_scale, by_offset
    batch, grad = _Batch(x, scale, attrs), like(grads[0], scale)
    centred = batch.x - batch.spread(batch.mean(batch.x) if attrs["is_training"] else old_mean)
    inverse = ops.Rsqrt((batch.mean(centred * centred) if attrs["is_training"] else old_variance) + attrs["epsilon"])
    by_offset, by_scale, slope = batch.sum(grad), batch.sum(grad * centred) * inverse, scale * inverse
    if not attrs["is_training"]:
        by_mean, by_variance = grads[1] - by_offset * slope, grads[2] - by_scale * slope * inverse / 2
        return like(grad * batch.spread(slope), x), by_scale, by_offset, by_mean, by_variance
    factor, count = attrs["exponential_avg_factor"], batch.count
    shift = (grads[1] * factor - by_offset * slope) / count
    stretch = 2 * grads[2] * factor / ops.Maximum(count - 1, 1) - by_scale * slope * inverse / count
    by_x = like(grad * batch.spread(slope) + batch.spread(shift) + centred * batch.spread(stretch), x)
    if factor == 1.0:  # The old mean and variance may then be empty.
        return by_x, by_scale, by_offset
    return by_x, by_scale, by_offset, grads[1] - grads[1] * factor, grads[2] - grads[2] * factor


@rule(
    "FusedBatchNormGrad",
    "FusedBatchNormGradV2",
    "FusedBatchNormGradV3",
    outputs=3,
    convention="Its reserve spaces count as functions of x. The second derivative of FusedBatchNorm checks it.",
)
def _batch_norm_backward(dy: Tensor, x: Tensor, scale: Tensor, attrs: Attrs, grads: Sequence[Tensor]) -> Gradients:
    if not attrs["is_training"]:
        refuse("it has a rule only while training")
    batch, first, second = _Batch(x, scale, attrs), like(dy, scale), like(grads[0], scale)
    spread, centred = batch.spread, batch.x - batch.spread(batch.mean(batch.x))
    inverse = ops.Rsqrt(batch.mean(centred * centred) + attrs["epsilon"])
    unit = centred * spread(inverse)

    def along(values: Tensor) -> Tensor:
        return spread(batch.mean(values * unit))

    def across(values: Tensor) -> Tensor:
        """The part that neither shifts nor stretches a channel."""
        return values - spread(batch.mean(values)) - unit * along(values)

    by_dy = spread(scale * inverse) * across(second) + spread(grads[1]) * unit + spread(grads[2])
    overlap = batch.mean(second * across(first))
    bend = unit * spread(overlap) + along(first) * across(second) + along(second) * across(first)
    by_x = spread(grads[1] * inverse) * across(first) - spread(scale * inverse * inverse) * bend
    return like(by_dy, dy), like(by_x, x), overlap * batch.count * inverse
