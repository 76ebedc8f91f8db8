"""Python's types, literals and docstrings."""

import math
import re

from opdoc.model import Arg, Attr, AttrKind, AttrValue, DType, Shape

_TYPES = {
    AttrKind.STRING: "str | bytes",
    AttrKind.INT: "int",
    AttrKind.FLOAT: "float",
    AttrKind.BOOL: "bool",
    AttrKind.TYPE: "DTypeLike",
    AttrKind.SHAPE: "ShapeLike",
    AttrKind.TENSOR: "TensorProto",
    AttrKind.FUNC: "FunctionLike",
}
_UNPRINTABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")


def string(value: str | bytes) -> str:
    """A literal in double quotes: `str` if the value is UTF-8 text, else `bytes`."""
    data = value.encode() if isinstance(value, str) else value
    try:
        prefix, body = "", repr("\"'" + data.decode())[4:-1]
    except UnicodeDecodeError:
        prefix, body = "b", repr(b"\"'" + data)[5:-1]
    # Holding both kinds of quote made `repr` use single ones.
    return prefix + '"' + re.sub(r"\\.|\"", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), body) + '"'


def input_type(arg: Arg) -> str:
    return "Sequence[TensorLike]" if arg.is_list else "TensorLike"


def output_type(arg: Arg) -> str:
    return "list[tf.Tensor]" if arg.is_list else "tf.Tensor"


def attr_type(attr: Attr) -> str:
    item = _TYPES[attr.kind]
    if attr.kind is AttrKind.STRING and attr.allowed:
        defaults = attr.default if isinstance(attr.default, tuple) else (attr.default,)
        choices = dict.fromkeys(string(one) for one in (*attr.allowed, *defaults) if isinstance(one, bytes))
        item = f"Literal[{', '.join(choices)}]"
    name = f"Sequence[{item}]" if attr.is_list else item
    return f"{name} | None" if default(attr) == "None" and name != "ShapeLike" else name


def default(attr: Attr) -> str | None:
    """The default as source: `None` for one that has no literal, which TensorFlow then fills in."""
    if attr.default is None:
        return None
    if not isinstance(attr.default, tuple):
        return _literal(attr.default) or "None"
    items = [_literal(item) for item in attr.default]
    return f"[{', '.join(items)}]" if all(items) else "None"


def _literal(value: AttrValue) -> str:
    match value:
        case bytes():
            return string(value)
        case float() if not math.isfinite(value):
            return f'float("{value}")'
        case bool() | int() | float():
            return repr(value)
        case DType() if value is not DType.invalid:
            return f"tf.{value.name}" if value.is_ordinary else string(value.name)
        case Shape(dims=None):
            return "None"
        case Shape(dims=tuple(dims)):
            return repr([None if size < 0 else size for size in dims])
    return ""


def docstring(text: str, indent: int = 4) -> str:
    """`text` as a docstring whose lines after the first are indented."""
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], escaped)
    if "\n" in escaped or escaped.endswith('"'):
        escaped += "\n"
    return '"""' + re.sub(r"\n(?!\n)", "\n" + " " * indent, re.sub(r" +\n", "\n", escaped)) + '"""'
