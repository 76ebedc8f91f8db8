"""What differs between two registries, and which differences break a graph that the old one wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from opdoc.model import Arg, Attr, AttrKind, DType, Op
from opdoc.registry import Registry
from opdoc.text.facts import code, removal_notice, value_text


class Kind(StrEnum):
    """These spellings are in `diff --json`, so they stay."""

    OP_ADDED = "op-added"
    OP_DROPPED = "op-dropped"
    OP_DEPRECATED = "op-deprecated"
    OP_UNDEPRECATED = "op-undeprecated"
    STATEFULNESS_CHANGED = "statefulness-changed"
    ATTR_ADDED = "attr-added"
    ATTR_DROPPED = "attr-dropped"
    ATTR_TYPE_CHANGED = "attr-type-changed"
    ATTRS_REORDERED = "attrs-reordered"
    DEFAULT_CHANGED = "default-changed"
    MINIMUM_CHANGED = "minimum-changed"
    DTYPES_ADDED = "dtypes-added"
    DTYPES_DROPPED = "dtypes-dropped"
    VALUES_ADDED = "values-added"
    VALUES_DROPPED = "values-dropped"
    INPUTS_CHANGED = "inputs-changed"
    OUTPUTS_CHANGED = "outputs-changed"


@dataclass(frozen=True)
class Change:
    op: str
    kind: Kind
    text: str  # A Markdown phrase that does not name the op, such as "new attr `grad_a` (`bool`, default `false`)".
    member: str = ""  # The attr, input or output concerned.
    old: str | None = None  # What it was and is, as plain text; None where there is nothing.
    new: str | None = None
    breaks: str = ""  # Which stored graphs it breaks, such as "graphs that set `x`" in Markdown; empty if none.


@dataclass(frozen=True)
class Diff:
    old: Registry
    new: Registry
    changes: tuple[Change, ...]  # In order of op name.

    @property
    def added(self) -> list[str]:
        return self._ops_with(Kind.OP_ADDED)

    @property
    def dropped(self) -> list[str]:
        return self._ops_with(Kind.OP_DROPPED)

    @property
    def deprecated(self) -> list[str]:
        return self._ops_with(Kind.OP_DEPRECATED)

    @cached_property
    def changed(self) -> dict[str, list[Change]]:
        """The changes to each op that both sides have."""
        by_op: dict[str, list[Change]] = {}
        for change in self.changes:
            if change.kind not in (Kind.OP_ADDED, Kind.OP_DROPPED):
                by_op.setdefault(change.op, []).append(change)
        return by_op

    def _ops_with(self, kind: Kind) -> list[str]:
        return [change.op for change in self.changes if change.kind is kind]


EVERY_GRAPH = "every graph that has the op"


def compare(old: Registry, new: Registry) -> Diff:
    """Every change in the ops' structure. Their prose is not compared."""
    changes: list[Change] = []
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            changes.append(Change(name, Kind.OP_ADDED, "added"))
        elif name not in new:
            changes.append(Change(name, Kind.OP_DROPPED, "dropped", breaks=EVERY_GRAPH))
        elif old.op_def(name) != new.op_def(name):
            changes += op_changes(old[name], new[name], old.graph_version)
    return Diff(old, new, tuple(changes))


def op_changes(old: Op, new: Op, producer: int | None = None) -> Iterator[Change]:
    """`producer` is the GraphDef version that old graphs carry, if it is known."""
    if new.deprecation and not old.deprecation:
        # TensorFlow compares the deprecation with the version that wrote the graph, and not with its own.
        refused = producer is None or producer >= new.deprecation.version
        text = f"deprecated: {code(removal_notice(new))}"
        yield Change(new.name, Kind.OP_DEPRECATED, text, new=removal_notice(new), breaks=EVERY_GRAPH * refused)
    if old.deprecation and not new.deprecation:
        yield Change(new.name, Kind.OP_UNDEPRECATED, "no longer deprecated", old=removal_notice(old))
    if old.is_stateful != new.is_stateful:
        before, after = ("stateful" if op.is_stateful else "stateless" for op in (old, new))
        yield Change(new.name, Kind.STATEFULNESS_CHANGED, f"now {after}", old=before, new=after)
    yield from _arg_changes(old, new, Kind.INPUTS_CHANGED)
    yield from _arg_changes(old, new, Kind.OUTPUTS_CHANGED)
    for attr in old.attrs:
        if attr.name in new.attrs_by_name:
            yield from _attr_changes(new.name, attr, new.attrs_by_name[attr.name])
        else:
            breaks = f"graphs that set `{attr.name}`{' to other than its default' * attr.is_optional}: it is ignored"
            yield Change(
                new.name, Kind.ATTR_DROPPED, f"attr `{attr.name}` dropped", attr.name, old=attr.type, breaks=breaks
            )
    for attr in new.attrs:
        if attr.name not in old.attrs_by_name:
            default = "required" if attr.default is None else f"default {code(value_text(attr.default))}"
            text = f"new attr `{attr.name}` (`{attr.type}`, {default})"
            breaks = "" if attr.is_optional else EVERY_GRAPH
            yield Change(new.name, Kind.ATTR_ADDED, text, attr.name, new=attr.type, breaks=breaks)
    before, after = _order_of_shared_attrs(old, new), _order_of_shared_attrs(new, old)
    if before != after:
        yield Change(new.name, Kind.ATTRS_REORDERED, f"attrs reordered to `{after}`", old=before, new=after)


def _order_of_shared_attrs(op: Op, other: Op) -> str:
    return ", ".join(name for name in op.attrs_by_name if name in other.attrs_by_name)


