"""Adding an op to the graph that is being built."""

import re
from typing import Any

from tensorflow.python.eager import execute
from tensorflow.python.framework import op_def_library

from .definition import Definition, pairs
from .direct import add_directly

_NAMED_ARGUMENT = re.compile(r"(?:[Ii]nput|[Aa]ttr|argument|parameter|passed to|convert) '(\w+)'")


def add_node(definition: Definition, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    operation = add_directly(definition, name, inputs, attrs)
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
    return definition.as_result(outputs, operation.get_attr)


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
        named = _NAMED_ARGUMENT.search(str(error))
        if named and named[1] in parameters:
            raise definition.argument_error(parameters[named[1]], error) from None
        raise
    return operation, outputs
