"""XML doc comments, which all four languages write alike."""

import html
import re
from functools import cache

from opdoc.languages.dotnet.methods import OP_NAME, EagerMethod, Method, Parameter
from opdoc.model import Arg, Attr, Op
from opdoc.text.doc_comments import CommentStyle
from opdoc.text.facts import documentation, tooltip

# What XML forbids, what some compiler takes for the end of a line, and what reorders the text around it.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_OWN_PARAMETERS = {OP_NAME: "The node's name. One that is taken gets a suffix."}


def _escape(text: str) -> str:
    # In C++ a backslash at the end of a line would join the next line to the comment.
    escaped = _UNWRITABLE.sub(" ", html.escape(text, quote=False))
    return re.sub(r"\\(?=[ \t]*$)", "&#92;", escaped, flags=re.M) if "\\" in escaped else escaped


_STYLE = CommentStyle(
    tags={
        "paragraph": ("<para>", "</para>"),
        "heading": ("<para><b>", "</b></para>"),
        "bullet_list": ('<list type="bullet">\n', "</list>"),
        "ordered_list": ('<list type="number">\n', "</list>"),
        "list_item": ("<item><description>", "</description></item>"),
        # IDEs do not draw tables, so each row is a line.
        "tr": ("<para>|", "</para>"),
        "th": (" <b>", "</b> |"),
        "td": (" ", " |"),
        "em": ("<i>", "</i>"),
        "strong": ("<b>", "</b>"),
        "code": ("<c>", "</c>"),
        "code_block": ("<code>\n", "\n</code>"),
        "link": ('<see href="{href}">', "</see>"),  # The parser has percent-encoded any quote.
    },
    escape=_escape,
)
_render = cache(_STYLE.render)
_documented: dict[tuple[int, int], tuple[Op, Arg | Attr, str]] = {}


def summary(method: Method) -> str:
    op, verb = method.op, "Runs" if isinstance(method, EagerMethod) else "Adds"
    text = _render(tooltip(op)) or f"{verb} an operation of type <c>{_escape(op.name)}</c>."
    return f"<summary>{text}</summary>"


def doc_comment(method: Method) -> str:
    """The comment's lines, without their markers."""
    op = method.op
    elements = [summary(method)]
    if remarks := _render(op.description):
        elements.append(f"<remarks>\n{remarks}\n</remarks>")
    elements += [f'<param name="{each.bare_name}">{_describe(op, each)}</param>' for each in method.parameters]
    if not isinstance(method, EagerMethod):
        elements.append(f"<returns>{_operation(op)}</returns>")
    elif len(op.outputs) > 1:
        elements.append(f"<returns>A tuple of:\n{_output_list(op)}</returns>")
    elif op.outputs:
        elements.append(f"<returns>{_documentation(op, op.outputs[0])}</returns>")
    return "\n".join(elements)


def _describe(op: Op, parameter: Parameter) -> str:
    if parameter.member is None:
        return _OWN_PARAMETERS.get(parameter.bare_name, "The graph to add to.")
    return _documentation(op, parameter.member)


def _documentation(op: Op, member: Arg | Attr) -> str:
    """Eight methods have the same text. An op is slow to hash, so its members are known by identity."""
    key = id(op), id(member)
    if key not in _documented:
        _documented[key] = op, member, _render(documentation(op, member))
    return _documented[key][2]


def _operation(op: Op) -> str:
    if not op.outputs:
        return "The operation, which has no outputs. Run it as a target."
    return f"The operation, with these outputs:\n{_output_list(op)}"


def _output_list(op: Op) -> str:
    items = (
        f"<item><description><c>{arg.name}</c>: {_documentation(op, arg)}</description></item>\n" for arg in op.outputs
    )
    return f'<list type="bullet">\n{"".join(items)}</list>'
