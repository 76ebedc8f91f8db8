"""A Program as Python source, in pieces that a page joins and that the conformance worker runs in each mode."""

import keyword
import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from opdoc.languages.python.functions import LOADED_LIBRARY, RAW_OPS, XLA_OPS, Function
from opdoc.languages.tensors import nested
from opdoc.model import Arg, DType, Op, Shape, TensorValue
from opdoc.model.program import GRADIENTS, Input, Node, Operand, Program
from opdoc.text.identifiers import unique_names

FunctionOf = Callable[[Op], Function]

_WIDTH = 96
_RESERVED = {*keyword.kwlist, "tf", "ops", "graph", "session", "config", "example", "print", "float", "complex"}
_RESERVED |= {"list", "map"}
# In every language an example's session has graph rewriting off, so that the op's own kernel is what runs.
_SESSION = """\
config = tf.compat.v1.ConfigProto()
config.graph_options.rewrite_options.disable_meta_optimizer = True
config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:"""
# What TensorFlow makes of a plain Python value when nothing else decides.
_INFERRED_DTYPES = (DType.int32, DType.float32, DType.bool, DType.string)


@dataclass(frozen=True)
class Pieces:
    modules: dict[str, str]  # What to import, by the name that the source uses.
    functions: str  # Definitions of the functions that attrs take.
    inputs: dict[str, str]  # The expression for each of the program's inputs, by variable.
    body: str
    outputs: list[str]  # An expression for each of the program's outputs.


def render_example(function_of: FunctionOf, program: Program) -> str:
    source = pieces(function_of, program)
    imports = [
        f"import {module}" if name == module else "from opdoc import ops" for name, module in source.modules.items()
    ]
    inputs = "".join(f"{variable} = {value}\n" for variable, value in source.inputs.items())
    results = ", ".join(source.outputs)
    if program.needs == "xla":
        function = f"@tf.function(jit_compile=True)\ndef example():\n{_indent(f'{source.body}return [{results}]')}"
        main = f"{inputs}\n{function}\n\nprint(*example())".lstrip()
    elif not program.is_run:
        show = "print(graph.as_graph_def().node[-1])"
        main = f"with tf.Graph().as_default() as graph:\n{_indent(inputs + source.body)}{show}"
    elif program.needs == "graph":
        others = "".join(f", {target}" for target in targets(function_of, program))
        run = f"print(*session.run([[{results}]{others}])[0])" if others else f"print(*session.run([{results}]))"
        main = f"{_SESSION}\n{_indent(inputs + source.body + run)}"
    else:
        main = f"{inputs}{source.body}{results and f'print({results})'}".rstrip()
    return "\n\n".join(filter(None, ("\n".join(["import tensorflow as tf", *imports]), source.functions, main)))


def pieces(function_of: FunctionOf, program: Program) -> Pieces:
    writer = _Writer(function_of, program)
    graphs = (program, *program.functions)
    modules = {function_of(node.op).module for graph in graphs for node in graph.nodes}
    return Pieces(
        modules={name: "opdoc.ops" if name == "ops" else name for name in sorted(modules)},
        functions="\n\n".join(_Writer(function_of, function).definition() for function in program.functions),
        inputs={writer.names[item.name]: _input(item) for item in program.inputs},
        body=writer.body(),
        outputs=[writer.operand(output) for output in program.outputs],
    )


def targets(function_of: FunctionOf, program: Program) -> list[str]:
    """An expression for each node that a session must be told to run."""
    return _Writer(function_of, program).targets()


