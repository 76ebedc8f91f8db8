"""Activations and losses."""

from collections.abc import Sequence

from opdoc.gradients.common import shape, unbroadcast, where
from opdoc.gradients.declare import has_gradient, rule, rules, shared
from opdoc.gradients.symbols import Tensor, ops


def _across(x: Tensor) -> Tensor:
    return ops.Sum(x, -1, keep_dims=True)


@shared
def _through_softmax(softmax: Tensor, grad: Tensor) -> Tensor:
    return softmax * (grad - _across(grad * softmax))


rules(
    {
        "Relu": lambda result, grad: ops.ReluGrad(grad, result),
        "Relu6": lambda x, grad: ops.Relu6Grad(grad, x),
        "LeakyRelu": lambda x, alpha, grad: ops.LeakyReluGrad(grad, x, alpha=alpha),
        "Elu": lambda result, grad: ops.EluGrad(grad, result),
        "Selu": lambda result, grad: ops.SeluGrad(grad, result),
        "Softplus": lambda x, grad: ops.SoftplusGrad(grad, x),
        "Softsign": lambda x, grad: ops.SoftsignGrad(grad, x),
        "ReluGrad Relu6Grad LeakyReluGrad": lambda dy, x, op, attrs, grad: getattr(ops, op)(grad, x, attrs=attrs),
        "EluGrad SeluGrad": lambda dy, y, op, grad: (getattr(ops, op)(grad, y), where(y < 0, grad * dy)),
        "SoftplusGrad": lambda dy, x, grad: (ops.SoftplusGrad(grad, x), grad * dy * ops.Sigmoid(x) * ops.Sigmoid(-x)),
        "SoftsignGrad": lambda dy, x, result, grad: (
            ops.SoftsignGrad(grad, x),
            -2 * grad * result * ops.Sign(x) / (1 + ops.Abs(x)),
        ),
        "Softmax": lambda result, grad: _through_softmax(result, grad),
        "LogSoftmax": lambda result, grad: grad - ops.Exp(result) * _across(grad),
        "L2Loss": lambda x, grad: x * grad,
    }
)


@rule("SoftmaxCrossEntropyWithLogits")
def _cross_entropy(
    logits: Tensor, labels: Tensor, results: Sequence[Tensor], grads: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """The second output is the softmax less the labels. That is the derivative only if the labels sum to one."""
    of_loss, softmax = grads[0][:, None], results[1] + labels
    excess = _across(ops.BroadcastTo(labels, shape(softmax))) - 1
    by_logits = of_loss * (results[1] + softmax * excess)
    by_labels = -of_loss * ops.LogSoftmax(ops.BroadcastTo(logits, shape(softmax)))
    if has_gradient(1):
        by_logits, by_labels = by_logits + _through_softmax(softmax, grads[1]), by_labels - grads[1]
    return unbroadcast(by_logits, logits), unbroadcast(by_labels, labels)


@rule("SparseSoftmaxCrossEntropyWithLogits")
def _sparse_cross_entropy(logits: Tensor, results: Sequence[Tensor], grads: Sequence[Tensor]) -> Tensor:
    of_loss = ops.ExpandDims(grads[0], -1) * results[1]
    return of_loss + _through_softmax(ops.Softmax(logits), grads[1]) if has_gradient(1) else of_loss


@rule("CTCLoss", "CTCLossV2", outputs=1)
def _ctc(results: Sequence[Tensor], grad: Tensor) -> Tensor:
    return grad[None, :, None] * results[1]
