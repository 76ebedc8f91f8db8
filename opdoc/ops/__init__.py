"""Every public op of the installed TensorFlow, as a typed Python function.

    from opdoc import ops

    ops.MatMul(a, b, transpose_a=True)

Each function is written when it is first asked for, from the template that `opdoc bindings --lang python` uses.
"""

import functools as _functools
import linecache as _linecache
import threading as _threading
import typing as _typing

if _typing.TYPE_CHECKING:
    from opdoc.languages.python import Python

_lock = _threading.Lock()


def __getattr__(name: str) -> _typing.Any:
    if name == "__all__":
        return list(_language().ops_by_function)
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with _lock:
        if name not in globals():
            _define(name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(_language().ops_by_function)


@_functools.cache
def _language() -> "Python":
    from opdoc.languages.base import Context
    from opdoc.languages.python import Python
    from opdoc.registry import installed_registry

    return Python(Context(installed_registry()))


def _define(name: str) -> None:
    language = _language()
    registry = language.context.registry
    op_name = language.ops_by_function.get(name) or language.ops_by_function.get(name.removesuffix("Outputs"))
    source = language.module([registry[op_name]] if op_name else [])
    path = f"<{__name__}.{name}>"
    namespace: dict[str, _typing.Any] = {"__name__": __name__, "__package__": __name__}
    exec(compile(source, path, "exec"), namespace)
    if name not in namespace or not name[0].isupper():
        raise AttributeError(f"TensorFlow {registry.tensorflow} has no public op called {name!r}", name=name)
    _linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)  # For tracebacks.
    globals().update({defined: namespace[defined] for defined in (*namespace["__all__"], name)})
