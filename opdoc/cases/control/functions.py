"""Branches, loops and calls that take functions."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, Graph, case, wide


def _up_or_down(g: Builder) -> dict[str, Any]:
    return {
        "Tout": ["int32"],
        "then_branch": g.function("increment", lambda f, x: f.AddV2(x, 1), x="int32"),
        "else_branch": g.function("decrement", lambda f, x: f.Sub(x, 1), x="int32"),
    }


@case("If", "StatelessIf")
def true_takes_the_then_branch(g: Builder) -> None:
    g.expect(g.op(np.array(True), [g.array([3], "int32")], **_up_or_down(g)), [[4]])


@case("If", "StatelessIf")
def false_takes_the_else_branch(g: Builder) -> None:
    g.expect(g.op(np.array(False), [g.array([3], "int32")], output_shapes=[[1]], **_up_or_down(g)), [[2]])


@case("If", not_on={"xla": "XLA takes only a boolean condition"})
def zero_counts_as_false(g: Builder) -> None:
    g.expect(g.If(g.array(0, "int32"), [g.array([3], "int32")], **_up_or_down(g)), [[2]])


@case("If")
def branch_that_changes_a_variable(g: Builder) -> None:
    total = g.variable(g.array([1, 5]))
    add = g.function("deposit", lambda f, v, x: f.AssignAddVariableOp(v, x), v="resource", x="float32")
    subtract = g.function("withdraw", lambda f, v, x: f.AssignSubVariableOp(v, x), v="resource", x="float32")
    g.If(np.array(True), [total, g.array([0.5, 2])], Tout=[], then_branch=add, else_branch=subtract)
    g.expect(g.ReadVariableOp(total, dtype="float32"), [1.5, 7])


def _three_branches(g: Builder) -> dict[str, Any]:
    branches = [
        g.function("negate", lambda f, x: f.Neg(x), x="float32"),
        g.function("squared", lambda f, x: f.Square(x), x="float32"),
        g.function("halve", lambda f, x: f.Mul(x, 0.5), x="float32"),
    ]
    return {"Tout": ["float32"], "branches": branches}


@case("Case", "StatelessCase")
def second_of_three_branches(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(g.array(1, "int32"), [x], **_three_branches(g)), [x**2])


@case("Case", "StatelessCase")
def index_out_of_range_takes_the_last_branch(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(g.array(-1, "int32"), [x], **_three_branches(g)), [x / 2])


def _doubling_loop(g: Builder, start: int, **attrs: Any) -> Any:
    state = {"i": ("int32", []), "x": ("float32", [2])}
    cond = g.function("below_three", lambda f, i, x: f.Less(i, 3), **state)
    body = g.function("double_once", lambda f, i, x: [f.AddV2(i, 1), f.Mul(x, 2.0)], **state)
    return g.op([g.array(start, "int32"), g.array([1, -2.5])], cond=cond, body=body, **attrs)


@case("While", "StatelessWhile")
def doubles_three_times(g: Builder) -> None:
    g.expect(_doubling_loop(g, 0), [3, [8, -20]])


@case("While", "StatelessWhile")
def condition_false_from_the_start(g: Builder) -> None:
    g.expect(_doubling_loop(g, 5, output_shapes=[[], [2]], parallel_iterations=1), [5, [1, -2.5]])


@case("For")
def sums_every_third_number(g: Builder) -> None:
    body = g.function("accumulate", lambda f, i, total: f.AddV2(total, i), i="int32", total="int32")
    g.expect(g.For(1, 10, 3, [g.array(100, "int32")], body=body), [100 + sum(range(1, 10, 3))])


@case("PartitionedCall", "StatefulPartitionedCall")
def difference_and_product(g: Builder) -> None:
    a, b = g.sample(3), g.sample(3)
    both = g.function("both", lambda f, x, y: [f.Sub(x, y), f.Mul(x, y)], x="float32", y="float32")
    g.expect(g.op([a, b], Tout=["float32", "float32"], f=both), [wide(a) - b, wide(a) * b])


@case("PartitionedCall")
def function_that_calls_another(g: Builder) -> None:
    def twice(f: Graph, x: Any) -> Any:
        inner = f.function("squared", lambda h, y: h.Square(y), y="float32")
        return f.PartitionedCall(f.PartitionedCall([x], Tout=["float32"], f=inner), Tout=["float32"], f=inner)

    x = g.sample(3)
    g.expect(g.op([x], Tout=["float32"], f=g.function("fourth_power", twice, x="float32")), [wide(x) ** 4])


@case("RemoteCall", needs="graph")
def on_the_local_cpu(g: Builder) -> None:
    x, negate = g.sample(3), g.function("negate", lambda f, x: f.Neg(x), x="float32")
    g.expect(g.RemoteCall("/job:localhost/replica:0/task:0/device:CPU:0", [x], Tout=["float32"], f=negate), [-x])


@case("SymbolicGradient", needs="graph")
def of_a_square(g: Builder) -> None:
    x, upstream = g.sample(3), g.sample(3)
    squared = g.function("squared", lambda f, x: f.Square(x), x="float32")
    g.expect(g.SymbolicGradient([x, upstream], Tout=["float32"], f=squared), [2 * wide(x) * upstream])


@case("MapDefun")
def weighted_sum_of_each_row(g: Builder) -> None:
    rows, weights = g.sample(3, 2), g.sample(2)
    dot = g.function("dot", lambda f, row, w: f.Sum(f.Mul(row, w), 0), row="float32", w="float32")
    g.expect(g.MapDefun([rows], [weights], output_types=["float32"], output_shapes=[[]], f=dot), [wide(rows) @ weights])


_ONE_BATCH = {"num_batch_threads": 1, "max_batch_size": 2, "batch_timeout_micros": 0}


@case("BatchFunction")
def doubles_a_batch(g: Builder) -> None:
    twice = g.function("twice", lambda f, x: f.Mul(x, 2), x="int32")
    g.expect(g.BatchFunction([g.array([1, 2], "int32")], [], f=twice, Tout=["int32"], **_ONE_BATCH), [[2, 4]])


@case("Batch", dtype="float32")
def pads_to_an_allowed_size(g: Builder) -> None:
    x = g.sample(3)
    sizes = {"max_batch_size": 4, "allowed_batch_sizes": [4]}
    batch = g.Batch([x], num_batch_threads=1, batch_timeout_micros=0, grad_timeout_micros=0, **sizes)
    g.expect(batch.batched_tensors, [x[[0, 1, 2, 0]]])
    g.expect(g.Slice(batch.batch_index, [0, 1], [1, 2]), [[0, 3]])  # Where this call's rows start and end.


@case("Unbatch", dtype="float32")
def each_caller_gets_its_rows(g: Builder) -> None:
    batch, shared = g.sample(3, 2), {"timeout_micros": 10_000_000, "shared_name": "unbatcher"}
    first = g.Unbatch(batch, [[7, 0, 1], [8, 1, 3]], 7, **shared)
    second = g.Unbatch(batch[:0], np.empty((0, 3), np.int64), 8, after=[first], **shared)
    g.expect([first, second], [batch[:1], batch[1:]])


@case("UnbatchGrad", dtype="float32")
def of_a_batch_with_one_caller(g: Builder) -> None:
    gradient = g.sample(3)
    g.expect(g.UnbatchGrad(g.sample(3), [[7, 0, 3]], gradient, 7), gradient)


@case("ToBool", dtype="float32")
def scalars_by_value_and_others_by_size(g: Builder) -> None:
    nothing, something = ("", "yes") if g.type.name == "string" else (0, 2)
    g.expect(g.ToBool(g.array(nothing)), False)
    g.expect(g.ToBool(g.array(something)), True)
    g.expect(g.ToBool(g.array([nothing])), True)


@case("DeviceIndex")
def absent_device_gives_the_length(g: Builder) -> None:
    g.expect(g.DeviceIndex(device_names=["GPU", "TPU"]), 2)


@case("FakeParam", varies="run")
def stands_in_for_an_unused_output(g: Builder) -> None:
    g.fetch(g.FakeParam(dtype="float32", shape=[2, 3]))


@case("PyFunc", "PyFuncStateless", "EagerPyFunc", not_run="needs a callback registered in a Python process")
def calls_back_by_token(g: Builder) -> None:
    g.op([g.placeholder("float32", [3])], token="pyfunc_0", Tout=["float32"])
