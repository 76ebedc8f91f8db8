"""A generated function, matched with the op that the running TensorFlow has under that name."""

import inspect
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import execute
from tensorflow.python.framework import op_def_registry

from .libraries import load_libraries

_CONVERTERS: dict[str, Callable[[Any, str], Any]] = {
    "string": execute.make_str,
    "int": execute.make_int,
    "float": execute.make_float,
    "bool": execute.make_bool,
    "type": execute.make_type,
    "shape": execute.make_shape,
    "tensor": execute.make_tensor,
    "func": lambda value, _: value,
}
_PLAIN = (tf.Tensor, tf.Variable, np.ndarray, np.generic, int, float, complex, str, bytes, list, tuple)


class Declaration(NamedTuple):
    op_type: str
    function: Callable[..., Any]
    outputs: Any  # The named tuple, if there are several outputs.
    libraries: Sequence[str]  # For a custom op, those that register it and its kernels.


class Input:
    """An input of the OpDef. Reading a protobuf field at each call would cost more than the call."""

    def __init__(self, arg: Any, parameter: str, attr_defs: dict[str, Any]) -> None:
        self.name: str = arg.name
        self.parameter = parameter
        self.dtype: int = arg.type
        self.type_attr: str = arg.type_attr
        self.type_list_attr: str = arg.type_list_attr
        self.number_attr: str = arg.number_attr
        self.is_list = bool(arg.number_attr or arg.type_list_attr)
        attr = attr_defs.get(arg.type_attr or arg.type_list_attr)
        self.allowed = frozenset(attr.allowed_values.list.type if attr else ())
        self.default_dtype: int = attr.default_value.type if attr else 0
        self.minimum: int = attr_defs[arg.number_attr or arg.type_list_attr].minimum if self.is_list else 0


class Definition:
    def __init__(self, declaration: Declaration, arguments: Sequence[Any]) -> None:
        """`arguments` are those of any call: the inputs, then each attr's name and value."""
        parameters = list(inspect.signature(declaration.function).parameters.values())[:-1]
        input_count = 2 * len(parameters) - len(arguments)
        attr_names = arguments[input_count::2]
        self.op_type, self.outputs = declaration.op_type, declaration.outputs
        self.op_def = op_def = _registered_op_def(declaration)
        if len(op_def.input_arg) != input_count:
            raise TypeError(
                f"{self.op_type} has {len(op_def.input_arg)} inputs in TensorFlow {tf.__version__}, not {input_count}."
                " Generate this package again."
            )
        self.attr_defs = {attr.name: attr for attr in op_def.attr}
        self.inputs = [Input(arg, parameters[at].name, self.attr_defs) for at, arg in enumerate(op_def.input_arg)]
        by_attr = dict(zip(attr_names, parameters[input_count:], strict=True))
        self.parameter_names = {name: parameter.name for name, parameter in by_attr.items()}
        self.defaults = {name: one.default for name, one in by_attr.items() if one.default is not one.empty}
        # TensorFlow would ignore these silently, whatever their values.
        self.unknown_attrs = by_attr.keys() - self.attr_defs.keys()
        # The defaults that TensorFlow would fill in by itself, and that a node can therefore leave unset.
        self.implied_defaults = {
            name: default
            for name, default in self.defaults.items()
            if name in self.attr_defs and self.attr_defs[name].HasField("default_value")
            if default is None or _same(registered_default(self.attr_defs[name]), default)
        }
        self.newer_attrs = self.attr_defs.keys() - by_attr.keys() - set(_attrs_of(op_def.input_arg))
        self.references = [arg.name for arg in (*op_def.input_arg, *op_def.output_arg) if arg.is_ref]
        # Whether a node needs no more than direct.py does. A function's graph merges an Enter into the one before it.
        self.can_add_directly = not (self.references or op_def.HasField("deprecation") or self.op_type == "Enter")
        self.has_fast_path = not (self.references or self.newer_attrs or self.unknown_attrs)
        self.length_attrs: list[str] = [arg.number_attr or arg.type_list_attr for arg in op_def.output_arg]
        self.has_list_output = any(self.length_attrs)
        self.serialized: dict[tuple[str, Any], bytes] = {}  # For direct.py: the attr values that it has serialized.

    def without_unknown(self, attrs: tuple[Any, ...]) -> tuple[Any, ...]:
        """Leaves out the attrs that are newer than this TensorFlow, which is harmless only at their defaults."""
        kept: list[Any] = []
        for name, value in pairs(attrs):
            if name not in self.unknown_attrs:
                kept += name, value
            elif name not in self.defaults or not (value is None or _same(value, self.defaults[name])):
                raise TypeError(
                    f"{self.op_type}: argument '{self.parameter_names[name]}': TensorFlow {tf.__version__} has no such"
                    " attr. Leave it out, or upgrade TensorFlow."
                )
        return tuple(kept)

    def converted_attr(self, name: str, value: Any) -> Any:
        """`value` as tf.raw_ops would pass it on. None stands for the default, if there is one."""
        attr = self.attr_defs[name]
        if value is None and attr.HasField("default_value"):
            value = self.defaults.get(name)
            if value is None:
                return None
        parameter = self.parameter_names[name]
        try:
            if attr.type in _CONVERTERS:
                return _CONVERTERS[attr.type](value, parameter)
            if not isinstance(value, list | tuple):
                raise TypeError(f"Expected a list, not {value!r}.")
            return [_CONVERTERS[attr.type[5:-1]](item, parameter) for item in value]
        except (TypeError, ValueError) as error:
            raise self.argument_error(parameter, error) from None

    def argument_error(self, parameter: str, error: Exception) -> Exception:
        """`error` with the op and the argument named."""
        kind = TypeError if isinstance(error, TypeError) else ValueError
        return kind(f"{self.op_type}: argument '{parameter}': {error}")

    def check_lists(self, inputs: Sequence[Any]) -> None:
        lengths: dict[str, tuple[str, int]] = {}
        for arg, value in zip(self.inputs, inputs, strict=True):
            if not arg.is_list:
                continue
            if not isinstance(value, list | tuple) and (arg.number_attr or not isinstance(value, Sized)):
                raise self.argument_error(arg.parameter, TypeError(f"Expected a list of tensors, not {value!r}."))
            other, length = lengths.setdefault(arg.number_attr or arg.type_list_attr, (arg.parameter, len(value)))
            if length != len(value):
                raise self.argument_error(
                    arg.parameter, ValueError(f"Has {len(value)} tensors, but '{other}' has {length}.")
                )

    def dispatch(self, name: str | None, inputs: Sequence[Any], attrs: tuple[Any, ...]) -> Any:
        """Leaves ragged tensors and other extension types to the dispatchers of tf.raw_ops; else NotImplemented."""
        given = list(zip(self.inputs, inputs, strict=True))
        lists = (value if arg.is_list and isinstance(value, list | tuple) else [value] for arg, value in given)
        raw_op = getattr(tf.raw_ops, self.op_type, None)
        if raw_op is None or all(item is None or isinstance(item, _PLAIN) for items in lists for item in items):
            return NotImplemented
        arguments = {arg.parameter: value for arg, value in given}
        arguments |= {self.parameter_names[attr]: value for attr, value in pairs(attrs)}
        result = raw_op(**arguments, name=name)
        return result if self.outputs is None else self.outputs._make(result)

    def as_result(self, tensors: Sequence[Any], attr: Callable[[str], Any]) -> Any:
        """The flat `tensors` as one tensor, a list or a named tuple. `attr` gives an attr's value."""
        if self.has_list_output:
            flat = iter(tensors)
            tensors = [
                [next(flat) for _ in range(length(attr(name)))] if name else next(flat) for name in self.length_attrs
            ]
        return tensors[0] if self.outputs is None else self.outputs._make(tensors)


