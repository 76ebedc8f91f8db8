"""Java's identifiers, and where the classes that generated code mentions are found."""

import re
from collections.abc import Iterable

from opdoc.languages.java.types import ELEMENT_TYPES

DEFAULT_PACKAGE = "org.tensorflow"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


KEYWORDS = _words("""
    _ abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while
""")
_OBJECT_METHODS = _words("clone equals finalize getClass hashCode notify notifyAll toString wait")
_JAVA_LANG = _words("""
    Boolean Class Deprecated Double Float Integer Iterable Long Number Object Override String SuppressWarnings System
""")
# A package that starts with a dot is under the runtime's.
_PACKAGES = {
    name: package
    for package, names in {
        "java.nio": "ByteBuffer DoubleBuffer FloatBuffer IntBuffer LongBuffer",
        "java.nio.charset": "Charset",
        "java.util": "List",
        ".": "BinaryString DataType EagerSession ExecutionEnvironment Graph GraphFunction Operand Operation "
        "OperationBuilder Output Session Shape Tensor TensorFlow Tensors",
        ".op": "Attrs Op Operands Ops PrimitiveOp Scope",
        ".op.core": "Constant Gradients Zeros",
        ".types": " ".join(element.class_name for element in ELEMENT_TYPES.values() if element.is_marker),
    }.items()
    for name in names.split()
}
# The original API has both a `Shape` of tensors and the op `Shape`, so that one clash is allowed.
SHAPE = "Shape"
RESERVED_CLASSES = (_JAVA_LANG | _PACKAGES.keys() | {"Example", "Options"}) - {SHAPE}

# A variable would hide a class of the same name in an expression such as `DataType.fromClass(...)`.
_VARIABLES = KEYWORDS | {"Attrs", "DataType", "Operands", "TensorFlow"}
RESERVED_PARAMETERS = _VARIABLES | {"equals", "opBuilder", "options", "opts", "scope"}
RESERVED_OUTPUTS = _VARIABLES | _OBJECT_METHODS | {"asOutput", "iterator", "op", "operation", "spliterator"}
RESERVED_METHODS = KEYWORDS | _OBJECT_METHODS | {"constant", "create", "gradients", "scope", "zeros"}
RESERVED_METHODS |= {"withControlDependencies", "withDevice", "withName", "withSubScope"}


def imports(names: Iterable[str], runtime_package: str) -> set[str]:
    """The full name of each of `names` that is a class of the runtime, or of the JDK outside java.lang."""
    packages = {name: _PACKAGES[name] for name in names if name in _PACKAGES}
    return {
        f"{runtime_package + package.rstrip('.') if package[0] == '.' else package}.{name}"
        for name, package in packages.items()
    }


def is_package(name: str) -> bool:
    parts = name.split(".")
    return parts[0] != "java" and all(re.fullmatch(r"[a-z]\w*", part, re.A) and part not in KEYWORDS for part in parts)
