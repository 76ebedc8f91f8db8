"""Ops that move elements about. Each sends the gradient back along the way that the elements came."""

from collections.abc import Sequence

from opdoc.gradients.common import (
    Attrs,
    collected,
    conj,
    copies,
    flat,
    from_zero,
    int32,
    is_never_empty,
    like,
    positions,
    reshaped,
    shape,
    total,
    unbroadcast,
    where,
)
from opdoc.gradients.declare import rule, rules, shared
from opdoc.gradients.symbols import Setting, Tensor, Tensors, constant, ops, setting
from opdoc.model import DType


@shared
def _unjoined(grad: Tensor, values: Tensors, axis: Tensor) -> Tensors:
    sizes = ops.Pack(values.each(lambda value: ops.GatherV2(shape(value), from_zero(axis, grad), 0)))
    return ops.SplitV(grad, sizes, int32(axis), num_split=values.count)


@shared
def _ungathered(grad: Tensor, sizes: Tensor, indices: Tensor, axis: Tensor, batch_dims: Setting) -> Tensor:
    """Gathering the numbers of the slices shows where each went. `sizes` is the shape of what was gathered from."""
    axis = int32(axis) % ops.Size(sizes)
    count = ops.Prod(sizes[: axis + 1], 0)
    sources = ops.GatherV2(ops.Reshape(ops.Range(0, count, 1), sizes[: axis + 1]), indices, axis, batch_dims=batch_dims)
    return ops.Reshape(ops.UnsortedSegmentSum(grad, sources, count), sizes)


@shared
def _slice_bound(bound: Tensor) -> Tensor:
    """A bound of a slice may lie far past the end."""
    return (
        bound
        if bound.dtype == DType.int32
        else int32(ops.ClipByValue(ops.Cast(bound, DstT=DType.int64), -(2**31) + 1, 2**31 - 1))
    )


@shared
def _joined(grads: Tensors, axis: Tensor) -> Tensor:
    return grads[0] if grads.count == 1 else ops.ConcatV2(grads, axis)


rules(
    {
        "Identity RefIdentity IdentityN Snapshot DeepCopy": lambda grad: grad,
        "GuaranteeConst EnsureShape PlaceholderWithDefault": lambda grad: grad,
        "CheckNumerics CheckNumericsV2": lambda op, message, grad: getattr(ops, op)(grad, message=message),
        "DebugGradientIdentity DebugGradientRefIdentity DebugIdentityV2 Print ReadVariableOp": lambda grad: grad,
        "Reshape ExpandDims Squeeze": lambda x, grad: reshaped(grad, x),
        "BroadcastTo": lambda x, grad: unbroadcast(grad, x),
        "Fill": lambda grad: (None, total(grad)),
        "Transpose": lambda x, perm, grad: ops.Transpose(grad, ops.InvertPermutation(from_zero(perm, x))),
        "ConjugateTranspose": lambda x, perm, grad: conj(
            ops.Transpose(grad, ops.InvertPermutation(from_zero(perm, x)))
        ),
        "Reverse ReverseV2 ReverseSequence MatrixBandPart": lambda op, inputs, attrs, grad: getattr(ops, op)(
            grad, *inputs[1:], attrs=attrs
        ),
        "Concat": lambda axis, values, grad: (None, _unjoined(grad, values, axis)),
        "ConcatV2": lambda values, axis, grad: _unjoined(grad, values, axis),
        "Split": lambda split_dim, grad: (None, _joined(grad, split_dim)),
        "SplitV": lambda split_dim, grad: _joined(grad, split_dim),
        "Pack": lambda values, axis, grad: ops.Unpack(grad, num=values.count, axis=axis),
        "Unpack": lambda axis, grad: ops.Pack(grad, axis=axis),
        "Slice": lambda x, begin, grad: ops.Pad(
            grad, ops.Pack([int32(begin), shape(x) - int32(begin) - shape(grad)], axis=1)
        ),
        "Pad": lambda x, paddings, grad: ops.Slice(grad, int32(paddings)[:, 0], shape(x)),
        "MirrorPad": lambda x, paddings, mode, grad: (  # That kernel refuses an empty tensor.
            ops.MirrorPadGrad(grad, paddings, mode=mode)
            if is_never_empty(x)
            else collected(grad, ops.MirrorPad(positions(x), paddings, mode=mode), x)
        ),
        "MirrorPadGrad": lambda x, paddings, mode, grad: ops.MirrorPad(grad, paddings, mode=mode),
        "StridedSlice": lambda x, begin, end, strides, attrs, grad: ops.StridedSliceGrad(
            shape(x), _slice_bound(begin), _slice_bound(end), int32(strides), grad, attrs=attrs
        ),
        "StridedSliceGrad": lambda inputs, attrs, grad: (
            None,
            None,
            None,
            None,
            ops.StridedSlice(grad, *inputs[1:4], attrs=attrs),
        ),
        "SpaceToDepth": lambda attrs, grad: ops.DepthToSpace(grad, attrs=attrs),
        "DepthToSpace": lambda attrs, grad: ops.SpaceToDepth(grad, attrs=attrs),
        "SpaceToBatch": lambda x, paddings, attrs, grad: ops.BatchToSpace(grad, paddings, attrs=attrs),
        "BatchToSpace": lambda x, crops, attrs, grad: ops.SpaceToBatch(grad, crops, attrs=attrs),
        "SpaceToBatchND": lambda x, block_shape, paddings, grad: ops.BatchToSpaceND(grad, block_shape, paddings),
        "BatchToSpaceND": lambda x, block_shape, crops, grad: ops.SpaceToBatchND(grad, block_shape, crops),
        "Diag": lambda grad: ops.DiagPart(grad),
        "DiagPart": lambda grad: ops.Diag(grad),
        "MatrixDiag": lambda grad: ops.MatrixDiagPart(grad),
        "Tile Roll MatrixDiagPart ExtractImagePatches ExtractVolumePatches GatherNd": copies(0),
        "PadV2 MatrixDiagPartV2 MatrixDiagPartV3 TensorScatterUpdate": copies(0, 2),
        "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3": copies(0, 1),
        "MatrixDiagV2 MatrixDiagV3 TensorStridedSliceUpdate": copies(0, 4),
        "SparseToDense OneHot": copies(2, 3),
        "Gather": lambda params, indices, grad: _ungathered(grad, shape(params), indices, constant(0), setting(0)),
        "GatherV2": lambda params, indices, axis, batch_dims, grad: _ungathered(
            grad, shape(params), indices, axis, batch_dims
        ),
        "ResourceGather": lambda resource, indices, batch_dims, grad: _ungathered(
            grad, ops.VariableShape(resource), indices, constant(batch_dims), batch_dims
        ),
        "ScatterNd": lambda indices, attrs, grad: (None, ops.GatherNd(grad, indices, attrs=attrs)),
        "TensorScatterAdd ScatterNdNonAliasingAdd": lambda x, indices, attrs, grad: (
            grad,
            None,
            ops.GatherNd(grad, indices, attrs=attrs),
        ),
        "TensorScatterSub": lambda x, indices, attrs, grad: (grad, None, -ops.GatherNd(grad, indices, attrs=attrs)),
    }
)


