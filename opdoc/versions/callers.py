"""Which changes break a program that calls the bindings, worked out from each language's calling convention."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context, Language, Member
from opdoc.model import Arg, Attr, Op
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
        for name, changes in diff.changed.items():
            before, after = _Call.of(old, diff.old[name]), _Call.of(new, diff.new[name])
            reasons = [
                *_parameter_breaks(before, after),
                *_result_breaks(before, after),
                *_run_time_breaks(changes, after),
            ]
            breaks = [Break(target, reason) for reason in reasons]
            breaks += [Break(target, *shift) for shift in _moved_parameter(before, after)]
            if breaks:
                found.setdefault(name, []).extend(breaks)
    return dict(sorted(found.items()))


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
    renamed = _renamed_inputs(before, after)
    for name, member in before.members.items():
        if name not in after.members:
            if name not in renamed:
                yield f"{before.spelled(name)} is gone"
        elif name in before.optional and name not in after.optional:
            yield f"{after.spelled(name)} is now required"
        elif (
            _argument_type(member) != _argument_type(after.members[name])
            and before.parameters[name] != after.parameters[name]
        ):
            yield f"{after.spelled(name)} was `{before.parameters[name].type}` and is `{after.parameters[name].type}`"
        elif before.spelled(name) != after.spelled(name):
            renamed[name] = name
    for name in after.members:
        if name not in before.members and name not in after.optional and name not in renamed.values():
            yield f"{after.spelled(name)} is new and required"
    for name, successor in renamed.items():
        if after.target.convention.has_named_arguments or name in before.optional:
            yield f"{before.spelled(name)} is now called {after.spelled(successor)}"


def _renamed_inputs(before: _Call, after: _Call) -> dict[str, str]:
    """Inputs that keep their position and type under a new name. A renamed attr counts as another attr."""
    return {
        old: new
        for old, new in zip(before.members, after.members, strict=False)
        if old not in after.members
        and new not in before.members
        and _argument_type(before.members[old]) == _argument_type(after.members[new])
        and isinstance(before.members[old], Arg)
    }


def _argument_type(member: Arg | Attr) -> object:
    """What a caller must pass, dtypes aside: those that were allowed and no longer are count as `_AT_RUN_TIME`."""
    return member.type if isinstance(member, Attr) else member.is_list


def _moved_parameter(before: _Call, after: _Call) -> Iterator[tuple[str, bool]]:
    """The first parameter whose position changes, and whether a caller could have left it out."""
    convention = after.target.convention

    def positional(call: _Call) -> list[str]:
        return [name for name in call.members if convention.passes_optional_by_position or name not in call.optional]

    old, new = positional(before), positional(after)
    positions = {name: index for index, name in enumerate(new)}
    for index, name in enumerate(old):
        if name in after.members and positions.get(name) != index:
            if name in positions:
                yield f"{after.spelled(name)} moves to position {positions[name] + 1}", name in before.optional
            else:
                yield f"{after.spelled(name)} is now an option, and no longer an argument", False
            return
    if convention.trailing_parameter and len(old) != len(new):
        yield f"`{convention.trailing_parameter}` moves to position {len(new) + 1}", True


def _result_breaks(before: _Call, after: _Call) -> Iterator[str]:
    if before.op.outputs == after.op.outputs:
        return
    target, convention = after.target, after.target.convention
    old, new = before.target.outputs(before.op), target.outputs(after.op)
    old_lists, new_lists = ({arg.name for arg in call.op.outputs if arg.is_list} for call in (before, after))
    if convention.returns_outputs and len(old) == len(new) == 1:
        # The only output is returned as it is, so its name does not matter.
        (name,), (new_member,) = old, new.values()
        new, new_lists = {name: Member(old[name].name, new_member.type)}, {name} if new_lists else set()
    for name, member in old.items():
        if name not in new:
            yield f"the output `{name}` is gone"
        elif member.name != new[name].name:
            yield f"the output `{name}` is now reached as `{new[name].name}`"
        elif (name in old_lists) != (name in new_lists):
            yield f"the output `{name}` was `{member.type}` and is `{new[name].type}`"
    if convention.returns_outputs and old and old.keys() <= new.keys() and list(old) != list(new):
        yield f"the result is now the tuple `({', '.join(new)})`"
    if convention.operand_type and len(old) == 1 < len(new):
        yield f"the op is no longer an `{convention.operand_type}`"
    had, has = before.target.type_parameter_count(before.op), target.type_parameter_count(after.op)
    if had != has:
        yield f"the result has {has} type parameters, where it had {had}"


def _run_time_breaks(changes: Sequence[Change], after: _Call) -> Iterator[str]:
    for change in changes:
        if change.kind is Kind.OP_DEPRECATED and after.op.is_removed:
            yield "TensorFlow refuses the op"
        elif change.breaks and change.new is not None and (change.kind in _AT_RUN_TIME or _is_retyped(change)):
            yield change.text


def _is_retyped(change: Change) -> bool:
    """Whether an input or output keeps its name and takes another type."""
    is_argument = change.kind in (Kind.INPUTS_CHANGED, Kind.OUTPUTS_CHANGED)
    return is_argument and (change.old or "").startswith(f"{change.member}:")
