"""The reduced instruction set, which is registered but has no kernels, and MLIR passed through a graph."""

from collections import defaultdict
from typing import Any

from opdoc.cases.helpers.no_kernel import NO_KERNEL, build
from opdoc.cases.kit import Builder, case

PLAIN = (
    *("Abs", "Add", "Ceil", "Cholesky", "Cos", "Div", "Dot", "Exp", "Floor", "IsFinite", "Log", "LogicalAnd"),
    *("LogicalNot", "LogicalOr", "Max", "Min", "Mul", "Neg", "Pow", "Rem", "Shape", "Sign", "Squeeze", "Sub"),
    "TriangularSolve",
)
ARGUMENTS: dict[str, dict[str, Any]] = {name: {} for name in PLAIN} | {
    "BinaryArithmetic": {"op_type": "ADD"},
    "BinaryComparison": {"op_type": "LT"},
    "Bitcast": {"DstT": "int32"},
    "Broadcast": {"shape": [2, 3, 3]},
    "Cast": {"DstT": "int32"},
    "Gather": {"indices": [2, 0], "axis": 1},
    "Pad": {"paddings": [[1, 0], [0, 2]], "constant_values": 0},
    "RandomUniform": {"shape": [2, 3], "seed": 7},
    "Reduce": {"axis": 1, "reduce_type": "SUM"},
    "Reshape": {"shape": [9]},
    "Reverse": {"axis": [1]},
    "Scatter": {"indices": [[4], [0], [2]], "shape": [5, 3]},
    "Slice": {"begin": [0, 1], "size": [2, 2]},
    "Sort": {"axis": 1, "direction": "DESCENDING"},
    "Transpose": {"perm": [1, 0]},
    "Unary": {"op_type": "EXP"},
}


@case({f"Risc{name}": arguments for name, arguments in ARGUMENTS.items()}, not_run=NO_KERNEL)
def of_a_square_matrix(g: Builder, arguments: dict[str, Any]) -> None:
    build(g, defaultdict(lambda: [3, 3]), **arguments)


@case("RiscFft", "RiscImag", "RiscReal", not_run=NO_KERNEL)
def of_a_complex_vector(g: Builder) -> None:
    g.op(g.placeholder("complex64", [4]))


@case("RiscConcat", not_run=NO_KERNEL)
def of_two_vectors(g: Builder) -> None:
    g.op([g.placeholder(g.type, [2]), g.placeholder(g.type, [3], "y")], 0)


@case({"RiscConv": {}, "RiscPool": {"ksize": [1, 2, 2, 1], "pooling_type": "MAX"}}, not_run=NO_KERNEL)
def of_an_image(g: Builder, attrs: dict[str, Any]) -> None:
    build(g, {"input": [1, 4, 4, 3], "value": [1, 4, 4, 3], "filter": [2, 2, 3, 8]}, strides=[1, 2, 2, 1], **attrs)


@case("RiscCondition", not_run=NO_KERNEL)
def doubles_or_negates(g: Builder) -> None:
    double = g.function("twice", lambda f, x: f.RiscAdd(x, x), x="float32")
    negate = g.function("negate", lambda f, x: f.RiscNeg(x), x="float32")
    build(g, defaultdict(list), func_true=double, func_false=negate, DstT="float32")


@case("RiscWhile", not_run=NO_KERNEL)
def doubles_until_ten(g: Builder) -> None:
    is_small = g.function("is_small", lambda f, x: f.RiscBinaryComparison(x, 10, op_type="LT"), x=("float32", []))
    build(g, {"input": []}, cond=is_small, body=g.function("twice", lambda f, x: f.RiscAdd(x, x), x="float32"))


@case("MlirPassthroughOp", not_run=NO_KERNEL)
def an_identity_function(g: Builder) -> None:
    module = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> { func.return %x : tensor<3xf32> }"
    build(g, {"inputs": [3]}, mlir_module=module, Toutputs=["float32"])