def pairs(attrs: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    return zip(attrs[::2], attrs[1::2], strict=True)


def length(attr_value: Any) -> int:
    """How many tensors an int or a list(type) attr stands for."""
    return attr_value if isinstance(attr_value, int) else len(attr_value)


def registered_default(attr: Any) -> Any:
    """An attr's default as eager execution and gradient functions take it."""
    kind = attr.type.removeprefix("list(").removesuffix(")")
    field = {"string": "s", "int": "i", "float": "f", "bool": "b"}.get(kind, kind)
    is_list = kind != attr.type
    items = list(getattr(attr.default_value.list, field)) if is_list else [getattr(attr.default_value, field)]
    if kind == "shape":
        items = [execute.make_shape(shape, attr.name) for shape in items]
    elif kind == "func":
        items = [function.name for function in items]
    return items if is_list else items[0]


def _attrs_of(args: Sequence[Any]) -> Iterator[str]:
    for arg in args:
        yield from (arg.type_attr, arg.type_list_attr, arg.number_attr)


def _same(value: Any, default: Any) -> bool:
    if isinstance(value, list | tuple) and isinstance(default, list):
        return len(value) == len(default) and all(map(_same, value, default))
    if isinstance(value, str | bytes) and isinstance(default, str | bytes):
        return bool(tf.compat.as_bytes(value) == tf.compat.as_bytes(default))
    return value is default or (default is not None and bool(default == value))


def _registered_op_def(declaration: Declaration) -> Any:
    op_type = declaration.op_type
    if op_def_registry.get(op_type) is None and declaration.libraries:
        load_libraries(declaration.libraries, op_type)
    op_def = op_def_registry.get(op_type)
    if op_def is None:
        where = " with ".join(declaration.libraries) or f"TensorFlow {tf.__version__}"
        raise tf.errors.NotFoundError(None, None, f"{where} has no op {op_type}. Use a version that has it.")
    return op_def
