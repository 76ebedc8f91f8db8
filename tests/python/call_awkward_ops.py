"""A script for test_package.py. Registers the OpDefs in a file, then adds each op to a graph through `opdoc_ops`."""

import inspect
import sys
from pathlib import Path

import opdoc_ops
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2
from tensorflow.lite.python.convert import register_custom_opdefs

from opdoc.languages.base import Context
from opdoc.languages.python import Python
from opdoc.model import Arg
from opdoc.registry import Source, load_registry

python = Python(Context(load_registry(Source(ops=sys.argv[1]))))
op_defs = text_format.Parse(Path(sys.argv[1]).read_text(encoding="utf-8"), op_def_pb2.OpList()).op
body = tf.function(lambda: ()).get_concrete_function()
ITEMS = {"string": b"\xff", "int": 3, "float": 0.5, "bool": True, "type": tf.int32, "shape": [2, None], "func": body}
ITEMS["tensor"] = tf.make_tensor_proto(1)


def attr_value(attr):
    item = attr.allowed[0] if attr.allowed else ITEMS[attr.kind]
    item = tf.as_dtype(item.value) if hasattr(item, "is_handle") else item
    return [item] * max(attr.minimum or 0, 1) if attr.is_list else max(item, attr.minimum) if attr.minimum else item


def input_value(op, arg):
    dtype = tf.as_dtype(arg.dtype.value) if arg.dtype else attr_value(op.attrs_by_name[arg.attr_names[0]])
    dtypes = (
        dtype
        if arg.type_list_attr
        else [dtype] * (attr_value(op.attrs_by_name[arg.number_attr]) if arg.number_attr else 1)
    )
    make = tf.raw_ops.VariableV2 if arg.is_ref else tf.raw_ops.Placeholder
    tensors = [make(dtype=one, shape=[]) for one in dtypes]
    return tensors if arg.is_list else tensors[0]


called = 0
for op_def in op_defs:
    op = python.context.registry[op_def.name]
    if hasattr(tf.raw_ops, op.name) or op.name in ("A", "None"):  # TensorFlow has an op of that name.
        continue
    if op.attrs_by_name.keys() & {"float", "double", "bool", "string"}:  # It refuses an attr named like a dtype.
        continue
    op_def.ClearField("deprecation")
    for position, output in enumerate(op_def.output_arg):
        output.name = f"result_{position}"  # TensorFlow will not register an output that is named like an input.
    register_custom_opdefs([text_format.MessageToString(op_def)])
    function = getattr(opdoc_ops, python.function_name(op))
    assert all(word in function.__doc__ for word in op.summary.split()), op.name
    with tf.Graph().as_default() as graph:
        given = {
            member.name: input_value(op, member) if isinstance(member, Arg) else attr_value(member)
            for member in (*op.inputs, *op.signature.required)
        }
        arguments = {python.parameters(op)[name].name: value for name, value in given.items()}
        result = function(**arguments, name="bare")
        # A copy of each default is not recognised as the default, and so is really passed.
        defaults = {name: one.default for name, one in inspect.signature(function).parameters.items()}
        copies = {
            name: eval(repr(value), {"tf": tf, "inf": 1e999, "nan": float("nan")})
            for name, value in defaults.items()
            if name not in (*arguments, "name")
        }
        function(**arguments, **copies, name="spelled")
    bare, spelled = (graph.get_operation_by_name(name) for name in ("bare", "spelled"))
    assert bare.type == op.name
    assert list(bare.inputs) == tf.nest.flatten([given[arg.name] for arg in op.inputs]), op.name
    assert repr(sorted(bare.node_def.attr.items())) == repr(sorted(spelled.node_def.attr.items())), op.name
    if len(op.outputs) > 1:
        fields = [getattr(result, python.outputs(op)[arg.name].name) for arg in op.outputs]
        assert tf.nest.flatten(fields) == bare.outputs, op.name
    called += 1
print(called)
