"""What the training samples of all the languages have in common."""

from opdoc.registry import Registry

_OPS = """
    Conv2D Fill FusedBatchNormV3 MatMul Mean Min Minimum Mul Relu ResourceApplyMomentum ResourceGather
    SparseSoftmaxCrossEntropyWithLogits StatelessRandomNormal StatelessRandomUniformInt ZerosLike
"""


def can_train(registry: Registry) -> bool:
    """Whether bindings of these ops have every method that the sample calls."""
    return all(op in registry for op in _OPS.split())
