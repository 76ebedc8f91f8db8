"""Javadoc comments, from an op's Markdown."""

import html
import re
from collections.abc import Callable, Iterable
from functools import cache

from opdoc.languages.java.classes import Accessor, Factory, OpClass, Parameter
from opdoc.languages.java.page import factory_summary
from opdoc.model import Attr
from opdoc.text.doc_comments import CommentStyle
from opdoc.text.facts import attr_facts, code, documentation, removal_notice, tooltip, value_text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# What would end the comment, start a Unicode escape (javac reads those even here) or start a Javadoc tag.
_COMMENT_SYNTAX = re.compile(r"/(?<=\*/)|\\(?=u)|@")


def _escape(text: str) -> str:
    return _CONTROL.sub(" ", html.escape(text, quote=False))


_PLAIN_TAGS = {"bullet_list": "ul", "ordered_list": "ol", "list_item": "li", "blockquote": "blockquote"}
_PLAIN_TAGS |= {tag: tag for tag in ("tr", "th", "td", "em", "strong", "code")}
_STYLE = CommentStyle(
    tags={element: (f"<{tag}>", f"</{tag}>") for element, tag in _PLAIN_TAGS.items()}
    | {
        "paragraph": ("<p>", ""),
        "heading": ("<p><b>", "</b>"),  # The level that a real heading needs depends on where the comment stands.
        "table": ("<table><caption>Table</caption>", "</table>"),  # Javadoc refuses one with no caption.
        "code_block": ("<pre>\n", "\n</pre>"),
        "link": ('<a href="{href}">', "</a>"),
    },
    escape=_escape,
)


def _escape_comment_syntax(text: str) -> str:
    return _COMMENT_SYNTAX.sub(lambda match: f"&#{ord(match[0])};", text)


@cache
def _render(markdown: str) -> str:
    return _escape_comment_syntax(_STYLE.render(markdown)).replace("<pre>\n\n</pre>", "").rstrip()


def comment(parts: Iterable[str], indent: int) -> str:
    margin = " " * indent
    text = "\n\n".join(filter(None, parts))
    if "\n" not in text and len(text) < 100:
        return f"{margin}/** {text} */"
    return f"{margin}/**\n{text}".replace("\n", f"\n{margin} * ").replace(" * \n", " *\n") + f"\n{margin} */"


class Javadoc:
    """The comments of one op. `link` gives a reference to another op's class, or nothing if it is not generated."""

    def __init__(self, op_class: OpClass, link: Callable[[str], str]) -> None:
        self.op_class = op_class
        self.op = op = op_class.op
        self.summary = _render(tooltip(op)) or f"Adds an operation of type <code>{_escape(op.name)}</code>."
        self.description = _render(op.description)
        if not self.description.startswith(("<p>", "<pre>", "<ul>", "<ol>", "<table>", "<blockquote>")):
            self.description = self.description and f"<p>{self.description}"
        passed = op_class.factories[0].parameters
        self.parameter_docs = {each.name: _render(documentation(op, each.member)) for each in passed}
        self.deprecated = []
        if op.deprecation:
            replacement = link(op.deprecation.replacement or "")
            notice = _escape_comment_syntax(_escape(removal_notice(op)))
            self.deprecated = [f"@deprecated {notice}" + (replacement and f" See {{@link {replacement}}}.")]

    def of_class(self) -> str:
        tags = [*self._type_tags(self.op_class.type_variables), *self.deprecated]
        return comment([self.summary, self.description, "\n".join(tags)], 0)

    def of_factory(self, factory: Factory) -> str:
        summary = _escape(factory_summary(self.op_class))
        return self._method([summary], factory, ["@param scope current scope"], [])

    def of_facade_method(self, factory: Factory, reference: str, *, is_brief: bool) -> str:
        prose = [self.summary] if is_brief else [self.summary, self.description]
        return self._method(prose, factory, [], [f"@see {reference}", *self.deprecated])

    def of_option(self, option: Parameter, indent: int) -> str:
        assert isinstance(option.member, Attr)
        summary = f"Sets the <code>{option.member.name}</code> attr. {_render(attr_facts(option.member))}".rstrip()
        value = _render(option.member.description) or "its value"
        return comment([summary, f"@param {option.name} {value}\n@return the options"], indent)

    def of_output(self, output: Accessor) -> str:
        returned = f"@return the output <code>{output.arg.name}</code>"
        return comment([_render(documentation(self.op, output.arg)), returned], 2)

    def _method(self, prose: list[str], factory: Factory, first: list[str], last: list[str]) -> str:
        defaults = [f"`{attr.name}` is {code(value_text(attr.default or ()))}" for attr in factory.defaulted]
        tags = [*self._type_tags(factory.variables), *first]
        tags += [f"@param {each.name} {self.parameter_docs[each.name]}" for each in factory.parameters]
        tags += ["@param options carries optional attributes values"] * bool(self.op_class.options)
        tags += [f"@return a new instance of {self.op_class.name}", *last]
        note = f"<p>In this overload, {_render(' and '.join(defaults))}." if defaults else ""
        return comment([*prose, note, "\n".join(tags)], 2)

    def _type_tags(self, attrs: Iterable[str]) -> list[str]:
        return [f"@param <{self.op_class.letters[attr]}> the type attr <code>{attr}</code>" for attr in attrs]