class _Writer:
    """Writes one graph: the program, or one of its functions."""

    def __init__(self, function_of: FunctionOf, program: Program) -> None:
        self.function_of = function_of
        self.program = program
        self.nodes = {node.name: node for node in program.nodes}
        wanted = [*(item.name for item in program.inputs), *self.nodes]
        reserved = {*_RESERVED, *(_function_variable(function) for function in program.functions)}
        self.names = dict(zip(wanted, unique_names(wanted, reserved), strict=True))

    def definition(self) -> str:
        program = self.program
        specs = ", ".join(f"tf.TensorSpec({_literal(item.shape)}, {_literal(item.dtype)})" for item in program.inputs)
        results = ", ".join(map(self.operand, program.outputs))
        return (
            f"@tf.function(input_signature=[{specs}], autograph=False)\n"
            f"def {_function_variable(program)}({', '.join(self.names[item.name] for item in program.inputs)}):\n"
            + _indent(self.body() + (results and f"return {results}") or "pass").rstrip()
        )

    def body(self) -> str:
        return "".join(map(self._statement, self.program.nodes))

    def targets(self) -> list[str]:
        nodes = (self.nodes[name] for name in self.program.targets)
        return [self._dependency(node.name) + (".op" if node.outputs else "") for node in nodes]

    def operand(self, operand: Operand, is_plain_value: bool = False) -> str:
        if isinstance(operand, TensorValue):
            return _nested(operand) if is_plain_value and operand.elements else constant(operand)
        if isinstance(operand, Input):
            return self.names[operand.name]
        fields = {one.member.name: one.name for one in self.function_of(self.nodes[operand.node].op).outputs}
        field = f".{fields[operand.arg]}" if len(fields) > 1 else ""
        return self.names[operand.node] + field + ("" if operand.item is None else f"[{operand.item}]")

    def _statement(self, node: Node) -> str:
        if node.op is GRADIENTS:
            lists = ", ".join(self._argument(node, *pair) for pair in zip(node.op.inputs, node.inputs, strict=True))
            gradients = f'tf.gradients({lists}, unconnected_gradients="zero")'
            return f"{self.names[node.name]} = list(map(tf.convert_to_tensor, {gradients}))\n"
        function = self.function_of(node.op)
        parameters = {one.member.name: one.name for one in function.parameters}
        attrs = function.attrs_to_restate | dict(node.attrs)
        inputs = zip(node.op.inputs, node.inputs, strict=True)
        by_name = function.module in (RAW_OPS, XLA_OPS, LOADED_LIBRARY)
        arguments = [
            *(f"{parameters[arg.name]}=" * by_name + self._argument(node, arg, given) for arg, given in inputs),
            *(f"{parameters[name]}={_attr(value)}" for name, value in attrs.items()),
        ]
        callee = f"{self.names[node.name]} = {function.module}.{function.name}"
        call = f"{callee}({', '.join(arguments)})\n"
        if len(call) > _WIDTH:
            call = "".join([f"{callee}(\n", *(f"    {argument},\n" for argument in arguments), ")\n"])
        if not node.after:
            return call
        return f"with tf.control_dependencies([{', '.join(map(self._dependency, node.after))}]):\n{_indent(call)}"

    def _dependency(self, name: str) -> str:
        outputs = self.nodes[name].outputs
        return self.operand(outputs[0]) if outputs else self.names[name]

    def _argument(self, node: Node, arg: Arg, given: Operand | tuple[Operand, ...]) -> str:
        default = node.op.attrs_by_name[arg.type_attr].default if arg.type_attr else None

        def write(operand: Operand) -> str:
            is_inferred = operand.dtype in _INFERRED_DTYPES and default in (None, operand.dtype)
            return self.operand(operand, is_plain_value=is_inferred or arg.dtype in (DType.int64, *_INFERRED_DTYPES))

        return f"[{', '.join(map(write, given))}]" if isinstance(given, tuple) else write(given)


def _function_variable(function: Program) -> str:
    return function.name + "_" * (function.name in _RESERVED)


def _indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def _input(item: Input) -> str:
    if item.value is not None:
        return constant(item.value)
    return f"tf.compat.v1.placeholder({_literal(item.dtype)}, {_literal(item.shape)})"


def constant(tensor: TensorValue, function: str = "tf.constant") -> str:
    shape = "" if tensor.elements or len(tensor.shape) == 1 else f", shape={list(tensor.shape)}"
    values = _nested(tensor) if tensor.elements else "[]"
    if tensor.dtype.is_quantized:  # In a graph, TensorFlow refuses plain integers for these.
        values = f"tf.experimental.numpy.{tensor.dtype.name[1:]}({values})"
    elif tensor.dtype is DType.uint64 and function != "tf.constant":  # A list would go through float64.
        values = f"tf.experimental.numpy.uint64({values})"
    return f"{function}({values}, {_literal(tensor.dtype)}{shape})"


def _nested(tensor: TensorValue) -> str:
    items = list(map(_literal, tensor.elements))
    return nested(items, tensor.shape, lambda row: f"[{', '.join(row)}]")[0]


def _attr(value: Any) -> str:
    # As an attr, None would mean the default rather than an unknown rank.
    return "tf.TensorShape(None)" if value == Shape(None) else _literal(value)


def _literal(value: Any) -> str:
    match value:
        case tuple():
            return f"[{', '.join(map(_literal, value))}]"
        case bytes():
            text = repr(value.decode() if value.isascii() else value)
            return text if '"' in text else text.replace("'", '"')
        case float() if not math.isfinite(value):
            return f'float("{value}")'
        case complex():
            return f"complex({_literal(value.real)}, {_literal(value.imag)})"
        case DType():
            return f"tf.{value.name}" if value.is_ordinary else f'tf.as_dtype("{value.name}")'
        case Shape():
            return repr(None if value.dims is None else [None if size < 0 else size for size in value.dims])
        case TensorValue():
            return constant(value, "tf.make_tensor_proto")
        case Program():
            return f"{_function_variable(value)}.get_concrete_function()"
    return repr(value)
