"""A Program as a script that needs nothing but TensorFlow, to go in a report of a fault."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

from opdoc.languages.python.example import constant, pieces, targets
from opdoc.languages.python.functions import LOADED_LIBRARY, RAW_OPS, XLA_OPS, Function
from opdoc.languages.python.language import Python
from opdoc.model import Op, TensorValue
from opdoc.model.program import Program
from opdoc.registry.python_api import installed_python_api

_MOST_ELEMENTS = 400
_IMPORTS = {XLA_OPS: f"from tensorflow.compiler.tf2xla.ops import {XLA_OPS}", "ops": "from opdoc import ops"}
_SESSION = """\
no_rewriting = {"rewrite_options": {"disable_meta_optimizer": True}, "optimizer_options": {"opt_level": -1}}
with tf.Graph().as_default(), tf.compat.v1.Session(config=tf.compat.v1.ConfigProto(graph_options=no_rewriting)) as s:
"""


def plain_source(python: Python, program: Program, environment: Mapping[str, str]) -> str:
    """It runs as `program.needs` says: eagerly, in a session, or under XLA. Empty if its inputs are too long."""

    def function_of(op: Op) -> Function:
        function = python.function(op)
        return replace(function, module=LOADED_LIBRARY if function.libraries else _module_of(op))

    values = [_short_constant(each.value) for each in program.inputs if each.value]
    if not all(values):
        return ""
    program = program.with_open_inputs()
    source = pieces(function_of, program)
    if program.needs == "graph":  # As when it was fed, so that shape inference knows no more than it did.
        shapes = (list(each.shape.dims or ()) for each in program.inputs)
        values = [f"tf.compat.v1.placeholder_with_default({v}, {s})" for v, s in zip(values, shapes, strict=True)]
    inputs = "".join(f"{variable} = {value}\n" for variable, value in zip(source.inputs, values, strict=True))
    results = ", ".join(source.outputs)
    if program.needs == "graph":
        run = f"print(s.run([{', '.join([*source.outputs, *targets(function_of, program)])}]))"
        main = _SESSION + _indent(inputs + source.body + run)
    elif program.needs == "xla":
        parameters = ", ".join(source.inputs)
        outside, inside = _variables_apart(source.body)
        function = f"@tf.function(jit_compile=True)\ndef f({parameters}):\n{_indent(f'{inside}return [{results}]')}"
        main = f"{inputs}{outside}{function}\nprint(*f({parameters}))"
    else:
        main = f"{inputs}{source.body}print({results})"
    settings = [f'import os; os.environ["{name}"] = "{value}"' for name, value in environment.items()]
    custom = next((each for node in program.nodes if (each := function_of(node.op)).libraries), None)
    loading = _loading(custom) if custom else ""
    imports = ["import tensorflow as tf", *map(_IMPORTS.get, source.modules)]
    return "\n".join(filter(None, (*settings, *imports, loading, source.functions, main)))


def _module_of(op: Op) -> str:
    """TensorFlow has no Python function at all for a few ops."""
    api = installed_python_api()
    return RAW_OPS if op.name in api.raw_ops else XLA_OPS if api.modules.get(op.name) == "xla" else "ops"


def _loading(function: Function) -> str:
    paths = [str(path.absolute()) for path in function.libraries]
    if len(paths) == 1:
        return f"{LOADED_LIBRARY} = tf.load_op_library({paths[0]!r})"
    return (
        f"{LOADED_LIBRARY} = next(one for one in map(tf.load_op_library, {paths}) if hasattr(one, {function.name!r}))"
    )


def _variables_apart(body: str) -> tuple[str, str]:
    """XLA cannot create a variable, so a `tf.Variable` is made outside the function for each."""
    outside, inside = [], []
    for statement in body.replace("(\n    ", "(").replace(",\n    ", ", ").replace(",\n)", ")").splitlines(True):
        name, found, arguments = statement.partition(f" = {RAW_OPS}.VarHandleOp(")
        if found:
            described = arguments.rpartition(", shared_name")[0]
            outside.append(f"{name}_owner = tf.Variable(tf.zeros({described}))\n{name} = {name}_owner.handle\n")
        else:
            inside.append(statement)
    return "".join(outside), "".join(inside) if outside else body


def _short_constant(tensor: TensorValue) -> str:
    """A long tensor is written as the few values that it repeats."""
    texts, shape = list(map(repr, tensor.elements)), list(tensor.shape)
    for period in range(1, 8) if len(texts) > 16 else ():
        if texts[period:] == texts[:-period]:
            start = constant(TensorValue(tensor.dtype, (period,), tensor.elements[:period]))
            if period == 1:
                return f"tf.broadcast_to({start}, {shape})"
            repeated = f"tf.gather({start}, tf.range({len(texts)}) % {period})"
            return repeated if len(shape) == 1 else f"tf.reshape({repeated}, {shape})"
    return constant(tensor) if len(texts) <= _MOST_ELEMENTS else ""


def _indent(text: str) -> str:
    return textwrap.indent(text, "    ")
