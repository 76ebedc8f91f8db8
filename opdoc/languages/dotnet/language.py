"""What the four .NET languages have in common: methods, projects and examples."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from opdoc import __version__
from opdoc.errors import OpdocError
from opdoc.languages.base import CallingConvention, Context, Language, Member
from opdoc.languages.building import Launch
from opdoc.languages.dotnet.data_types import enum_members
from opdoc.languages.dotnet.eager_examples import EAGER_CLASS, EagerExampleBuilder
from opdoc.languages.dotnet.examples import ExampleBuilder
from opdoc.languages.dotnet.methods import (
    OP_NAME,
    RECEIVER,
    Method,
    Parameter,
    eager_method,
    resolve_members,
    runs_eagerly,
)
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.dotnet.syntax import CSharpSyntax, Syntax
from opdoc.languages.dotnet.testee import build_testee
from opdoc.languages.shells import EXPORT_LIBRARY, Shell
from opdoc.languages.training_sample import can_train
from opdoc.model import Op, shared_state
from opdoc.model.program import Program
from opdoc.text.facts import removal_notice
from opdoc.text.identifiers import identifier, library_class_name, op_identifiers

DEFAULT_NAMESPACE = "OpDoc.TensorFlow"

# The members of GraphBase and Object, which an op's method must not hide.
GRAPH_MEMBERS = frozenset(
    {"AddGradients", "Constant", "Dispose", "FindOperation", "GetEnumerator", "GetOutput", "ImportGraphDef", "Item"}
    | {"NewOperation", "ToFunction", "ToGraphDef", "WithControlDependencies", "WithDevice"}
    | {"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}
)


class Body(NamedTuple):
    """A program's statements."""

    name: str
    graph: str  # They define `graph` and, if it runs, `results`.
    eager: str  # They define `results`; empty if it cannot run eagerly.
    is_run: bool


