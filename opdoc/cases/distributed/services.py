"""Remote calls and the tf.data service. These graphs are only built."""

from typing import Any

from opdoc.cases.helpers.datasets import NUMBERS, numbers
from opdoc.cases.kit import Builder, case

_SOCKET = "would open a socket"


def _address(g: Builder) -> Any:
    return g.placeholder("string", [], "address")


@case("RpcServer", "RpcServerRegister", "RpcServerStart", not_run=_SOCKET)
def serves_a_function(g: Builder) -> None:
    server = g.RpcServer(_address(g))
    negate = g.function("negate", lambda f, x: f.Neg(x), x="float32")
    g.RpcServerRegister(server, "negate", [], f=negate, output_specs="")
    g.RpcServerStart(server)


@case("RpcClient", "RpcCall", "RpcCheckStatus", "RpcGetValue", "DeleteRpcFutureResource", not_run=_SOCKET)
def calls_a_remote_function(g: Builder) -> None:
    client = g.RpcClient(_address(g), 1000).client
    future, deleter = g.RpcCall(client, "negate", [g.placeholder("float32", [3])], 1000)
    g.RpcCheckStatus(future)
    g.RpcGetValue(future, Tout=["float32"])
    g.DeleteRpcFutureResource(future, deleter)


@case("RegisterDataset", "RegisterDatasetV2", not_run=_SOCKET)
def with_a_dispatcher(g: Builder) -> None:
    g.op(numbers(g, 4), _address(g), "grpc", external_state_policy=0)


@case("DistributedSave", not_run=_SOCKET)
def through_a_dispatcher(g: Builder) -> None:
    g.op(numbers(g, 4), "snapshot", _address(g))


@case({"DataServiceDataset": 1, **{f"DataServiceDatasetV{n}": n for n in (2, 3, 4)}}, not_run=_SOCKET)
def reads_a_registered_dataset(g: Builder, version: int) -> None:
    dataset_id = g.placeholder("string" if version == 4 else "int64", [], "dataset_id")
    consumers = [-1, -1] if version > 1 else []
    attrs = {"uncompress_fn": g.function("same", lambda f, x: f.Identity(x), x="int64")} if version > 2 else {}
    job = ["parallel_epochs", _address(g), "grpc", "job"]
    g.op(dataset_id, *job, *consumers, -1, g.DummyIterationCounter(), **NUMBERS, **attrs)


@case("DummyIterationCounter")
def makes_a_handle(g: Builder) -> None:
    g.fetch(g.Size(g.op()))
