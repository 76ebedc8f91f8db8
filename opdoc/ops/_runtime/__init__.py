"""What the generated functions call. It needs only TensorFlow, and each standalone package has a copy."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import context, core

from . import eager, graph
from .definition import Declaration, Definition
from .types import DTypeLike, FunctionLike, ShapeLike, TensorLike, TensorProto

__all__ = ["DTypeLike", "FunctionLike", "ShapeLike", "TensorLike", "TensorProto", "call", "deprecated", "op"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_fast_path = pywrap_tfe.TFE_Py_FastPathExecute
_declarations: dict[str, Declaration] = {}
_definitions: dict[str, Definition] = {}

if TYPE_CHECKING:
    from typing_extensions import deprecated
else:

    def deprecated(message):
        """For type checkers and editors. TensorFlow refuses a removed op by itself."""

        def mark(function):
            function.__deprecated__ = message
            return function

        return mark


def op(op_type: str, *, outputs: Any = None, library: str = "") -> Callable[[_Function], _Function]:
    """Declares an op's function. TensorFlow hears of it at the first call, so it may well lack the op."""

    def declare(function: _Function) -> _Function:
        _declarations[op_type] = Declaration(op_type, function, outputs, library)
        _definitions.pop(op_type, None)
        # Keeps AutoGraph from rewriting the function, at no cost to each call.
        function.autograph_info__ = None  # type: ignore[attr-defined]
        return function

    return declare


def call(op_type: str, name: str | None, inputs: tuple[Any, ...], attrs: tuple[Any, ...]) -> Any:
    """Runs the op or adds it to the graph. In `attrs` names and values alternate, as TensorFlow's fast path wants."""
    try:
        definition = _definitions[op_type]
    except KeyError:
        definition = None
    if definition is None:
        definition = _definitions[op_type] = Definition(_declarations[op_type], len(inputs), attrs[::2])
    if definition.unknown_attrs:
        attrs = definition.without_unknown(attrs)
    eager_context = context._context or context.context()
    if not eager_context._thread_local_data.is_eager:
        return graph.add_node(definition, name, inputs, attrs)
    if definition.has_fast_path:
        try:
            result = _fast_path(eager_context, op_type, name, *inputs, *attrs)
        except core._NotOkStatusException as status:
            raise eager.error(definition, status, name, inputs) from None
        except core._FallbackException:
            pass
        else:
            return result if definition.outputs is None else definition.outputs._make(result)
    return eager.convert_and_run(definition, name, inputs, attrs)
