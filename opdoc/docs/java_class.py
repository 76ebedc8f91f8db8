"""An op's Java class, from the same data as its text page."""

from dataclasses import dataclass

from markupsafe import Markup

from opdoc.docs.highlight import highlight
from opdoc.docs.prose import Prose
from opdoc.docs.site import Site
from opdoc.languages.java import Java
from opdoc.languages.java.classes import OpClass
from opdoc.languages.java.page import PageMethod, inherited_methods, page_methods
from opdoc.model import Op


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
    facade: str
    calls: list[str]  # The methods of the facade that make it.


class JavaClasses:
    def __init__(self, site: Site) -> None:
        self._api = next(target.api for target in site.languages if isinstance(target, Java))
        by_base = inherited_methods(self._api.runtime_package)
        inherited = {base: list(map(_as_html, methods)) for base, methods in by_base.items()}
        self._inherited = Markup(site.render("java-inherited.html", "", inherited=inherited))

    def of(self, op: Op) -> JavaClass:
        op_class = self._api.op_class(op)
        calls = [str(method) for each in self._api.op_classes(op) for method in self._api.methods(each)]
        methods = list(map(_as_html, page_methods(op_class)))
        return JavaClass(op_class, methods, self._inherited, self._api.facade, calls)


def _as_html(method: PageMethod) -> Method:
    result = (method.modifier + method.generics + method.result).replace("\N{NO-BREAK SPACE}", " ")
    call = f"{method.name}({method.parameters})"
    return Method(highlight(result, Java.lexer), highlight(call, Java.lexer), Prose().line(method.summary))