class DotNetLanguage(Language):
    convention = CallingConvention(
        has_named_arguments=True, passes_optional_by_position=True, trailing_parameter=OP_NAME
    )
    syntax: ClassVar[Syntax]
    extension: ClassVar[str]  # Of a source file.
    project_extension: ClassVar[str]
    assembly_suffix: ClassVar[str] = ""
    readme_template: ClassVar[str] = "dotnet/README.md.jinja"
    doc_marker: ClassVar[str] = "///"
    reserved: ClassVar[frozenset[str]] = frozenset({"Single"})  # Names that generated code uses, and none may hide.
    has_training_sample: ClassVar[bool] = False
    declares_receiver: ClassVar[bool] = False  # Whether a custom op's method has the graph as its first parameter.

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.namespace = context.namespace or DEFAULT_NAMESPACE
        if not re.fullmatch(r"[A-Za-z]\w*(\.[A-Za-z]\w*)*", self.namespace, re.ASCII):
            raise OpdocError(f"{self.namespace!r} is not a .NET namespace. Give one such as Acme.TensorFlow.")
        # Custom ops share a graph with the standard bindings, so the runtime stays in their namespace.
        self.runtime_namespace = DEFAULT_NAMESPACE if self.libraries else self.namespace
        self._methods: dict[tuple[str, bool], Method] = {}

    @cached_property
    def class_name(self) -> str:
        """`Graph`, or for `zero_out.so` the class `ZeroOutOps` that extends it."""
        return library_class_name(self.context.registry.libraries_name) if self.libraries else "Graph"

    @property
    def eager_class(self) -> str:
        """Custom ops have both kinds of method in one class."""
        return self.class_name if self.libraries else EAGER_CLASS

    @property
    def sources(self) -> list[str]:
        """The file of the graph's methods, and that of the eager ones."""
        eager = f"{self.class_name}.Eager" if self.libraries else EAGER_CLASS
        return [f"{name}.{self.extension}" for name in (self.class_name, eager)]

    @property
    def assembly(self) -> str:
        return self.namespace + (f".{self.class_name}" if self.libraries else "") + self.assembly_suffix

    @property
    def project_file(self) -> str:
        return f"{self.assembly}.{self.project_extension}"

    @cached_property
    def runtime_namespace_in_csharp(self) -> str:
        return CSharpSyntax().qualified(self.runtime_namespace)

    def signature(self, op: Op) -> str:
        return self.declaration(self.method(op, is_emgu=self.context.dialect == "emgu"))

    def declaration(self, method: Method) -> str:
        template, is_custom = f"{self.name}/signature.jinja", bool(method.extension_class)
        return self.context.templates.render(template, method=method, is_custom=is_custom).rstrip("\n")

    def parameters(self, op: Op) -> Mapping[str, Member]:
        members = {member.name: Member(member.name, "not available") for member in op.signature.parameters}
        for parameter in self.method(op, is_emgu=self.context.dialect == "emgu").members:
            assert parameter.member
            members[parameter.member.name] = Member(parameter.name, parameter.type)
        return members

    def outputs(self, op: Op) -> Mapping[str, Member]:
        syntax = self.syntax
        return {
            arg.name: Member(syntax.output("op", arg.name, is_list=arg.is_list), syntax.type("Output", arg.is_list))
            for arg in op.outputs
        }

    def page_title(self, op: Op) -> str:
        return f"{self.class_name}.{identifier(op.name)} Method"

    def method(self, op: Op, *, is_emgu: bool = False) -> Method:
        known = self._methods.get((op.name, is_emgu))
        if known is None or known.op is not op:
            known = self._methods[op.name, is_emgu] = self._resolve_method(op, is_emgu)
        return known

    def reserved_parameters(self, method_name: str) -> set[str]:
        return {OP_NAME, *self.reserved}

    def example(self, program: Program) -> str:
        return self._program(program, is_eager=False)

    def eager_example(self, program: Program) -> str:
        return self._program(program, is_eager=True)

    def frame(self, template: str, programs: Mapping[str, Program]) -> str:
        """`template` around the statements of `programs`, which are given by class name: those of the examples."""
        bodies, uses_complex = [], False
        for name, program in programs.items():
            graph, has_complex = self._statements(program, is_eager=False)
            eager = self._statements(program, is_eager=True)[0] if program.can_run_eagerly else ""
            bodies.append(Body(name, graph, eager, program.is_run))
            uses_complex |= has_complex
        return self._render(template, programs=bodies, imports=self._example_imports(uses_complex))

    def _program(self, program: Program, *, is_eager: bool) -> str:
        body, uses_complex = self._statements(program, is_eager=is_eager)
        return self._render(
            f"{self.name}/program.jinja",
            body=body,
            printed="results" if program.is_run else "graph",
            imports=self._example_imports(uses_complex),
            is_eager=is_eager,
        ).rstrip("\n")

    def _statements(self, program: Program, *, is_eager: bool) -> tuple[str, bool]:
        """Their text, and whether they use `System.Numerics.Complex`."""
        example = (EagerExampleBuilder if is_eager else ExampleBuilder)(self.syntax, self.method, program).build()
        text = self.context.templates.render(f"{self.name}/example.jinja", example=example, is_eager=is_eager)
        return text.rstrip("\n"), example.uses_complex

    def _example_imports(self, uses_complex: bool) -> list[str]:
        return self.imports(["System", *["System.Numerics"] * uses_complex, *self.namespaces])

    def requirements(self) -> str:
        return (
            f"You need the .NET 10 SDK. To use the bindings in a project of your own, reference `{self.project_file}`."
        )

    def first_commands(self, folder: str, shell: Shell) -> list[str]:
        return [EXPORT_LIBRARY[shell], f"dotnet run --project {folder}/sample"]

    @property
    def namespaces(self) -> list[str]:
        """What a program imports to use the bindings."""
        return list(dict.fromkeys([self.runtime_namespace, self.namespace]))

    def imports(self, namespaces: list[str]) -> list[str]:
        return [self.syntax.qualified(namespace) for namespace in namespaces]

    def project(self) -> Iterator[tuple[str, str]]:
        methods = [self.method(op) for op in self.context.registry.values()]
        eager_methods = [eager_method(method, self.syntax) for method in methods if runs_eagerly(method.op)]
        variables = {"methods": methods, "eager_methods": eager_methods, **self.source_helpers()}
        for file, template in zip(self.sources, ("ops", "eager"), strict=False):
            yield file, self._render(f"{self.name}/{template}.jinja", **variables)
        yield from self.project_files()
        yield "README.md", self._render(self.readme_template)
        yield "nuget.config", self._render("dotnet/nuget.config.jinja")
        yield f"runtime/{self.assembly}.Runtime.csproj", self._render("dotnet/runtime.csproj.jinja")
        data_types = enum_members(self.runtime_namespace_in_csharp)
        yield "runtime/DataType.cs", self._render("dotnet/DataType.jinja", members=data_types)
        yield "runtime/Operators.cs", self._render("dotnet/Operators.jinja")
        facts = self._render(
            "dotnet/OpFacts.jinja",
            given_name_prefix=shared_state.GIVEN_NAME_PREFIX,
            shared_when_unnamed=shared_state.SHARED_WHEN_UNNAMED,
            only_reads=shared_state.ONLY_READS,
        )
        yield "runtime/OpFacts.cs", facts
        yield "runtime/BuiltInRules.cs", self._gradient_rules()
        for name, text in self.context.templates.copy("dotnet/runtime"):
            yield f"runtime/{name}", text.replace(DEFAULT_NAMESPACE, self.runtime_namespace_in_csharp)

    def _gradient_rules(self) -> str:
        from opdoc.languages.gradient_source import RuleSyntax, gradient_source, pascal_case  # Slow to import.

        syntax = RuleSyntax(pascal_case, "=>", ".Value", "double.NegativeInfinity")
        return self._render("dotnet/BuiltInRules.jinja", source=gradient_source(syntax))

    def check_toolchain(self) -> None:
        find_sdk()

    def build_testee(self, programs: Sequence[Program]) -> Launch:
        return build_testee(self, programs)

    def project_files(self) -> Iterator[tuple[str, str]]:
        yield self.project_file, self._render("dotnet/project.jinja")
        yield f"sample/Sample.{self.project_extension}", self._render("dotnet/sample.jinja")
        yield f"sample/Program.{self.extension}", self._render(f"{self.name}/sample.jinja")
        if self._project_variables["can_train"]:
            yield f"train/Train.{self.project_extension}", self._render("dotnet/sample.jinja")
            yield f"train/Program.{self.extension}", self._render(f"{self.name}/train.jinja")

    def source_helpers(self) -> dict[str, object]:
        """What the template of the methods calls for each of them."""
        from opdoc.languages.dotnet.xml_docs import doc_comment  # Slow to import, and `show` has no need of it.

        return {
            "declaration": self._indented_declaration,
            "docs": lambda method, indent: self.comment(doc_comment(method), indent),
            "needed": self._library_array,
            "obsolete": lambda method: self.syntax.string(removal_notice(method.op)),
        }

    def comment(self, xml: str, indent: int) -> str:
        margin = f"{' ' * indent}{self.doc_marker} "
        return (margin + xml.replace("\n", f"\n{margin}")).replace(" \n", "\n")

    def _indented_declaration(self, method: Method) -> str:
        """The signature as it stands inside a class: one level in, and with spaces for tabs."""
        return self.declaration(method).replace("\n", "\n    ").replace("\t", "    ")

    def _library_array(self, method: Method) -> str:
        """An array expression of the file names of the libraries that the op needs."""
        needed = self.context.registry.libraries_for(method.op.name)
        array = self.syntax.array("string", [self.syntax.string(path.name) for path in needed])
        return array if isinstance(array, str) else array.line

    def _render(self, template: str, **variables: object) -> str:
        return self.context.templates.render(template, **self._project_variables | variables)

    @cached_property
    def _project_variables(self) -> dict[str, object]:
        registry = self.context.registry
        eager_classes = f"{self.runtime_namespace}.{EAGER_CLASS}", f"{self.namespace}.{self.eager_class}"
        return {
            "language": self,
            "namespace": self.syntax.qualified(self.namespace),
            "runtime_namespace": self.syntax.qualified(self.runtime_namespace),
            "imports": self.imports(["System", *self.namespaces]),
            "eager_classes": self.imports(list(dict.fromkeys(eager_classes))),
            "imports_runtime": self.runtime_namespace != self.namespace,
            "libraries": self.libraries,
            "op_count": len(registry),
            "has_matmul": "MatMul" in registry and "Placeholder" in registry,
            "can_train": self.has_training_sample and can_train(registry),
            "credit": registry.prose_credit,
            "version": self.project_version,
            "opdoc_version": __version__,
        }

    @cached_property
    def _method_names(self) -> dict[str, str]:
        reserved = {*GRAPH_MEMBERS, *self.reserved, self.class_name, EAGER_CLASS, RECEIVER, OP_NAME}
        return op_identifiers(self.context.registry.whole, reserved, ignore_case=self.syntax.ignores_case)

    def _resolve_method(self, op: Op, is_emgu: bool) -> Method:
        syntax, is_custom = self.syntax, self.context.registry.is_custom(op.name)
        name = self._method_names.get(op.name, identifier(op.name))
        reserved = self.reserved_parameters(name) | ({RECEIVER} if is_custom else set())
        members = resolve_members(op, syntax, reserved, is_emgu=is_emgu)
        parameters = (*members, Parameter(None, OP_NAME, OP_NAME, syntax.type("string"), syntax.string(op.name)))
        if self.declares_receiver and is_custom:
            parameters = (Parameter(None, RECEIVER, RECEIVER, syntax.type("GraphBase")), *parameters)
        return Method(op, syntax.identifier(name), members, parameters, self.class_name if is_custom else "")
