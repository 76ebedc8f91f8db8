"""Sparse and ragged tensors, by their values."""

from collections.abc import Sequence

from opdoc.gradients.common import (
    adjoint_of,
    collected,
    conj,
    copies,
    flat,
    int32,
    kept_sizes,
    like,
    positions,
    reshaped,
)
from opdoc.gradients.declare import rule, rules
from opdoc.gradients.symbols import Setting, Tensor, ops

Gradients = tuple[Tensor | None, ...]

rules(
    {
        "SparseReorder SparseSlice": copies(1, output=1),
        "SparseFillEmptyRows": copies(1, 3, output=1),
        "RaggedTensorToTensor": copies(1, 2),
        "RaggedTensorToSparse": lambda splits, values, grads: (None, reshaped(grads[1], values)),
        "SparseTensorDenseAdd": lambda indices, grad: (None, ops.GatherNd(grad, indices), None, grad),
    }
)


@rule("SparseAdd")
def _sum(a_indices: Tensor, b_indices: Tensor, results: Sequence[Tensor], grads: Sequence[Tensor]) -> Gradients:
    by_a, by_b = ops.SparseAddGrad(grads[1], a_indices, b_indices, results[0])
    return None, by_a, None, None, by_b


@rule("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv")
def _with_dense(inputs: Sequence[Tensor], op: str, result: Tensor, grad: Tensor) -> Gradients:
    indices, values, sizes, dense = inputs
    sources = ops.SparseDenseCwiseAdd(indices, ops.ZerosLike(positions(values)), sizes, positions(dense))
    met = ops.GatherV2(flat(dense), sources, 0)
    by_values, by_met = {
        "Add": (grad, grad),
        "Mul": (grad * met, grad * values),
        "Div": (grad / met, -grad * result / met),
    }[op[-3:]]
    return None, by_values, None, collected(by_met, sources, dense)


@rule("SparseReduceSum")
def _reduction(indices: Tensor, values: Tensor, sizes: Tensor, axes: Tensor, grad: Tensor) -> Gradients:
    kept = kept_sizes(int32(sizes), axes)
    return None, ops.GatherNd(ops.Reshape(grad, kept), ops.Minimum(indices, like(kept - 1, indices)))


@rule("SparseSoftmax")
def _softmax(indices: Tensor, values: Tensor, sizes: Tensor, result: Tensor, grad: Tensor) -> Gradients:
    """The result is in the order of the sorted indices."""
    ordered, sources = ops.SparseReorder(indices, positions(values), sizes)
    rows = ops.UniqueV2(ordered[:, :-1], [0])[1]
    sums = ops.UnsortedSegmentSum(grad * result, rows, ops.Size(values))
    return None, collected(result * (grad - ops.GatherV2(sums, rows, 0)), sources, values)


@rule("SparseTensorDenseMatMul")
def _product(inputs: Sequence[Tensor], adjoint_a: Setting, adjoint_b: Setting, grad: Tensor) -> Gradients:
    indices, values, sizes, b = inputs
    rows, columns = (indices[:, 1], indices[:, 0]) if adjoint_a else (indices[:, 0], indices[:, 1])
    right = adjoint_of(b) if adjoint_b else b
    by_values = ops.Sum(ops.GatherV2(grad, rows, 0) * conj(ops.GatherV2(right, columns, 0)), 1)
    by_right = ops.SparseTensorDenseMatMul(indices, values, sizes, grad, adjoint_a=~adjoint_a)
    return None, conj(by_values) if adjoint_a else by_values, None, adjoint_of(by_right) if adjoint_b else by_right
