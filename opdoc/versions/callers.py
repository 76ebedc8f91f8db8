"""Which changes break a program that calls the bindings, worked out from what each language renders."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context, Language, Member
from opdoc.model import Arg, Attr, AttrKind, Op
from opdoc.text.identifiers import identifier
from opdoc.versions.changes import Change, Diff, Kind

# Changes that leave a call compiling, but make it fail or mean something else when it runs.
_AT_RUN_TIME = (Kind.DEFAULT_CHANGED, Kind.MINIMUM_CHANGED, Kind.DTYPES_DROPPED, Kind.VALUES_DROPPED)


@dataclass(frozen=True)
class Break:
    language: str  # As --lang spells it.
    reason: str  # Markdown.
    is_positional: bool = False  # Only a call that passes optional arguments by position breaks.


def broken_callers(diff: Diff, languages: Sequence[str] = LANGUAGES) -> dict[str, list[Break]]:
    """For each op whose callers may break, how they do."""
    found = {name: [Break(target, "the op is gone") for target in languages] for name in diff.dropped}
    for target in languages if diff.changed else ():
        old, new = language(target, Context(diff.old)), language(target, Context(diff.new))
        convention = _Convention.of(new)
        for name, changes in diff.changed.items():
            before, after = _Call.of(old, diff.old[name]), _Call.of(new, diff.new[name])
            reasons = [*_parameter_breaks(before, after), *_result_breaks(before, after), *_run_time(changes, after)]
            breaks = [Break(target, reason) for reason in reasons]
            breaks += [Break(target, *shift) for shift in _shift(before, after, convention)]
            if breaks:
                found.setdefault(name, []).extend(breaks)
    return dict(sorted(found.items()))


@dataclass(frozen=True)
class _Convention:
    """How a language passes what is optional, read off the signature of an op that has one such attr."""

    optional_by_position: bool
    trailing: str  # The binding's own parameter that follows the op's, if it can be passed by position.

    @staticmethod
    def of(target: Language) -> "_Convention":
        signature = target.signature(Op("Probe", attrs=(Attr("knob", AttrKind.INT, default=0),)))
        # Python's keyword-only parameters follow a bare star, and Java's options follow the first declaration.
        positional = re.split(r"[(,]\s*\*,|\);", signature)[0]
        trailing = re.search(r"knob.*?\b((?:op)?name)\b", positional, re.DOTALL | re.IGNORECASE)
        return _Convention("knob" in positional, trailing[1] if trailing else "")


@dataclass(frozen=True)
class _Call:
    target: Language
    op: Op
    parameters: Mapping[str, Member]
    members: Mapping[str, Arg | Attr]  # In the order that a caller passes them.
    optional: frozenset[str]

    @staticmethod
    def of(target: Language, op: Op) -> "_Call":
        members = {member.name: member for member in op.signature.parameters}
        return _Call(target, op, target.parameters(op), members, frozenset(attr.name for attr in op.signature.optional))

    def spelled(self, name: str) -> str:
        return f"`{self.parameters[name].name}`"


def _parameter_breaks(before: _Call, after: _Call) -> Iterator[str]:
    renamed = _renames(before, after)
    for name, member in before.members.items():
        if name not in after.members:
            if name not in renamed:
                yield f"{before.spelled(name)} is gone"
        elif name in before.optional and name not in after.optional:
            yield f"{after.spelled(name)} is now required"
        elif _form(member) != _form(after.members[name]) and before.parameters[name] != after.parameters[name]:
            yield f"{after.spelled(name)} was `{before.parameters[name].type}` and is `{after.parameters[name].type}`"
        elif before.spelled(name) != after.spelled(name):
            renamed[name] = name
    for name in after.members:
        if name not in before.members and name not in after.optional and name not in renamed.values():
            yield f"{after.spelled(name)} is new and required"
    for name, successor in renamed.items():
        if _has_named_arguments(after) or name in before.optional:
            yield f"{before.spelled(name)} is now called {after.spelled(successor)}"


def _has_named_arguments(call: _Call) -> bool:
    return call.target.name not in ("java", "cpp")


def _renames(before: _Call, after: _Call) -> dict[str, str]:
    """Inputs that keep their place and form under a new name. To a graph, an attr is nothing but its name."""
    return {
        old: new
        for old, new in zip(before.members, after.members, strict=False)
        if old not in after.members
        and new not in before.members
        and _form(before.members[old]) == _form(after.members[new])
        and isinstance(before.members[old], Arg)
    }


def _form(member: Arg | Attr) -> object:
    """What a caller must pass, dtypes aside: those that were allowed and no longer are count as `_AT_RUN_TIME`."""
    return member.type if isinstance(member, Attr) else member.is_list


def _shift(before: _Call, after: _Call, convention: _Convention) -> Iterator[tuple[str, bool]]:
    """The first parameter whose position changes, and whether a caller could have left it out."""

    def positional(call: _Call) -> list[str]:
        return [name for name in call.members if convention.optional_by_position or name not in call.optional]

    old, new = positional(before), positional(after)
    positions = {name: index for index, name in enumerate(new)}
    for index, name in enumerate(old):
        if name in after.members and positions.get(name) != index:
            if name in positions:
                yield f"{after.spelled(name)} moves to position {positions[name] + 1}", name in before.optional
            else:
                yield f"{after.spelled(name)} is now an option, and no longer an argument", False
            return
    if convention.trailing and len(old) != len(new):
        yield f"`{convention.trailing}` moves to position {len(new) + 1}", True


def _result_breaks(before: _Call, after: _Call) -> Iterator[str]:
    if before.op.outputs == after.op.outputs:
        return
    old, new = before.target.outputs(before.op), after.target.outputs(after.op)
    # Python returns one output as it is, and several as a tuple. In Java, an op with one output is an operand.
    is_python, is_java = (after.target.name == name for name in ("python", "java"))
    if is_python and len(old) == len(new) == 1:
        new = dict(zip(old, (Member(next(iter(old.values())).name, item.type) for item in new.values()), strict=True))
    for name, member in old.items():
        if name not in new:
            yield f"the output `{name}` is gone"
        elif member.name != new[name].name:
            yield f"the output `{name}` is now reached as `{new[name].name}`"
        elif _without_type_arguments(member.type) != _without_type_arguments(new[name].type):
            yield f"the output `{name}` was `{member.type}` and is `{new[name].type}`"
    if is_python and old and old.keys() <= new.keys() and list(old) != list(new):
        yield f"the result is now the tuple `({', '.join(new)})`"
    if is_java and len(old) == 1 < len(new):
        yield "the op is no longer an `Operand`"
    if _type_parameters(before) != _type_parameters(after):
        yield f"the result has {_type_parameters(after)} type parameters, where it had {_type_parameters(before)}"


def _without_type_arguments(spelling: str) -> str:
    return re.sub(r"<[^<>]*>", "", spelling)


def _type_parameters(call: _Call) -> int:
    generic = re.search(rf"\b{identifier(call.op.name)}<([^>]*)>", call.target.signature(call.op))
    return generic[1].count(",") + 1 if generic else 0


def _run_time(changes: Sequence[Change], after: _Call) -> Iterator[str]:
    for change in changes:
        if change.kind is Kind.OP_DEPRECATED and after.op.is_removed:
            yield "TensorFlow refuses the op"
        elif change.breaks and change.new is not None and (change.kind in _AT_RUN_TIME or _is_retyped(change)):
            yield change.text


def _is_retyped(change: Change) -> bool:
    """Whether an input or output keeps its name and takes another type."""
    is_argument = change.kind in (Kind.INPUTS_CHANGED, Kind.OUTPUTS_CHANGED)
    return is_argument and (change.old or "").startswith(f"{change.member}:")
