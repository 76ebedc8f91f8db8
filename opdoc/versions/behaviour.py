"""Faults of a node that fits its OpDef, which TensorFlow finds only when it runs the node."""

from collections.abc import Iterator, Mapping

from opdoc.registry.protos import Message
from opdoc.text.facts import code
from opdoc.versions.nodes import functions_in
from opdoc.versions.rules import Effect, Problem, dtype_name, dtype_numbers
from opdoc.versions.uses import Use

CALLBACKS = {"EagerPyFunc", "PyFunc", "PyFuncStateless"}

# For each attr that names functions: the attrs that list what those take and give.
_CALL = ("Tin", "Tout")
_CALLERS: dict[str, dict[str, tuple[str, str]]] = {
    "PartitionedCall": {"f": _CALL},
    "If": {"then_branch": _CALL, "else_branch": _CALL},
    "Case": {"branches": _CALL},
    "While": {"cond": ("T", ""), "body": ("T", "T")},
}


def running_problems(op: str, use: Use, functions: Mapping[str, Message]) -> Iterator[Problem]:
    """`functions` are the graph's FunctionDefs. These problems are the same in every release."""
    is_reached = use.reach.is_run or use.reach.is_compiled
    if op in CALLBACKS and is_reached:
        text = "it calls Python code that exists only in the process that made the model, as `tf.numpy_function`,"
        yield Problem("python-callback", Effect.FAILS, op, f"{text} `tf.py_function` and `from_generator` do")
    if op == "Const" and is_reached and (use.has_damaged_value or _holds_another_dtype(use.attrs)):
        yield Problem("damaged-constant", Effect.FAILS, op, "its value does not fit its dtype and shape")
    typed = _CALLERS.get(op.removeprefix("Stateless").removeprefix("Stateful"), {})
    for attr, value in use.attrs.items():
        for name in filter(None, functions_in(value)):
            if name in functions:
                if attr in typed and is_reached:
                    yield from _call_problems(op, use, functions[name].signature, typed[attr])
            elif op != "SymbolicGradient":  # Which may name an op.
                yield Problem(
                    "missing-function", Effect.FAILS, op, f"it calls {code(name[:200])}, which the model lacks"
                )


def _holds_another_dtype(attrs: Mapping[str, Message]) -> bool:
    return "value" in attrs and "dtype" in attrs and attrs["value"].tensor.dtype != attrs["dtype"].type


def _call_problems(op: str, use: Use, signature: Message, lists: tuple[str, str]) -> Iterator[Problem]:
    for verb, args, attr in zip(("takes", "gives"), (signature.input_arg, signature.output_arg), lists, strict=True):
        declared = [arg.type for arg in args]
        if attr in use.attrs and all(declared) and declared != (given := dtype_numbers(use.attrs[attr])):
            text = f"{code(signature.name[:200])} {verb} {_listed(declared)}, and the node has {_listed(given)}"
            yield Problem("call-differs", Effect.FAILS, op, text)


def _listed(dtypes: list[int]) -> str:
    return code(f"({', '.join(map(dtype_name, dtypes))})"[:300])
