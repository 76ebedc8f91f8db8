"""Builds gradients in a graph from the traced rules, as a binding does. It runs in the conformance worker."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from opdoc import ops
from opdoc.gradients import Rule, rules_for
from opdoc.gradients.expressions import INDEX, Expression
from opdoc.model import Arg, AttrKind, DType
from opdoc.registry import installed_registry


class WithOurGradients:
    """Stands in for the module `tf`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(tf, name)

    def gradients(self, ys: Sequence[Any], xs: Sequence[Any], seeds: Sequence[Any], **_: Any) -> list[Any]:
        operations = ys[0].graph.get_operations()
        varying = {x.ref() for x in xs}
        for op in operations:
            if any(tensor.ref() in varying for tensor in op.inputs):
                varying |= {each.ref() for each in op.outputs if each.dtype.is_floating or each.dtype.is_complex}
        flowing = defaultdict(list)
        for y, seed in zip(ys, seeds, strict=True):
            flowing[y.ref()].append(seed)
        for op in reversed(operations):
            grads = [tf.add_n(flowing[each.ref()]) if flowing[each.ref()] else None for each in op.outputs]
            if any(grad is not None for grad in grads) and any(tensor.ref() in varying for tensor in op.inputs):
                with tf.control_dependencies([op] if op.op_def.is_stateful else []):
                    for tensor, gradient in _Step(op, grads).gradients(varying):
                        flowing[tensor.ref()].append(gradient)
        return [tf.add_n(flowing[x.ref()]) if flowing[x.ref()] else _zeros(x) for x in xs]


def _zeros(x: Any) -> Any:
    if x.dtype != tf.resource:
        return tf.zeros_like(x)
    with tf.control_dependencies(x.consumers()):
        return tf.zeros_like(ops.ReadVariableOp(x, dtype=x.op.get_attr("dtype")))


@functools.cache
def _rules() -> dict[str, Rule]:
    return rules_for(installed_registry())


class _Step:
    def __init__(self, op: Any, grads: Sequence[Any]) -> None:
        self._op, self._grads = op, grads
        if op.type not in _rules():
            self.Refuse("it has no rule")
        self._rule = _rules()[op.type]

    def gradients(self, varying: set[Any]) -> list[tuple[Any, Any]]:
        known: dict[Expression, Any] = {}
        found = []
        for position, (arg, source) in enumerate(zip(self._rule.op.inputs, self._rule.gradients, strict=True)):
            tensors = self.Input(position) if arg.is_list else [self.Input(position)]
            if any(each.ref() in varying for each in tensors) and (value := self._value(source, known)) is not None:
                found += list(zip(tensors, value if arg.is_list else [value], strict=True))
        return [(tensor, gradient) for tensor, gradient in found if tensor.ref() in varying]

    def _value(self, part: Expression, known: dict[Expression, Any], names: Mapping[str, Any] = {}) -> Any:
        if part not in known:
            known[part] = self._work_out(part, known, names)
        return known[part]

    def _work_out(self, part: Expression, known: dict[Expression, Any], names: Mapping[str, Any]) -> Any:
        arguments = (self._value(argument, known, names) for argument in part.arguments)
        match part.function:
            case "literal":
                return part.detail.value if isinstance(part.detail, DType) else part.detail
            case "parameter":
                return names[part.detail]
            case "call":
                return self._value(part.detail.body, {}, dict(zip(part.detail.parameters, arguments, strict=True)))
            case "if":
                return self._value(part.arguments[1 if next(arguments) else 2], known, names)
            case "each":
                return [
                    self._value(part.arguments[1], {}, {**names, INDEX.detail: at}) for at in range(next(arguments))
                ]
        return (_PLAIN.get(part.function) or getattr(self, part.function))(*arguments)

    def _part(self, args: Sequence[Arg], values: Sequence[Any], position: int) -> Any:
        def count(arg: Arg) -> int:
            if arg.type_list_attr:
                return len(self._op.get_attr(arg.type_list_attr))
            return int(self._op.get_attr(arg.number_attr)) if arg.number_attr else 1

        start = sum(map(count, args[:position]))
        return list(values[start : start + count(args[position])]) if args[position].is_list else values[start]

    def Input(self, position: int) -> Any:
        return self._part(self._rule.op.inputs, self._op.inputs, position)

    def Output(self, position: int) -> Any:
        return self._part(self._rule.op.outputs, self._op.outputs, position)

    def Gradient(self, position: int) -> Any:
        pairs = zip(self._op.outputs, self._grads, strict=True)
        return self._part(self._rule.op.outputs, [tf.zeros_like(y) if dy is None else dy for y, dy in pairs], position)

    def HasGradient(self, position: int) -> bool:
        return self._part(self._rule.op.outputs, self._grads, position) is not None

    def Attr(self, name: str) -> Any:
        value = self._op.get_attr(name)
        return value.decode() if isinstance(value, bytes) else getattr(value, "as_datatype_enum", value)

    def Refuse(self, why: str) -> Any:
        raise ValueError(f"Cannot differentiate {self._op.type}: {why}.")


def _add(op_type: str, inputs: Sequence[Any], *attrs: Any) -> list[Any]:
    kinds = installed_registry()[op_type].attrs_by_name
    pairs = zip(attrs[::2], attrs[1::2], strict=True)
    given = {name: tf.as_dtype(value) if kinds[name].kind is AttrKind.TYPE else value for name, value in pairs}
    return list(tf.nest.flatten(getattr(ops, op_type)(*inputs, **given)))


_PLAIN: dict[str, Any] = {
    "Op": lambda *arguments: _add(*arguments)[0],
    "Ops": _add,
    "Constant": lambda value, dtype: tf.constant(value, tf.as_dtype(dtype)),
    "DType": lambda tensor: tensor.dtype.base_dtype.as_datatype_enum,
    "KnownShape": lambda tensor: tensor.shape.as_list() if tensor.shape.is_fully_defined() else None,
    "KnownSize": lambda tensor, axis: None if tensor.shape.rank is None else tensor.shape[axis],
    "Has": lambda items, item: item in items,
    "List": lambda *items: list(items),
    "Item": lambda items, position: items[position],
    "Length": len,
    "Equal": lambda one, other: one == other,
    "Less": lambda one, other: one < other,
    "Plus": lambda one, other: one + other,
    "Matches": lambda text, pattern: bool(re.search(pattern, text)),
    "Replace": lambda text, pattern, replacement: re.sub(pattern, replacement.replace("$", "\\"), text),
}
