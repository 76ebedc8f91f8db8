"""The rows of an op's tables of inputs, attrs and outputs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from markupsafe import Markup, escape

from opdoc.docs.data_types import dtypes_of
from opdoc.docs.prose import Prose
from opdoc.languages.base import Language, Member
from opdoc.model import Arg, Attr, AttrKind, Op
from opdoc.text.facts import value_text

_MOST_DTYPES_REPEATED = 4  # A tensor's row lists its type attr's dtypes only if there are no more than this.


class Row(NamedTuple):
    name: str  # As the OpDef has it.
    type: str
    anchor: str
    role: str  # For an attr: "required", "optional" or "inferred".
    spellings: Mapping[Member, str]  # The languages that spell it each way, separated by spaces.
    description: Markup
    facts: Sequence[tuple[str, Markup]]


def member_tables(
    op: Op, languages: Sequence[Language], prose: Prose, since: Callable[[str], Markup]
) -> dict[str, list[Row]]:
    """The tables that have rows, by title. `since` tells when an attr first appeared."""
    parameters = {target.name: target.parameters(op) for target in languages}
    outputs = {target.name: target.outputs(op) for target in languages}

    def arg_row(arg: Arg, table: str, members: Mapping[str, Mapping[str, Member]]) -> Row:
        kind = ("reference" if arg.is_ref else "tensor") + " list" * arg.is_list
        spellings = _spellings(arg.name, members)
        return Row(
            arg.name, kind, f"{table}-{arg.name}", "", spellings, prose.blocks(arg.description), _arg_facts(op, arg)
        )

    def attr_row(attr: Attr, role: str) -> Row:
        spellings = {} if role == "inferred" else _spellings(attr.name, parameters)
        facts = _attr_facts(op, attr) + ([("Since", release)] if (release := since(attr.name)) else [])
        return Row(attr.name, attr.type, f"attr-{attr.name}", role, spellings, prose.blocks(attr.description), facts)

    roles = {"required": op.signature.required, "optional": op.signature.optional, "inferred": op.signature.inferred}
    tables = {
        "Inputs": [arg_row(arg, "input", parameters) for arg in op.inputs],
        "Attributes": [attr_row(attr, role) for role, attrs in roles.items() for attr in attrs],
        "Outputs": [arg_row(arg, "output", outputs) for arg in op.outputs],
    }
    return {title: rows for title, rows in tables.items() if rows}


def _spellings(name: str, members: Mapping[str, Mapping[str, Member]]) -> dict[Member, str]:
    languages = defaultdict(list)
    for language, own in members.items():
        languages[own[name]].append(language)
    return {member: " ".join(names) for member, names in languages.items()}


def _arg_facts(op: Op, arg: Arg) -> list[tuple[str, Markup]]:
    if arg.dtype:
        facts = [("Type", _code_elements(arg.dtype.name))]
    else:
        attr = op.attrs_by_name[arg.type_attr or arg.type_list_attr]
        facts = [("Types" if attr.is_list else "Type", _attr_link(attr.name))]
        facts += [("Allowed", _allowed(attr))] if 0 < len(attr.allowed) <= _MOST_DTYPES_REPEATED else []
    if arg.number_attr:
        facts.append(("Length", _attr_link(arg.number_attr)))
    if arg.is_list and (minimum := op.attrs_by_name[arg.number_attr or arg.type_list_attr].minimum):
        facts.append(("Minimum length", _code_elements(str(minimum))))
    return facts + [("Passed by", Markup("reference"))] * arg.is_ref


def _attr_facts(op: Op, attr: Attr) -> list[tuple[str, Markup]]:
    facts = []
    if sources := [arg.name for arg in op.inputs if attr.name in arg.attr_names]:
        facts.append(("Inferred from", _code_elements(*sources)))
    if attr.default is not None:
        facts.append(("Default", _code_elements(value_text(attr.default))))
    if attr.allowed or attr.kind is AttrKind.TYPE:
        facts.append(("Allowed", _allowed(attr) if attr.allowed else Markup("any dtype")))
    if attr.minimum is not None:
        facts.append(("Minimum length" if attr.is_list else "Minimum", _code_elements(str(attr.minimum))))
    return facts


def _allowed(attr: Attr) -> Markup:
    return _code_elements(*map(value_text, dtypes_of(attr) if attr.kind is AttrKind.TYPE else attr.allowed))


@cache
def _code_elements(*texts: str) -> Markup:
    return Markup(" ".join(f"<code>{escape(text)}</code>" for text in texts))


@cache
def _attr_link(name: str) -> Markup:
    return Markup('<a href="#attr-{0}"><code>{0}</code></a>').format(name)
