"""An op's Java class, from the same data as its text page."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from opdoc.docs.highlight import highlight
from opdoc.docs.prose import Prose
from opdoc.docs.site import Site
from opdoc.languages.java import Java
from opdoc.languages.java.classes import OpClass
from opdoc.languages.java.page import page_methods
from opdoc.model import Op

_INHERITED = re.compile(r"^From class (\S+)\n\n((?:.+\t.+\n)+)", re.MULTILINE)
_METHOD = re.compile(r"(.+)\t(.+?\)) ?(.*)")


@dataclass(frozen=True)
class Method:
    result: Markup  # With the modifiers and type variables.
    call: Markup
    summary: Markup


@dataclass(frozen=True)
class JavaClass:
    op_class: OpClass
    methods: list[Method]
    inherited: Markup


class JavaClasses:
    def __init__(self, site: Site) -> None:
        self._java = java = next(target for target in site.languages if isinstance(target, Java))
        # Every op's class inherits the same methods, which only the template of the text page lists.
        inherited = {
            base: [_method(*parts) for parts in _METHOD.findall(lines)]
            for base, lines in _INHERITED.findall(java.page_body(Op("Any")))
        }
        self._inherited = Markup(site.render("java-inherited.html", "", inherited=inherited))

    def of(self, op: Op) -> JavaClass:
        op_class = self._java.op_class(op)
        methods = [
            _method(one.static + one.generics + one.result, f"{one.name}({one.parameters})", one.summary)
            for one in page_methods(op_class)
        ]
        return JavaClass(op_class, methods, self._inherited)


def _method(result: str, call: str, summary: str) -> Method:
    result = result.replace("\N{NO-BREAK SPACE}", " ")
    return Method(highlight(result, Java.lexer), highlight(call, Java.lexer), Prose().line(summary))
