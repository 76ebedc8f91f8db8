"""An op layer with one op broken. It runs in the conformance worker."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

_INTEGER_OF = {tf.qint8: tf.int8, tf.quint8: tf.uint8, tf.qint16: tf.int16, tf.quint16: tf.uint16, tf.qint32: tf.int32}


class BrokenOps:
    """`places` are the positions of the inputs or the output that the mutant is about, or the attr's keyword."""

    def __init__(self, ops: Any, name: str, kind: str, places: Sequence[Any]) -> None:
        self._ops, self._name, self._kind, self._places = ops, name, kind, places

    def __getattr__(self, name: str) -> Any:
        return self._broken if name == self._name else getattr(self._ops, name)

    def _broken(self, *inputs: Any, **attrs: Any) -> Any:
        given = list(inputs)
        match self._kind, self._places:
            case "skips", _:
                return tf.no_op()
            case "swaps", (one, other):
                given[one], given[other] = given[other], given[one]
            case "ignores", (keyword,):
                attrs.pop(keyword, None)
            case "bypasses", (position,):
                return given[position]
        result = getattr(self._ops, self._name)(*given, **attrs)
        match self._kind, self._places:
            case "returns", (position,):
                return _changed(
                    result, 0, lambda output: tf.identity(tf.convert_to_tensor(given[position], output.dtype))
                )
            case "zeroes", (position,):
                return _changed(result, position, lambda output: _as_numbers(output, tf.zeros_like))
            case "skews", (position,):
                return _changed(result, position, lambda output: _as_numbers(output, _skewed))
        return result


def _changed(result: Any, position: int, change: Any) -> Any:
    def after_the_op(output: Any) -> Any:
        with tf.control_dependencies([output]):
            return change(output)

    if isinstance(result, tuple):
        outputs: Any = result
        return outputs._replace(**{outputs._fields[position]: _changed(outputs[position], 0, change)})
    return list(map(after_the_op, result)) if isinstance(result, list) else after_the_op(result)


def _as_numbers(output: Any, change: Any) -> Any:
    if output.dtype in (tf.resource, tf.variant):
        return output
    if output.dtype.is_quantized:
        return tf.bitcast(change(tf.bitcast(output, _INTEGER_OF[output.dtype])), output.dtype)
    return change(output)


def _skewed(output: Any) -> Any:
    """One per cent larger. A whole number grows by at least one."""
    if output.dtype.is_integer:
        return output + tf.cast(tf.math.ceil(tf.abs(tf.cast(output, tf.float64)) / 100), output.dtype)
    return output * tf.constant(1.01, output.dtype) if output.dtype.is_floating or output.dtype.is_complex else output
