"""Every public op of the installed TensorFlow, as a typed Python function.

    from opdoc import ops

    ops.MatMul(a, b, transpose_a=True)

Each does what the function of the same name in `tf.raw_ops` does. So, unlike in .NET and Java, two `VarHandleOp`s with
no `shared_name` are one variable, and two eager calls that make a table or a queue with the same attrs give the same
one.

A function is compiled when it is first asked for. `_sources.py` says where its text comes from.
"""

import linecache as _linecache
import sys as _sys
import threading as _threading
import typing as _typing

from opdoc.ops import _sources

_lock = _threading.Lock()


def __getattr__(name: str) -> _typing.Any:
    if name == "__all__":
        return __dir__()
    source = None if name.startswith("_") else _sources.by_name().get(name)
    if source is None:
        message = f"module {__name__!r} has no attribute {name!r}: the installed TensorFlow has no such public op"
        raise AttributeError(message, name=name, obj=_sys.modules[__name__])
    with _lock:
        if name not in globals():
            _define(f"<{__name__}.{name}>", source.decode())
    return globals()[name]


def __dir__() -> list[str]:
    return [name for name, source in _sources.by_name().items() if f"\ndef {name}(".encode() in source]


def _define(path: str, source: str) -> None:
    namespace: dict[str, _typing.Any] = {"__name__": __name__, "__package__": __name__}
    exec(compile(source, path, "exec"), namespace)
    _linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)  # For tracebacks.
    globals().update({name: namespace[name] for name in namespace["__all__"]})
