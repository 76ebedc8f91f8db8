"""The quick way to add a node: what `Graph._create_op_internal` does, without building a NodeDef first.

It takes only the common case, where the inputs are tensors of the current graph and have the right types. All else,
errors in the inputs included, is left to TensorFlow's own helper.
"""

from typing import Any

import tensorflow as tf
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.eager import context
from tensorflow.python.framework import func_graph, op_def_library, ops
from tensorflow.python.util import tf_stack

from .definition import Definition

_MAX_REMEMBERED = 256  # Attr values for each op.
_REF_OFFSET = 100  # Of a reference type's number in the DataType enum.
_HASHABLE = frozenset({bool, int, str, bytes, tf.DType, type(None)})
_IN_GRAPH, _IN_FUNCTION = ops.Graph._create_op_internal, func_graph.FuncGraph._create_op_internal


def add_directly(definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    """The new Operation, or None if this is not the common case."""
    graph = ops.get_default_graph()
    create = type(graph)._create_op_internal
    if create is not _IN_GRAPH and (create is not _IN_FUNCTION or graph.capture_by_value):
        return None
    if not definition.can_add_directly or graph._control_flow_context or context.context().op_callbacks:
        return None
    if name is not None and (type(name) is not str or name[-1:] == "/" or not ops._VALID_OP_NAME_REGEX.match(name)):
        return None
    tensors = _checked_tensors(definition, graph, inputs)
    if tensors is None:
        return None
    serialized = _serialized_attrs(definition, attrs)
    graph._check_not_finalized()
    name = graph.unique_name(name or definition.op_type)
    control_inputs = graph._control_dependencies_for_inputs({tensor.op for tensor in tensors})
    with graph._mutation_lock():
        with graph._c_graph.get() as c_graph:
            description = c_api.TF_NewOperation(c_graph, definition.op_type, name)
        # The C API infers types and lengths from the inputs, and fills in the defaults.
        for value in inputs:
            if type(value) is ops.SymbolicTensor:
                c_api.TF_AddInput(description, value._as_tf_output())
            else:
                c_api.TF_AddInputList(description, [tensor._as_tf_output() for tensor in value])
        for earlier in control_inputs:
            c_api.TF_AddControlInput(description, (earlier if isinstance(earlier, tf.Operation) else earlier.op)._c_op)
        for attr, value in serialized:
            c_api.TF_SetAttrValueProto(description, attr, value)
        try:
            c_op = c_api.TF_FinishOperation(description)
        except tf.errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        c_api.TF_SetOpStackTrace(c_op, tf_stack.extract_stack())
        operation = ops.Operation(c_op, ops.SymbolicTensor)
        operation._init(graph)
        operation._original_op = graph._default_original_op
        operation._control_flow_post_processing(input_tensors=tensors)
        graph._create_op_helper(operation)
    return operation


def _checked_tensors(definition: Definition, graph: Any, inputs: tuple[Any, ...]) -> list[Any] | None:
    tensors = []
    inferred: dict[str, Any] = {}
    for arg, value in zip(definition.inputs, inputs):  # noqa: B905 - Definition checked, and `strict` is slow.
        if arg.is_list and (type(value) not in (list, tuple) or not value or len(value) < arg.minimum):
            return None
        for tensor in value if arg.is_list else (value,):
            if type(tensor) is not ops.SymbolicTensor or tensor.op.graph is not graph:
                return None
            dtype = tensor.dtype._type_enum
            if dtype > _REF_OFFSET or (arg.allowed and dtype not in arg.allowed):
                return None
            if dtype != (inferred.setdefault(arg.type_attr, dtype) if arg.type_attr else arg.dtype or dtype):
                return None
            tensors.append(tensor)
        if arg.is_list:
            extent = len(value) if arg.number_attr else [tensor.dtype for tensor in value]
            if inferred.setdefault(arg.number_attr or arg.type_list_attr, extent) != extent:
                return None
    return tensors


def _serialized_attrs(definition: Definition, attrs: tuple[Any, ...]) -> list[tuple[str, bytes]]:
    """The attrs that are not left at their defaults."""
    serialized = []
    defaults = definition.implied_defaults
    for position in range(0, len(attrs), 2):
        attr, value = attrs[position], attrs[position + 1]
        if attr not in defaults or (value is not defaults[attr] and value is not None):
            key = _key(value)
            serialized.append(
                (attr, definition.serialized.get((attr, key)) or _serialize(definition, attr, value, key))
            )
    return serialized


def _key(value: Any) -> Any:
    """A cache key, or None if there is no safe one. It tells 1 from True and 0.0 from -0.0, as attrs do."""
    kind = type(value)
    if kind in _HASHABLE:
        return kind, value
    if kind is float:
        return kind, value.hex()
    if kind is list or kind is tuple:
        keys = tuple(map(_key, value))
        return None if None in keys else (list, keys)
    return None


def _serialize(definition: Definition, attr: str, value: Any, key: Any) -> bytes:
    """`value` as an AttrValue, checked as tf.raw_ops checks it."""
    converted = {attr: definition.converted_attr(attr, value)}
    only_this = type(definition.op_def)(attr=[definition.attr_defs[attr]])
    protos: dict[str, Any] = {}
    try:
        op_def_library._ExtractAttrProto(definition.op_type, only_this, converted, protos)
    except (TypeError, ValueError) as error:
        raise definition.argument_error(definition.parameter_names[attr], error) from None
    serialized: bytes = protos[attr].SerializeToString()
    if key is not None:
        if len(definition.serialized) >= _MAX_REMEMBERED:
            definition.serialized.clear()
        definition.serialized[attr, key] = serialized
    return serialized
