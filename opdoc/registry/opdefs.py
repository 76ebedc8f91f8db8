"""OpDef messages as model ops. An OpDef that TensorFlow would not register raises ValueError."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from opdoc.model import Arg, Attr, AttrKind, Deprecation, DType, Op
from opdoc.registry.protos import Message
from opdoc.registry.values import REF_OFFSET, read_dtype, read_value

MAX_NAME_LENGTH = 200

_OP_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*(>[A-Z][A-Za-z0-9_]*)*")
_MEMBER_NAME = re.compile(r"_?[A-Za-z][A-Za-z0-9_]*")
_ATTR_TYPES = {f"list({kind})" if many else str(kind): (kind, many) for kind in AttrKind for many in (False, True)}
# TensorFlow sends the users of these to TensorArrayGradV3, which does something else.
_MISDIRECTED = {
    "TensorArrayConcat": "TensorArrayConcatV3",
    "TensorArrayScatter": "TensorArrayScatterV3",
    "TensorArrayWriteV2": "TensorArrayWriteV3",
}


def read_op(op_def: Message, op_names: Container[str], graph_version: int | None) -> Op:
    """`op_names` are the ops that a deprecation may point to. With no `graph_version`, deprecated means removed."""
    _check_name(op_def.name, _OP_NAME, "an op name starts with a capital, and has only letters, digits, _ and >")
    attrs = tuple(map(_read_attr, op_def.attr))
    attr_types = {attr.name: attr.type for attr in attrs}
    op = Op(
        name=op_def.name,
        inputs=tuple(_read_arg(arg, attr_types) for arg in op_def.input_arg),
        outputs=tuple(_read_arg(arg, attr_types) for arg in op_def.output_arg),
        attrs=attrs,
        summary=_corrected(op_def.name, op_def.summary.strip()),
        description=op_def.description.strip("\n").rstrip(),
        deprecation=_read_deprecation(op_def, op_names, graph_version),
        is_stateful=op_def.is_stateful,
    )
    check_unique([*(arg.name for arg in op.inputs), *(attr.name for attr in op.attrs)], "input or attr")
    check_unique((output.name for output in op.outputs), "output")
    return op


def _corrected(op: str, text: str) -> str:
    return text.replace("Use TensorArrayGradV3", f"Use {_MISDIRECTED[op]}") if op in _MISDIRECTED else text


def check_unique(names: Iterable[str], noun: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"duplicate {noun} {name!r}")


def _check_name(name: str, pattern: re.Pattern[str], rule: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"the name {name[:40]!r}... is longer than the limit of {MAX_NAME_LENGTH} characters")
    if not pattern.fullmatch(name):
        raise ValueError(f"invalid name {name!r}: {rule}")


def _read_attr(attr: Message) -> Attr:
    _check_name(attr.name, _MEMBER_NAME, "an attr name starts with a letter, and has only letters, digits and _")
    if attr.type not in _ATTR_TYPES:
        raise ValueError(f"attr {attr.name!r} has the unknown type {attr.type!r}")
    kind, is_list = _ATTR_TYPES[attr.type]
    try:
        default = read_value(attr.default_value, kind, is_list) if attr.HasField("default_value") else None
        allowed: tuple[DType | bytes, ...] = ()
        if attr.HasField("allowed_values"):
            choices = attr.allowed_values.list
            allowed = tuple(dict.fromkeys(map(read_dtype, choices.type) if kind is AttrKind.TYPE else choices.s))
    except ValueError as error:
        raise ValueError(f"attr {attr.name!r} has a bad default or allowed value: {error}") from None
    minimum = attr.minimum if attr.has_minimum else None
    return Attr(attr.name, kind, is_list, default, allowed, minimum, attr.description.strip())


def _read_arg(arg: Message, attr_types: dict[str, str]) -> Arg:
    _check_name(arg.name, _MEMBER_NAME, "an argument name starts with a letter, and has only letters, digits and _")
    if bool(arg.type) + bool(arg.type_attr) + bool(arg.type_list_attr) != 1 or (arg.type_list_attr and arg.number_attr):
        raise ValueError(f"argument {arg.name!r} needs exactly one of type, type_attr and (alone) type_list_attr")
    for name, expected in ((arg.type_attr, "type"), (arg.type_list_attr, "list(type)"), (arg.number_attr, "int")):
        if name and name not in attr_types:
            raise ValueError(f"argument {arg.name!r} names the attr {name!r}, which does not exist")
        if name and attr_types[name] != expected:
            raise ValueError(f"argument {arg.name!r} needs the attr {name!r} to have type {expected!r}")
    return Arg(
        name=arg.name,
        dtype=read_dtype(arg.type) if arg.type else None,
        type_attr=arg.type_attr,
        type_list_attr=arg.type_list_attr,
        number_attr=arg.number_attr,
        is_ref=arg.is_ref or arg.type > REF_OFFSET,
        description=arg.description.strip(),
    )


def _read_deprecation(op_def: Message, op_names: Container[str], graph_version: int | None) -> Deprecation | None:
    if not op_def.HasField("deprecation"):
        return None
    version, explanation = op_def.deprecation.version, _corrected(op_def.name, op_def.deprecation.explanation)
    # "Use MatrixInverse instead", "Replaced by RandomPoissonV2", "Use `Defaults`".
    pointed_to = re.findall(r"(?i:\buse|\bby|\bwith|\bfavou?r of)\s+[\"'`]?([A-Z][\w>]*)", explanation)
    pointed_to += re.findall(r"(\w+) now behaves the same", explanation)
    replacement = next((name for name in pointed_to if name in op_names and name != op_def.name), None)
    return Deprecation(version, explanation, replacement, graph_version is None or version <= graph_version)
