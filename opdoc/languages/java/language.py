"""Java's signatures, pages, examples and project."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from opdoc.errors import OpdocError
from opdoc.languages.base import Context, Language, Member
from opdoc.languages.java import names
from opdoc.languages.java.classes import OpClass
from opdoc.languages.java.page import page_methods
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.text.identifiers import identifier, library_class_name

_WIDTH = 96


class Java(Language):
    name = "java"
    title = "Java"
    lexer = "java"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.package = context.package or names.DEFAULT_PACKAGE
        if not names.is_package(self.package):
            raise OpdocError(f"{self.package!r} is not a Java package. Give one such as com.acme.tensorflow.")
        # Custom ops share a graph with the standard bindings, so they leave the runtime where those have it.
        self.runtime_package = names.DEFAULT_PACKAGE if self.libraries else self.package
        self.facade = library_class_name(context.registry.libraries_name) if self.libraries else "Ops"
        self._classes: dict[str, OpClass] = {}

    def signature(self, op: Op) -> str:
        return self.render("signature.jinja", c=self.op_class(op)).rstrip("\n")

    def parameters(self, op: Op) -> Mapping[str, Member]:
        return {each.member.name: Member(each.name, each.type) for each in self.op_class(op).parameters}

    def outputs(self, op: Op) -> Mapping[str, Member]:
        return {each.arg.name: Member(f"{each.name}()", each.type) for each in self.op_class(op).outputs}

    def page_title(self, op: Op) -> str:
        return self.op_class(op).name

    def page_body(self, op: Op) -> str:
        op_class = self.op_class(op)
        prose = [text.strip() for text in (op.summary, op.description) if text]
        return self.render("page.jinja", c=op_class, prose=prose, methods=page_methods(op_class)).rstrip("\n")

    def example(self, program: Program) -> str:
        return self.frame("program.jinja", program).rstrip("\n")

    def frame(self, template: str, program: Program, **variables: object) -> str:
        """The statements of `program` inside `template`: a whole program for a page, or a class for a testee."""
        from opdoc.languages.java.examples import ExampleBuilder

        return self.render(template, example=ExampleBuilder(self, program).build(), **variables)

    def project(self) -> Iterator[tuple[str, str]]:
        from opdoc.languages.java.project import Project

        return Project(self).files()

    def notice(self) -> str:
        from opdoc.languages.java.jdk import old_jdk_notice

        return old_jdk_notice()

    def render(self, template: str, **variables: object) -> str:
        return self.context.templates.render(f"java/{template}", java=self, **variables)

    def op_class(self, op: Op) -> OpClass:
        known = self._classes.get(op.name)
        if known is None or known.op is not op:
            package = self.package if self.is_custom(op) else self.runtime_package
            name = self.class_names.get(op.name, identifier(op.name))
            known = self._classes[op.name] = OpClass(op, name, package, self.runtime_package)
        return known

    def facade_methods(self, op: Op) -> tuple[str, ...]:
        return self._facade_methods.get(op.name) or names.facade_methods({op.name: identifier(op.name)})[op.name]

    @staticmethod
    def declare(opening: str, parameters: list[str]) -> str:
        """A method's declaration at one level of indentation, with a parameter a line if it is long."""
        line = f"{opening}({', '.join(parameters)})"
        return line if len(line) <= _WIDTH else f"{opening}(\n      " + ",\n      ".join(parameters) + ")"

    @cached_property
    def class_names(self) -> dict[str, str]:
        return names.class_names(self.context.registry.whole, self.facade)

    @cached_property
    def _facade_methods(self) -> dict[str, tuple[str, ...]]:
        return names.facade_methods(self.class_names)