def _attr_changes(op: str, old: Attr, new: Attr) -> Iterator[Change]:
    name = new.name

    def change(kind: Kind, noun: str, before: str | None, after: str | None, breaks: str) -> Change:
        was, now = ("none" if value is None else code(value) for value in (before, after))
        return Change(op, kind, f"the {noun} of `{name}` was {was} and is now {now}", name, before, after, breaks)

    if old.type != new.type:
        yield change(Kind.ATTR_TYPE_CHANGED, "type", old.type, new.type, f"graphs that set `{name}`")
        return
    before, after = (None if attr.default is None else value_text(attr.default) for attr in (old, new))
    if before != after:
        breaks = "" if before is None else f"graphs that leave `{name}` at its default, which a SavedModel omits"
        yield change(Kind.DEFAULT_CHANGED, "default", before, after, breaks)
    if _lowest_allowed(old) != _lowest_allowed(new):
        before, after = (None if attr.minimum is None else str(attr.minimum) for attr in (old, new))
        breaks = f"graphs where `{name}` is {'shorter than' if new.is_list else 'below'} {after}"
        yield change(
            Kind.MINIMUM_CHANGED, "minimum", before, after, breaks * (_lowest_allowed(new) > _lowest_allowed(old))
        )
    yield from _allowed_changes(op, old, new)


def _lowest_allowed(attr: Attr) -> float:
    return attr.minimum if attr.minimum is not None else 0 if attr.is_list else float("-inf")


def _allowed_changes(op: str, old: Attr, new: Attr) -> Iterator[Change]:
    name = new.name
    is_type = new.kind is AttrKind.TYPE
    added, dropped = (Kind.DTYPES_ADDED, Kind.DTYPES_DROPPED) if is_type else (Kind.VALUES_ADDED, Kind.VALUES_DROPPED)
    before, after = (", ".join(map(value_text, attr.allowed)) or "any" for attr in (old, new))
    if old.allowed and not new.allowed:
        yield Change(op, added, f"`{name}` now allows any {'dtype' if is_type else 'value'}", name, before, after)
    elif new.allowed and not old.allowed:
        breaks = f"graphs where `{name}` is anything else"
        yield Change(op, dropped, f"`{name}` now allows only {_allowed_only_by(new, old)}", name, before, after, breaks)
    else:
        if gained := _allowed_only_by(new, old):
            yield Change(op, added, f"`{name}` now allows {gained}", name, before, after)
        if lost := _allowed_only_by(old, new):
            breaks = f"graphs where `{name}` is {'one of ' * (',' in lost)}{lost}"
            yield Change(op, dropped, f"`{name}` no longer allows {lost}", name, before, after, breaks)


def _allowed_only_by(attr: Attr, other: Attr) -> str:
    """The values that `attr` allows and `other` does not, in Markdown."""
    known = set(other.allowed)
    return ", ".join(code(value_text(value)) for value in attr.allowed if value not in known)


def _arg_changes(old: Op, new: Op, kind: Kind) -> Iterator[Change]:
    is_input = kind is Kind.INPUTS_CHANGED
    noun = "input" if is_input else "output"
    old_args, new_args = (old.inputs, new.inputs) if is_input else (old.outputs, new.outputs)
    before, after = ([_spelling(arg) for arg in args] for args in (old_args, new_args))
    if before == after:
        return
    was, now = _tensors(old_args, old, new), _tensors(new_args, new, old)
    # Nothing refers to a missing output, so more of them at the end do no harm.
    kept = now if is_input else now[: len(was)]
    breaks = EVERY_GRAPH
    if [tensor for _, tensor in was] == [tensor for _, tensor in kept]:
        pairs = [(first, second) for (first, _), (second, _) in zip(was, kept, strict=True)]
        moved = {first.name for first, second in pairs if first.name != second.name}
        if any(first.is_ref != second.is_ref == is_input for first, second in pairs):
            breaks = "graphs where a reference is needed and a plain tensor arrives"
        elif moved & {arg.name for arg in new_args}:
            breaks = f"{EVERY_GRAPH}: its {noun}s change places"
        else:
            breaks = "functions, which refer to outputs by name" if moved and not is_input else ""
    if len(before) == len(after):
        for arg, first, second in zip(new_args, before, after, strict=True):
            if first != second:
                yield Change(new.name, kind, f"{noun} `{first}` is now `{second}`", arg.name, first, second, breaks)
    else:
        first, second = ", ".join(before), ", ".join(after)
        text = f"the {noun}s were `({first})` and are now `({second})`"
        yield Change(new.name, kind, text, old=first, new=second, breaks=breaks)


def _spelling(arg: Arg) -> str:
    """The argument as REGISTER_OP spells it: `values: N * T`."""
    element = arg.dtype.name if arg.dtype else arg.type_attr or arg.type_list_attr
    element = f"{arg.number_attr} * {element}" if arg.number_attr else element
    return f"{arg.name}: {f'Ref({element})' if arg.is_ref else element}"


def _tensors(args: tuple[Arg, ...], op: Op, other: Op) -> list[tuple[Arg, tuple[object, object]]]:
    """The count and type of the tensors that `args` stand for in a graph that sets only attrs both ops have."""

    def value(name: str) -> object:
        default = op.attrs_by_name[name].default
        return name if name in other.attrs_by_name or default is None else default

    found: list[tuple[Arg, tuple[object, object]]] = []
    for arg in args:
        count = value(arg.number_attr) if arg.number_attr else 1
        dtype: DType | object = arg.dtype or value(arg.type_attr or arg.type_list_attr)
        if isinstance(dtype, tuple):
            found += [(arg, (1, item)) for item in dtype]
        elif count != 0:
            found.append((arg, (count, dtype)))
    return found
