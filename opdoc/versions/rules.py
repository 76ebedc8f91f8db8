"""What a TensorFlow does with one node, given its OpDef. The tests compare these rules with real releases."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from opdoc.model import Attr, AttrKind, AttrValue, DType, Op
from opdoc.registry.opdefs import read_op
from opdoc.registry.protos import Message
from opdoc.registry.values import REF_OFFSET, read_value
from opdoc.text.facts import code, value_text
from opdoc.versions import history
from opdoc.versions.added_attrs import why_harmless
from opdoc.versions.changes import Kind, op_changes
from opdoc.versions.uses import Use

_KNOWN_DTYPES = {dtype.value: dtype for dtype in DType}


class Effect(StrEnum):
    FAILS = "fails"  # The model does not load, or fails when it reaches the node.
    CHANGES = "changes"  # It loads, and silently means something else.
    UNJUDGED = "unjudged"  # opdoc cannot tell.
    NOTE = "note"  # Harmless.


@dataclass(frozen=True)
class Problem:
    kind: str
    effect: Effect
    op: str
    text: str  # Markdown.
    attr: str = ""


def node_problems(use: Use, op: Op, written: Op | None, dtypes: Collection[int] | None) -> Iterator[Problem]:
    """`op` and `dtypes` are those of the TensorFlow that must run the node; `written` is from the one that made it."""
    for name, value in use.attrs.items():
        if value.WhichOneof("value") == "placeholder":
            continue  # A function's own attr, which the caller supplies.
        if name in op.attrs_by_name:
            yield from _value_problems(op.name, op.attrs_by_name[name], value, dtypes)
        else:
            yield _unknown_attr(op, name, value, written)
    for attr in op.attrs:
        if attr.name not in use.attrs:
            yield from _absent_attr(op.name, attr, written.attrs_by_name.get(attr.name) if written else None)
    if use.inputs is not None and (expected := _input_count(use, op)) not in (None, use.inputs):
        yield Problem(
            "inputs-differ", Effect.FAILS, op.name, f"it takes {expected} inputs there, and gets {use.inputs}"
        )


def op_problems(op: Op, written: Op | None, producer: int) -> Iterator[Problem]:
    """The problems that every node of `op` has, in a graph that GraphDef version `producer` wrote."""
    if op.deprecation and producer >= op.deprecation.version:
        advice = " ".join(op.deprecation.explanation.split()).rstrip(".")
        text = f"the op was removed in GraphDef version {op.deprecation.version}" + (advice and f": {advice}")
        yield Problem("removed-op", Effect.FAILS, op.name, text)
    elif op.deprecation:
        text = f"removed in GraphDef version {op.deprecation.version}, so this graph of {producer} runs in a session"
        yield Problem(
            "deprecated-op", Effect.FAILS, op.name, f"{text}, but not through `wrap_function` or `tf.function`"
        )
    for change in op_changes(written, op) if written else ():
        if change.kind in (Kind.INPUTS_CHANGED, Kind.OUTPUTS_CHANGED) and change.breaks:
            kind = change.kind.replace("changed", "differ")
            yield Problem(kind, Effect.FAILS, op.name, f"it has `{change.new}` there, and not `{change.old}`")


def read_op_if_possible(op_def: Message) -> Op | None:
    """None for an OpDef that `opdoc.model` cannot represent, such as a later TensorFlow's with a new dtype."""
    public = type(op_def)()
    public.CopyFrom(op_def)
    public.name = "Internal" if op_def.name.startswith("_") else op_def.name
    try:
        return replace(read_op(public, (), None), name=op_def.name)
    except ValueError:
        return None


def dtype_numbers(value: Message) -> list[int]:
    numbers = [value.type] if value.HasField("type") else value.list.type
    return [number - REF_OFFSET if number > REF_OFFSET else number for number in numbers]


def dtype_name(number: int) -> str:
    return _KNOWN_DTYPES[number].name if number in _KNOWN_DTYPES else f"dtype {number}"


