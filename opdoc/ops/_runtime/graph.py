"""Adding an op to the graph that is being built."""

import re
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import func_graph, op_def_library, ops

from .definition import Definition, pairs

_MAX_REMEMBERED = 256  # AttrValues for each op.
_REF_OFFSET = 100  # Of a reference type's number in the DataType enum.
_HASHABLE = frozenset({bool, int, str, bytes, tf.DType, type(None)})  # Not float, where 0.0 == -0.0.


def add_node(definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    operation = _add_directly(definition, name, inputs, attrs)
    if operation is not None:
        outputs = operation.outputs
    else:
        result = definition.dispatch(name, inputs, attrs)
        if result is not NotImplemented:
            return result
        operation, outputs = _convert_and_add(definition, name, inputs, attrs)
    if not outputs and (not definition.length_attrs or (definition.outputs is None and definition.op_def.is_stateful)):
        return operation
    if execute.must_record_gradient():
        recorded = tuple(item for attr in definition.attr_defs for item in (attr, operation.get_attr(attr)))
        execute.record_gradient(definition.op_type, operation.inputs, recorded, list(outputs))
    if definition.outputs is None:
        return list(outputs) if definition.has_list_output else outputs[0]
    return definition.structured(outputs, operation.get_attr)


def _add_directly(definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    """The new Operation, or None unless the inputs are tensors of this graph with the right types.

    TensorFlow's C API fills in the defaults and the inferred types, so only the other attrs are set.
    """
    graph = ops.get_default_graph()
    if type(graph) is not ops.Graph and (not isinstance(graph, func_graph.FuncGraph) or graph.capture_by_value):
        return None
    if definition.references or definition.is_deprecated or context.context().op_callbacks:
        return None
    tensors = []
    inferred: dict[str, Any] = {}
    protos = {}
    for arg, value in zip(definition.inputs, inputs):  # noqa: B905 - Definition checked, and `strict` is slow.
        if arg.is_list and (type(value) not in (list, tuple) or len(value) < arg.minimum):
            return None
        dtypes = []
        for tensor in value if arg.is_list else (value,):
            if type(tensor) is not ops.SymbolicTensor or tensor.graph is not graph:
                return None
            dtype = tensor.dtype._type_enum
            if dtype > _REF_OFFSET or (arg.allowed and dtype not in arg.allowed):
                return None
            if dtype != (inferred.setdefault(arg.type_attr, dtype) if arg.type_attr else arg.dtype or dtype):
                return None
            tensors.append(tensor)
            dtypes.append(dtype)
        if arg.is_list:
            attr = arg.number_attr or arg.type_list_attr
            extent = len(dtypes) if arg.number_attr else tuple(dtypes)
            if inferred.setdefault(attr, extent) != extent or (arg.type_attr and not dtypes):
                return None
            protos[attr] = definition.attr_values.get((attr, extent)) or _remember(definition, attr, extent, extent)
    defaults = definition.defaults
    for position in range(0, len(attrs), 2):
        attr, value = attrs[position], attrs[position + 1]
        if attr in defaults and (value is defaults[attr] or value is None):
            continue
        key = _key(value)
        proto = definition.attr_values.get((attr, key))
        if proto is None:
            proto = _remember(definition, attr, key, definition.converted_attr(attr, value))
        protos[attr] = proto
    return graph._create_op_internal(
        definition.op_type, tensors, name=name or None, attrs=protos, op_def=definition.op_def
    )


def _key(value: Any) -> Any:
    """Equal only for values that make the same attr; None for one that cannot be told so."""
    kind = type(value)
    if kind in _HASHABLE:
        return kind, value
    if kind is float:
        return kind, value.hex()
    if kind is list or kind is tuple:
        keys = tuple(map(_key, value))
        return None if None in keys else keys
    return None


def _remember(definition: Definition, attr: str, key: Any, value: Any) -> Any:
    """`value` as an AttrValue, checked as tf.raw_ops checks it."""
    protos: dict[str, Any] = {}
    only_this = type(definition.op_def)(attr=[definition.attr_defs[attr]])
    try:
        op_def_library._ExtractAttrProto(definition.op_type, only_this, {attr: value}, protos)
    except (TypeError, ValueError) as error:
        raise definition.blame(definition.parameter_names.get(attr, attr), error) from None
    # Making a func attr also adds the function to the current graph.
    if key is not None and "func" not in definition.attr_defs[attr].type:
        if len(definition.attr_values) >= _MAX_REMEMBERED:
            definition.attr_values.clear()
        definition.attr_values[attr, key] = protos[attr]
    return protos[attr]


def _convert_and_add(
    definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]
) -> tuple[Any, Any]:
    definition.check_lists(inputs)
    keywords = dict.fromkeys(definition.newer_attrs)
    keywords |= {attr: definition.converted_attr(attr, value) for attr, value in pairs(attrs)}
    keywords |= {arg.name: value for arg, value in zip(definition.inputs, inputs, strict=True)}
    # The helper takes an argument that is named like one of its own parameters with an underscore after it.
    keywords = {key + "_" * (key in ("name", "op_type_name")): value for key, value in keywords.items()}
    try:
        _, _, operation, outputs = op_def_library._apply_op_helper(definition.op_type, name=name, **keywords)
    except (TypeError, ValueError) as error:
        # Its messages use the OpDef's names, and some leave out the op.
        parameters = {arg.name: arg.parameter for arg in definition.inputs} | definition.parameter_names
        named = re.search(r"(?:[Ii]nput|[Aa]ttr|argument|parameter|passed to|convert) '(\w+)'", str(error))
        if named and named[1] in parameters:
            raise definition.blame(parameters[named[1]], error) from None
        raise
    return operation, outputs
