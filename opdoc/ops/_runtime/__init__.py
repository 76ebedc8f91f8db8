"""What the generated functions call. It needs only TensorFlow, and each standalone package has a copy."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import context, core

from . import eager, graph
from .definition import Declaration, Definition
from .types import DTypeLike, FunctionLike, ShapeLike, TensorLike, TensorProto

__all__ = ["DTypeLike", "FunctionLike", "ShapeLike", "TensorLike", "TensorProto", "call", "context", "deprecated", "op"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_fast_path = pywrap_tfe.TFE_Py_FastPathExecute
_new_tuple = tuple.__new__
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


def op(op_type: str, *, outputs: Any = None, libraries: Sequence[str] = ()) -> Callable[[_Function], _Function]:
    """Declares an op's function. The op is looked up at the first call, so importing works without it."""

    def declare(function: _Function) -> _Function:
        _declarations[op_type] = Declaration(op_type, function, outputs, libraries)
        _definitions.pop(op_type, None)
        # Keeps AutoGraph from rewriting the function, at no cost to each call.
        function.autograph_info__ = None  # type: ignore[attr-defined]
        return function

    return declare


def call(arguments: tuple[Any, ...]) -> Any:
    """Runs an op, or adds it to the graph.

    `arguments` are as TensorFlow's eager fast path takes them, so that they pass on uncopied: the eager context (None
    until there is one), the op's type, the node's name, the inputs, then each attr's name and value.
    """
    definition = _definitions.get(arguments[1])
    if definition is None:
        definition = _definitions[arguments[1]] = Definition(_declarations[arguments[1]], arguments[3:])
    if arguments[0] is None:
        arguments = (context.context(), *arguments[1:])
    is_eager = arguments[0]._thread_local_data.is_eager
    if is_eager and definition.has_fast_path:
        try:
            if definition.outputs is None:
                return _fast_path(*arguments)
            return _new_tuple(definition.outputs, _fast_path(*arguments))
        except core._NotOkStatusException as status:
            raise eager.status_error(
                definition, status, arguments[2], arguments[3 : 3 + len(definition.inputs)]
            ) from None
        except core._FallbackException:
            pass
    first_attr = 3 + len(definition.inputs)
    name, inputs, attrs = arguments[2], arguments[3:first_attr], arguments[first_attr:]
    if definition.unknown_attrs:
        attrs = definition.without_unknown(attrs)
    return (eager.convert_and_run if is_eager else graph.add_node)(definition, name, inputs, attrs)