@rule("TensorScatterMax", "TensorScatterMin")
def _scattered_extreme(
    x: Tensor, indices: Tensor, updates: Tensor, attrs: Attrs, result: Tensor, grad: Tensor
) -> tuple[Tensor | None, ...]:
    kept, won = (
        like(ops.Equal(x, result), grad),
        like(ops.Equal(updates, ops.GatherNd(result, indices, attrs=attrs)), grad),
    )
    share = ops.DivNoNan(grad, ops.TensorScatterAdd(kept, indices, won, attrs=attrs))
    return kept * share, None, won * ops.GatherNd(share, indices, attrs=attrs)


@rule("DynamicPartition")
def _partition(data: Tensor, partitions: Tensor, num_partitions: Setting, grad: Tensors) -> Tensor:
    places = ops.DynamicPartition(positions(partitions), partitions, num_partitions=num_partitions)
    return reshaped(ops.DynamicStitch(places, grad), data)


@rule("DynamicStitch", "ParallelDynamicStitch")
def _stitch(indices: Tensors, data: Tensors, grad: Tensor) -> tuple[None, Tensors]:
    """Of the rows with one index, only the last reaches the output."""
    every = _joined(indices.each(flat), constant(0))
    last = ops.UnsortedSegmentMax(positions(every), every, shape(grad)[0])
    rows = ops.UnsortedSegmentSum(grad, last, ops.Size(every))
    parts = ops.SplitV(rows, ops.Pack(indices.each(ops.Size)), 0, num_split=indices.count)
    return None, parts.each(reshaped, data)


@rule("TopKV2")
def _top(x: Tensor, results: Sequence[Tensor], grad: Tensor) -> Tensor:
    return collected(grad, positions(x)[..., :1] + int32(results[1]), x)


@rule("NthElement")
def _nth(x: Tensor, result: Tensor, grad: Tensor) -> Tensor:
    is_chosen = ops.Equal(x, result[..., None])
    return where(is_chosen, grad[..., None] / ops.Sum(like(is_chosen, grad), -1, keep_dims=True))


@rule("ResourceGatherNd")
def _variable_slices(resource: Tensor, indices: Tensor, attrs: Attrs, grad: Tensor) -> Tensor:
    variable = ops.Fill(ops.VariableShape(resource), 0)
    return collected(grad, ops.GatherNd(positions(variable) + 1, indices, attrs=attrs) - 1, variable)