def _value_problems(op: str, attr: Attr, value: Message, dtypes: Collection[int] | None) -> Iterator[Problem]:
    def failure(kind: str, text: str) -> Problem:
        return Problem(kind, Effect.FAILS, op, text, attr.name)

    if attr.kind is AttrKind.TYPE:
        allowed = {dtype.value for dtype in attr.allowed if isinstance(dtype, DType)}
        for number in dict.fromkeys(dtype_numbers(value)):
            if number and number not in (dtypes or _KNOWN_DTYPES):
                yield failure("unknown-dtype", f"`{attr.name}` is `{dtype_name(number)}`, which does not exist there")
            elif allowed and number not in allowed:
                yield failure("dtype-not-allowed", f"`{attr.name}` is `{dtype_name(number)}`, which is not allowed")
    # A tensor or a type may be one that `opdoc.model` cannot represent, so only their form is looked at.
    form = value.WhichOneof("value")
    if attr.kind in (AttrKind.TENSOR, AttrKind.TYPE) and form in (("list", None) if attr.is_list else (attr.kind,)):
        items: tuple[object, ...] = (*value.list.type, *value.list.tensor)
    else:
        given = _read(value, attr)
        if given is None:
            yield failure("attr-type", f"`{attr.name}` must be of type `{attr.type}`")
            return
        items = given if isinstance(given, tuple) else (given,)
        for item in items if attr.allowed else ():
            if isinstance(item, bytes) and item not in attr.allowed:
                yield failure("value-not-allowed", f"`{attr.name}` is {_shown(item)}, which is not allowed")
    if attr.minimum is not None and (len(items) if attr.is_list else value.i) < attr.minimum:
        text = f"`{attr.name}` must {'have a length of' if attr.is_list else 'be'} at least {attr.minimum}"
        yield failure("value-not-allowed", text)


def _unknown_attr(op: Op, name: str, value: Message, written: Op | None) -> Problem:
    origin = written if written and name in written.attrs_by_name else history.newest_with(op.name, name)
    first = history.since(op.name, name)
    unknown = f"the attr {code(name[:80])} is unknown there"
    if first and first != history.since(op.name):
        unknown += f" (new in {first})"
    effect, text = Effect.CHANGES, f"{unknown} and is ignored; it has no default that opdoc knows"
    if origin and (attr := origin.attrs_by_name[name]).default is not None:
        given, default = _read(value, attr), _shown(attr.default)
        # By text, so that a NaN equals itself.
        if given is not None and value_text(given) == value_text(attr.default):
            effect, text = Effect.NOTE, f"{unknown}, and harmless at its default {default}"
        elif first and (reason := why_harmless(name, given)):
            effect, text = Effect.NOTE, f"{unknown}, and harmless: {reason}"
        elif any(name in arg.attr_names for arg in (*origin.inputs, *origin.outputs)):
            effect, text = (
                Effect.FAILS,
                f"{unknown}, and the node's tensors need it to be {_shown(given)}, not {default}",
            )
        else:
            text = f"{unknown}: its value {_shown(given)} is ignored, and the op acts as with {default}"
    return Problem("unknown-attr", effect, op.name, text, name)


def _absent_attr(op: str, attr: Attr, written: Attr | None) -> Iterator[Problem]:
    if attr.default is None:
        text = f"`{attr.name}` is required there, and the node does not set it"
        yield Problem("missing-attr", Effect.FAILS, op, text, attr.name)
    elif written and written.default is not None and value_text(written.default) != value_text(attr.default):
        there, here = _shown(attr.default), _shown(written.default)
        text = f"`{attr.name}` is left at its default, which is {there} there, not {here}"
        yield Problem("default-differs", Effect.CHANGES, op, text, attr.name)


def _input_count(use: Use, op: Op) -> int | None:
    """None if an attr that gives a length is itself at fault."""
    total = 0
    for arg in op.inputs:
        name = arg.number_attr or arg.type_list_attr
        if not name:
            total += 1
        elif name in use.attrs:
            total += use.attrs[name].i if arg.number_attr else len(use.attrs[name].list.type)
        elif isinstance(default := op.attrs_by_name[name].default, int | tuple):
            total += default if isinstance(default, int) else len(default)
        else:
            return None
    return total


def _read(value: Message, attr: Attr) -> AttrValue | None:
    try:
        return read_value(value, attr.kind, attr.is_list)
    except ValueError:
        return None


def _shown(value: AttrValue | None) -> str:
    text = "?" if value is None else value_text(value)
    return code(text if len(text) <= 60 else f"{text[:57]}...")
