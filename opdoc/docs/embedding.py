"""An op as docutils nodes, which take on the theme of the project that embeds them and suit any builder."""

from collections.abc import Iterator, Sequence

from docutils import nodes
from markdown_it.tree import SyntaxTreeNode
from sphinx import addnodes

from opdoc.docs.mathml import mathml
from opdoc.docs.prose import OP_NAME
from opdoc.languages.base import Context, Language
from opdoc.model import Arg, Attr, Op
from opdoc.text import markup, tex
from opdoc.text.facts import documentation, removal_notice, tooltip

_ELEMENTS: dict[str, type[nodes.Element]] = {
    "paragraph": nodes.paragraph,
    "heading": nodes.rubric,
    "blockquote": nodes.block_quote,
    "bullet_list": nodes.bullet_list,
    "ordered_list": nodes.enumerated_list,
    "list_item": nodes.list_item,
    "em": nodes.emphasis,
    "strong": nodes.strong,
    "thead": nodes.thead,
    "tbody": nodes.tbody,
    "tr": nodes.row,
}


def embedded_op(op: Op, context: Context, languages: Sequence[Language]) -> Iterator[nodes.Node]:
    prose = _Converter(op, context)
    yield from prose.blocks(tooltip(op))
    if op.deprecation:
        yield nodes.warning("", nodes.paragraph("", "", *prose.words(removal_notice(op))))
    yield from prose.blocks(op.description)
    for target in languages:
        yield nodes.rubric("", target.title)
        yield _code(target.signature(op), target.lexer)
    signature = op.signature
    tables: dict[str, Sequence[Arg | Attr]] = {
        "Inputs": op.inputs,
        "Attributes": (*signature.required, *signature.optional),
        "Inferred from the inputs": signature.inferred,
        "Outputs": op.outputs,
    }
    for title, members in tables.items():
        if members:
            yield nodes.rubric("", title)
            yield nodes.definition_list("", *map(prose.definition, members))
    if (op.summary or op.description) and (credit := context.registry.prose_credit):
        yield nodes.paragraph("", "", nodes.emphasis("", credit))


class _Converter:
    def __init__(self, op: Op, context: Context) -> None:
        self._op = op
        self._registry = context.registry

    def blocks(self, markdown: str) -> list[nodes.Node]:
        return list(self._convert(SyntaxTreeNode(markup.parse(markdown))))

    def definition(self, member: Arg | Attr) -> nodes.definition_list_item:
        term = nodes.term("", "", nodes.literal("", member.name))
        if isinstance(member, Attr):
            term += nodes.Text(f" ({member.type})")
        return nodes.definition_list_item("", term, nodes.definition("", *self.blocks(documentation(self._op, member))))

    def words(self, text: str) -> Iterator[nodes.Node]:
        for position, part in enumerate(OP_NAME.split(text)):
            yield self._linked(part, nodes.inline("", part)) if position % 2 else nodes.Text(part)

    def _linked(self, name: str, shown: nodes.Element) -> nodes.Element:
        if name == self._op.name or name not in self._registry:
            return shown
        return addnodes.pending_xref("", shown, refdomain="tf", reftype="op", reftarget=name, refexplicit=True)

    def _convert(self, node: SyntaxTreeNode) -> Iterator[nodes.Node]:
        children = [converted for child in node.children for converted in self._convert(child)]
        match node.type:
            case "text":
                yield from self.words(node.content)
            case "softbreak" | "hardbreak":
                yield nodes.Text("\n")
            case "code_inline":
                yield self._linked(node.content, nodes.literal("", node.content))
            case "fence" | "code_block":
                yield _code(node.content.rstrip(), "python" if node.info in ("python", "py", "pycon") else "none")
            case "math_inline" | "math_display":
                # A math node would make Sphinx load MathJax from the network.
                yield nodes.raw("", mathml(node.content, is_display=node.type == "math_display"), format="html")
                yield addnodes.only("", nodes.literal("", tex.readable(node.content)), expr="not format_html")
            case "link":
                yield nodes.reference("", "", *children, refuri=node.attrs["href"])
            case "th" | "td":
                yield nodes.entry("", nodes.paragraph("", "", *children))
            case "table":
                columns = [nodes.colspec(colwidth=1) for _ in node.children[0].children[0].children]
                body = children if len(children) > 1 else [nodes.tbody("", *children[0].children)]
                yield nodes.table("", nodes.tgroup("", *columns, *body, cols=len(columns)), classes=["colwidths-auto"])
            case kind if kind in _ELEMENTS:
                yield (element := _ELEMENTS[kind]())
                element.extend(children)
            case _:
                yield from children


def _code(source: str, lexer: str) -> nodes.literal_block:
    # Forced, because a declaration or a fragment is not always a program that Pygments accepts.
    return nodes.literal_block(source, source, language=lexer, force=True)
