"""Running an op eagerly when TensorFlow's fast path declines its arguments."""

import re
from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import context, core, execute

from . import graph
from .definition import Definition, Input, length, pairs, registered_default


def convert_and_run(definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    if definition.references:
        raise RuntimeError(
            f"{definition.op_type} does not support eager execution, because '{definition.references[0]}' is a ref."
            " Call it in a tf.Graph."
        )
    result = definition.dispatch(name, inputs, attrs)
    if result is not NotImplemented:
        return result
    definition.check_lists(inputs)
    values = {attr: definition.converted_attr(attr, value) for attr, value in pairs(attrs)}
    eager_context = context.context()
    try:
        tensors = _convert_inputs(definition, inputs, values)
        for attr in definition.attr_defs.values():
            if values.get(attr.name) is None and attr.HasField("default_value"):
                values[attr.name] = registered_default(attr)
        flat_attrs = tuple(item for pair in values.items() for item in pair)
        count = sum(length(values[attr]) if attr else 1 for attr in definition.length_attrs)
        eager_context.ensure_initialized()
        try:
            outputs = pywrap_tfe.TFE_Py_Execute(
                eager_context._handle, eager_context.device_name, definition.op_type, tensors, flat_attrs, count
            )
        except core._NotOkStatusException as status:
            raise status_error(definition, status, name, inputs) from None
    except core._SymbolicException:
        return graph.add_node(definition, name, inputs, attrs)
    for callback in eager_context.op_callbacks:
        callback(definition.op_type, tuple(tensors), flat_attrs, outputs, name)
    if execute.must_record_gradient():
        execute.record_gradient(definition.op_type, tensors, flat_attrs, outputs)
    return definition.as_result(outputs or (), values.__getitem__) if definition.length_attrs else None


def status_error(definition: Definition, status: Any, name: str | None, inputs: Sequence[Any]) -> Exception:
    """TensorFlow's error, with the argument's name where it gives only a position."""
    position = re.search(r"input #(\d+)\(zero-based\)", status.message)
    if position:
        parameters = [
            parameter
            for arg, value in zip(definition.inputs, inputs, strict=True)
            for parameter in (
                [f"{arg.parameter}[{at}]" for at in range(len(value))] if arg.is_list else [arg.parameter]
            )
        ]
        if int(position[1]) < len(parameters):
            status.message = f"{definition.op_type}: argument '{parameters[int(position[1])]}': {status.message}"
    if name is not None:
        status.message += f" name: {name}"
    exception: Exception = core._status_to_exception(status)
    return exception


def _convert_inputs(definition: Definition, inputs: Sequence[Any], attrs: dict[str, Any]) -> list[Any]:
    """The flat tensors. Adds to `attrs` the types and lengths that they determine."""
    given = [(arg, list(one) if arg.is_list else [one]) for arg, one in zip(definition.inputs, inputs, strict=True)]
    # Values that share a type take it from the first that is a tensor already, or else from the first of all.
    dtypes: dict[object, Any] = {}
    for arg, values in given:
        for position, value in enumerate(values):
            if isinstance(value, tf.__internal__.EagerTensor):
                dtypes.setdefault(arg.type_attr or (arg.type_list_attr, position), value.dtype)
    tensors = []
    for arg, values in given:
        for position, value in enumerate(values):
            key = arg.type_attr or (arg.type_list_attr, position)
            try:
                tensor = _convert(arg, value, tf.as_dtype(arg.dtype) if arg.dtype else dtypes.get(key))
            except (TypeError, ValueError) as failure:
                raise definition.argument_error(arg.parameter, failure) from None
            dtypes.setdefault(key, tensor.dtype)
            tensors.append(tensor)
        if arg.number_attr:
            attrs[arg.number_attr] = len(values)
        if arg.type_list_attr:
            attrs[arg.type_list_attr] = [dtypes[arg.type_list_attr, at].as_datatype_enum for at in range(len(values))]
    for arg, _ in given:
        if arg.type_attr in dtypes:
            attrs[arg.type_attr] = dtypes[arg.type_attr].as_datatype_enum
        elif arg.type_attr and not arg.default_dtype:
            raise definition.argument_error(
                arg.parameter, ValueError("An empty list has no type. Pass at least one tensor.")
            )
    return tensors


def _convert(arg: Input, value: Any, dtype: Any) -> Any:
    if isinstance(value, tf.__internal__.EagerTensor):
        return value  # TensorFlow checks its type, with the same error as on the fast path.
    if dtype is None and arg.type_attr:
        allowed = [tf.as_dtype(number) for number in arg.allowed]
        preferred = tf.as_dtype(arg.default_dtype) if arg.default_dtype else None
        return execute.args_to_matching_eager([value], None, allowed, preferred)[1][0]
    return tf.convert_to_tensor(value, dtype)
