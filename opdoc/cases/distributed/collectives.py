"""Collectives in a group of one, which needs no socket, and tensors sent within a process."""

from typing import Any

from opdoc.cases.kit import Builder, case

_SUM = {"merge_op": "Add", "final_op": "Id"}
_CPU = "/job:localhost/replica:0/task:0/device:CPU:0"
CHANNEL = {"tensor_name": "x", "send_device": _CPU, "send_device_incarnation": 1, "recv_device": _CPU}
_ALONE = {"group_size": 1, "group_key": 3, "instance_key": 1}


@case({"CollectiveReduce": _SUM | {"subdiv_offsets": [0]}, "CollectiveGather": {"shape": [3]}}, dtype="float32")
def group_of_one_in_attrs(g: Builder, attrs: dict[str, Any]) -> None:
    x = g.sample(3)
    g.expect(g.op(x, **_ALONE, **attrs), x)


@case({"CollectiveReduceV2": _SUM, "CollectiveGatherV2": {}}, dtype="float32")
def group_of_one(g: Builder, attrs: dict[str, Any]) -> None:
    x = g.sample(3)
    g.expect(g.op(x, ordering_token=[], **_ALONE, **attrs), x)


def _enable_collectives(g: Builder) -> None:
    """A session sets collectives up only for a graph that has one of the older ones."""
    g.CollectiveReduceV2([0.0], 1, 2, 2, [], **_SUM)


@case("CollectiveAllToAllV2", dtype="float32")
def beside_a_reduction(g: Builder) -> None:
    x = g.sample(1, 3)
    _enable_collectives(g)
    g.expect(g.op(x, ordering_token=[], **_ALONE), x)


@case("CollectiveAllToAllV2")
def as_the_only_collective(g: Builder) -> None:
    x = g.sample(1, 3)
    g.expect(g.op(x, ordering_token=[], **_ALONE), x)


@case("CollectiveReduceScatterV2", not_run="needs NCCL and a GPU")
def between_two_members(g: Builder) -> None:
    g.op(g.placeholder("float32", [4]), ordering_token=[], **_ALONE | {"group_size": 2}, **_SUM)


@case("CollectiveInitializeCommunicator", "CollectiveReduceV3", "CollectiveAllToAllV3", dtype="float32")
def through_a_communicator(g: Builder) -> None:
    x = g.sample(1, 3)
    _enable_collectives(g)
    communicator = g.CollectiveInitializeCommunicator(group_key=1, rank=0, group_size=1)
    if g.op_name == "CollectiveAllToAllV3":
        g.expect(g.op(x, communicator, []), x)
    else:
        g.expect(g.CollectiveReduceV3(x, communicator, [], reduction="Add"), x)


@case("CollectiveInitializeCommunicator")
def with_no_older_collective(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.CollectiveReduceV3(x, g.op(group_key=1, rank=0, group_size=1), [], reduction="Add"), x)


@case({"CollectiveBcastSend": {"shape": [3]}, "CollectiveBcastSendV2": {}}, dtype="float32")
def source_keeps_its_tensor(g: Builder, attrs: dict[str, Any]) -> None:
    x = g.sample(3)
    g.expect(g.op(x, **_ALONE, **attrs), x)


@case("CollectiveBcastRecv", "CollectiveBcastRecvV2", not_run="needs a second device to send")
def one_of_two_members(g: Builder) -> None:
    g.op(T="float32", shape=[3], **_ALONE | {"group_size": 2})


@case("CollectiveAssignGroupV2")
def size_of_the_only_group(g: Builder) -> None:
    g.expect(g.op([[0, 1, 2]], 1, 100).group_size, 3)


@case("CollectiveAssignGroupV2")
def device_in_the_second_group(g: Builder) -> None:
    g.expect(g.op([[0, 1, 2], [3, 4, 5]], 4, 100), [3, 101])


@case("Send", "Recv", needs="graph")
def within_one_device(g: Builder) -> None:
    x = g.sample(3)
    g.Send(x, **CHANNEL)
    g.expect(g.Recv(tensor_type=g.dtype, **CHANNEL), x)
