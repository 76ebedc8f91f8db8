"""XLA's control flow, calls, dynamic sizes, sharding and communication."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, Builder, case, close, wide

_REPLICATED = b""  # An OpSharding with nothing set.
_MULTIPLY_AND_NEGATE = """\
func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %product = stablehlo.multiply %x, %y : tensor<3xf32>
  %result = stablehlo.negate %product : tensor<3xf32>
  return %result : tensor<3xf32>
}"""


def _up_or_down(g: Builder, cond: Any, x: Any) -> Any:
    up = g.function("up", lambda f, x: f.AddV2(x, 1), x=("int32", [1]))
    down = g.function("down", lambda f, x: f.Sub(x, 1), x=("int32", [1]))
    return g.XlaIf(cond, [x], up, down, Tout=["int32"])


@case("XlaIf")
def takes_the_else_branch(g: Builder) -> None:
    g.expect(_up_or_down(g, np.array(False), g.array([3], "int32")), [[2]])


@case("XlaIf", not_run="its kernel needs an attr that the op lacks")
def either_branch(g: Builder) -> None:
    _up_or_down(g, g.placeholder("bool", [], "cond"), g.placeholder("int32", [1]))


@case("XlaWhile")
def doubles_until_past_twenty(g: Builder) -> None:
    cond = g.function("is_small", lambda f, x: f.Less(x, 20), x=("int32", []))
    body = g.function("twice", lambda f, x: f.Mul(x, 2), x=("int32", []))
    g.expect(g.XlaWhile([g.array(3, "int32")], cond, body), [24])


@case("XlaLaunch", "XlaLaunchV2")
def compiles_a_function(g: Builder) -> None:
    x = g.sample(2, 3)
    function = g.function("total", lambda f, axis, x: f.Sum(x, axis), axis="int32", x="float32")
    if g.op_name == "XlaLaunch":
        results = g.XlaLaunch([1], [x], [], Tresults=["float32"], function=function)
    else:
        results = g.XlaLaunchV2([1, x], Tresults=["float32"], constants=[0], resources=[], function=function)
    g.expect(results, [wide(x).sum(1)])


@case("XlaCallModule")
def stablehlo_as_text(g: Builder) -> None:
    x, y = g.sample(3), g.sample(3)
    results = g.op([x, y], version=4, module=_MULTIPLY_AND_NEGATE, Sout=[[3]], Tout=["float32"], platforms=["CPU"])
    g.expect(results, [-wide(x) * wide(y)])


@case("XlaCallModule")
def for_two_platforms(g: Builder) -> None:
    x, y = g.sample(3), g.sample(3)
    module = _MULTIPLY_AND_NEGATE.replace("@main(", "@main(%platform: tensor<i32>, ")
    results = g.op([x, y], version=4, module=module, Sout=[[3]], Tout=["float32"], platforms=["CPU", "TPU"])
    g.expect(results, [-wide(x) * wide(y)])


# The targets of the custom calls are ones that XLA itself expands, on every platform.
@case("XlaCustomCall", needs="xla")
def one_householder_reflection(g: Builder) -> None:
    vector = np.array([[1], [0.5]])
    target = "ProductOfElementaryHouseholderReflectors"
    q = g.op([g.array(vector), g.array([1.5])], target_name=target, backend_config="", dtype="float32", shape=[2, 1])
    g.expect(q, (np.eye(2) - 1.5 * vector @ vector.T)[:, :1])


@case("XlaCustomCallV2", needs="xla")
def packed_qr_factors(g: Builder) -> None:
    a = g.sample(3, 2)
    results = {"result_dtypes": ["float32", "float32"], "result_shapes": [[3, 2], [2]]}
    packed, _ = g.op([a], call_target_name="Qr", backend_config="", has_side_effect=False, **results)
    g.check("R, the upper part, has RᵀR = AᵀA", lambda r: close(np.triu(r).T @ np.triu(r), wide(a).T @ wide(a)), packed)


@case("XlaOptimizationBarrier")
def values_are_unchanged(g: Builder) -> None:
    values = [g.sample(2), g.sample(3, dtype="int32")]
    g.expect(g.XlaOptimizationBarrier(values), values)


@case("XlaClusterOutput", not_run="no kernel on this device")
def marks_an_output(g: Builder) -> None:
    g.XlaClusterOutput(g.placeholder("float32", [2]))


@case("XlaSetBound", needs="xla")
def lets_a_size_be_dynamic(g: Builder) -> None:
    limit = g.XlaSetBound(g.array(4, "int32"), 10)
    g.expect([limit, g.Sum(g.Range(0, limit, 1), 0)], [4, 0 + 1 + 2 + 3])


@case("XlaSetDynamicDimensionSize", dtype="float32", needs="xla")
def hides_the_rest(g: Builder) -> None:
    x = g.sample(4)
    g.expect(g.op(x, 0, g.array(2, "int32")), x[:2])


@case("XlaRemoveDynamicDimensionSize", dtype="float32", needs="xla")
def size_returns_to_its_bound(g: Builder) -> None:
    x = g.sample(4)
    whole = g.op(g.XlaSetDynamicDimensionSize(x, 0, g.array(2, "int32")), 0)
    g.check("there are four again, and the first two are kept", lambda y: len(y) == 4 and close(y[:2], x[:2]), whole)


@case("XlaSharding", dtype="float32")
def annotation_keeps_the_value(g: Builder) -> None:
    x = g.sample(2, 2)
    on_device_zero = "type: MAXIMAL tile_assignment_dimensions: 1 tile_assignment_devices: 0"
    g.expect(g.XlaSharding(x, sharding=serialized("xla.OpSharding", on_device_zero)), x)


@case("XlaSpmdFullToShardShape", dtype="float32", needs="xla")
def replicated_shard_is_the_whole(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.op(x, manual_sharding=_REPLICATED), x)


@case("XlaSpmdShardToFullShape", dtype="float32")
def whole_from_a_replicated_shard(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.op(x, manual_sharding=_REPLICATED, full_shape=[2, 2]), x)


def _tiles(x: Array) -> list[Array]:
    return [tile for half in np.split(x, 2) for tile in np.split(half, 2, axis=1)]


def _split_in_four(g: Builder, x: Array, source: Any, **attrs: Any) -> None:
    tiles = g.op(source, N=4, num_splits=[2, 2], paddings=[0, 1], **attrs)
    g.expect(tiles, _tiles(np.pad(x, [(0, 0), (0, 1)])))


@case("XlaSplitND", dtype="float32", needs="xla")
def padded_into_four_tiles(g: Builder) -> None:
    x = g.sample(2, 3)
    _split_in_four(g, x, x)


@case("ReadVariableXlaSplitND", dtype="float32", needs="xla")
def variable_into_four_tiles(g: Builder) -> None:
    x = g.sample(2, 3)
    _split_in_four(g, x, g.variable(x), T=g.type)


@case("XlaConcatND", dtype="float32", needs="xla")
def four_tiles_less_their_padding(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.XlaConcatND(_tiles(x), num_concats=[2, 2], paddings=[0, 1]), x[:, :3])


@case("AssignVariableXlaConcatND", dtype="float32", needs="xla")
def four_tiles_into_a_variable(g: Builder) -> None:
    x, variable = g.sample(2, 4), g.variable(g.sample(2, 3))
    g.op(variable, _tiles(x), num_concats=[2, 2], paddings=[0, 1])
    g.expect(g.ReadVariableOp(variable, dtype=g.type), x[:, :3])


_NEEDS_REPLICAS = "crashes outside a replicated computation"


@case("XlaReplicaId", not_on={"cpu": _NEEDS_REPLICAS})
def of_the_only_replica(g: Builder) -> None:
    g.expect(g.XlaReplicaId(), 0)


@case("XlaReplicaId", not_run=_NEEDS_REPLICAS)
def in_a_graph(g: Builder) -> None:
    g.XlaReplicaId()


@case("XlaAllReduce", dtype="float32", needs="xla")
def sum_over_one_replica(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.XlaAllReduce(x, [[0]], reduce_op="Add", mode="CrossReplica"), x)


@case("XlaReduceScatter", dtype="float32", needs="xla")
def one_replica_gets_the_whole_sum(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.XlaReduceScatter(x, [[0]], 0, reduce_op="Add"), x)


_NO_CHANNELS = "XLA's CPU backend cannot send or receive"


def _send_and_receive(g: Builder, x: Any) -> Any:
    g.XlaSend(x, tensor_name="channel")
    return g.XlaRecv(dtype="float32", tensor_name="channel", shape=[2])


@case("XlaSend", "XlaRecv", not_on={"cpu": _NO_CHANNELS})
def through_a_named_channel(g: Builder) -> None:
    x = g.sample(2)
    g.expect(_send_and_receive(g, x), x)


@case("XlaSend", "XlaRecv", not_run=_NO_CHANNELS)
def both_ends_in_a_graph(g: Builder) -> None:
    _send_and_receive(g, g.placeholder("float32", [2]))
