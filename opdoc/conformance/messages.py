"""Reading TensorFlow's error messages, and putting values into ours."""

import re
from collections.abc import Sequence

import numpy as np

from opdoc.cases.kit import Array
from opdoc.conformance.replies import Error

UNIMPLEMENTED = 12  # TensorFlow's status code.
_MISSING_KERNEL = re.compile(
    r"No OpKernel was registered to support Op '([^']+)'|No registered '([^']+)' OpKernel"
    r"|Could not find device for node: \{\{node [^}]*\}\} = (\w+)"
)
# These register a kernel that does nothing, for oneDNN to replace. TensorFlow turns oneDNN on for only some processors.
_ONEDNN_STUB = re.compile(r"Missing 0-th output from \{\{node Quantized")
_UNSUPPORTED = re.compile(
    r"[Uu]nsupported|not (yet |currently )?(support|implemented)|[Uu]nhandled|only support"
    r"|cannot be converted to a bool"
)
_SESSION_PREAMBLE = re.compile(
    r"\AGraph execution error:.*?\nNode: '[^\n]*'\n|\AGraph execution error:\s*(?!\s|Detected)", re.DOTALL
)
_START_OF_TRACE = re.compile(
    r"Stack trace for op|Original stack trace|The op is created at|Python Code Location|File \"|Registered devices:"
    r"|tf2xla conversion failed|\[\[\{\{node|\[Op:"
)
NEEDS_ONEDNN = "no kernel without oneDNN, which TF_ENABLE_ONEDNN_OPTS=1 turns on"


def op_without_kernel(error: Error) -> str:
    missing = _MISSING_KERNEL.search(error.message)
    return next(filter(None, missing.groups())).removeprefix("_Mkl").removeprefix("Native") if missing else ""


def needs_onednn(error: Error) -> bool:
    return bool(_ONEDNN_STUB.search(error.message))


def says_unsupported(error: Error) -> bool:
    """Whether TensorFlow says that it lacks something, rather than that something is wrong."""
    return error.code == UNIMPLEMENTED or bool(_UNSUPPORTED.search(error.message))


def short_message(text: str) -> str:
    """The message without its stack traces, and without the numbers in function names, which vary between runs."""
    message = _START_OF_TRACE.split(_SESSION_PREAMBLE.sub("", text))[0].strip() or text
    message = re.sub(r"\{\{function_node [^}]*\}\}|(__inference_\w+?)_\d+\w*(\[[^\]]*\])?", r"\1", message)
    return " ".join(message.split())[:600]


def array_text(values: object, precision: int = 6, most: int = 200) -> str:
    found = np.asarray(values)
    if found.dtype.kind == "V" or found.dtype == np.float16:
        found = found.astype(np.float32)
    with np.printoptions(precision=precision, threshold=most, linewidth=88, suppress=False, legacy=False):
        return np.array2string(found, separator=", ")[:2000]


def with_shape(values: object, precision: int = 6, most: int = 200) -> str:
    return f"{array_text(values, precision, most)}, shape {list(np.asarray(values).shape)}"


def one_above_the_other(expected: str, actual: str) -> str:
    lines = f"  expected {expected}", f"  actual   {actual}"
    return "\n".join(re.sub(r"\n+", "\n" + " " * 11, line) for line in lines)


def side_by_side(expected: object, actual: Array, precision: int = 6, most: int = 200) -> str:
    return one_above_the_other(with_shape(expected, precision, most), with_shape(actual, precision, most))


def broken_promise(actual: Array, promised: Sequence[int | None] | None) -> str:
    """How an output departs from the shape that inference gave it; empty if it does not."""
    if promised is None or (
        actual.ndim == len(promised)
        and all(want in (None, size) for size, want in zip(actual.shape, promised, strict=True))
    ):
        return ""
    return f"has shape {list(actual.shape)}, but inference promised {promised}"
