"""Telling whether what a library failed to find as it loaded is TensorFlow's to supply."""

import re

_MISSING_SYMBOL = re.compile(r"(?:undefined symbol|[Ss]ymbol not found[^:']*):? '?([\w$.]+)")
_MISSING_VERSION = re.compile(r"version [`']((GLIBCXX|CXXABI|GLIBC|GCC)_[\d.]+)' not found")
_MISSING_LIBRARY = re.compile(r"(libtensorflow(?!(_framework|_cc)?\.)\S*): cannot open")
# What TensorFlow exports: its own names, and those of the libraries that it is built with.
_TENSORFLOWS = re.compile(
    r"\b(TFE?_|TSL_|(tensorflow|tsl|absl|xla|mlir|llvm|Eigen|stream_executor|tflite|nsync|re2|google::protobuf)::)"
)


def foreign_need(cause: str) -> str:
    """The cause and remedy, given the loader's message; empty unless something other than TensorFlow is missing."""
    if version := _MISSING_VERSION.search(cause):
        runtime = "C" if version[2] == "GLIBC" else "C++"
        return f"it needs {version[1]}, which this system's {runtime} runtime lacks. Use a newer system, or rebuild it."
    if library := _MISSING_LIBRARY.search(cause):
        return f"it needs {library[1]}, which was not found. Add its folder to LD_LIBRARY_PATH."
    symbol = _MISSING_SYMBOL.search(cause)
    if not symbol or _TENSORFLOWS.search(name := _readable(symbol[1])) or "tensorflow" in symbol[1]:
        return ""
    if re.match(r"_?Py", name):
        return f"it needs Python's {name}, so it is a Python extension rather than an op library."
    return (
        f"it needs {name}, which is not part of TensorFlow and which no library that it links defines."
        " Link it with the library that does."
    )


def _readable(symbol: str) -> str:
    """`_ZN7testing4Test5SetUpEv` is `testing::Test::SetUp`. A name that is not mangled so simply stays as it is."""
    parts = []
    rest = re.sub(r"^_?_Z(T[VIS])?N?K?", "", symbol)
    while rest != symbol and (size := re.match(r"\d+", rest)):
        parts.append(rest[size.end() :][: int(size[0])])
        rest = rest[size.end() + int(size[0]) :]
    return "::".join(parts) or symbol
