"""The files of the Maven-layout project."""

from collections.abc import Iterator
from dataclasses import dataclass

from opdoc import __version__
from opdoc.languages.java import names
from opdoc.languages.java.api import JavaApi
from opdoc.languages.java.classes import OpClass, method_declaration
from opdoc.languages.java.javadoc import Javadoc
from opdoc.languages.java.jdk import MINIMUM_VERSION
from opdoc.languages.java.literals import quoted
from opdoc.languages.java.types import ELEMENT_TYPES, MAX_LITERAL_RANK

SOURCES = "src/main/java"
_FACADE_USES = {"ByteBuffer", "Charset", "DoubleBuffer", "FloatBuffer", "IntBuffer", "LongBuffer", "Tensor"}
_FACADE_USES |= {"Constant", "ExecutionEnvironment", "Gradients", "Operand", "Operation", "Scope", "Zeros"}


@dataclass(frozen=True)
class Overload:
    """A way to make a constant, which `Constant.create` and the facade's `constant` both have."""

    what: str  # For its Javadoc: "a rank-2 float32 tensor".
    element: str
    parameters: tuple[str, ...]
    tensor: str  # An expression for the tensor that holds the value.

    @property
    def generics(self) -> str:
        return "<T> " if self.element == "T" else ""

    @property
    def arguments(self) -> str:
        return ", ".join(parameter.split()[-1] for parameter in self.parameters)


@dataclass(frozen=True)
class FacadeMethod:
    docs: str
    declaration: str
    call: str
    is_deprecated: bool


class Project:
    def __init__(self, java: JavaApi, version: str) -> None:
        self.java = java
        self.registry = registry = java.registry
        self.variables = {
            "runtime": java.runtime_package,
            "credit": registry.prose_credit,
            "opdoc_version": __version__,
            "version": version,
            "jdk": MINIMUM_VERSION,
        }

    def files(self) -> Iterator[tuple[str, str]]:
        java = self.java
        classes = [java.op_class(op) for op in self.registry.values()]
        methods: list[FacadeMethod] = []
        for op_class in classes:
            docs = Javadoc(op_class, self._link)
            library = self._library_arguments(op_class.op.name)
            used = op_class.classes_in_source | {"TensorFlow"} if library else op_class.classes_in_source
            imports = sorted(names.imports(used, java.runtime_package))
            yield self._source(
                op_class.full_name, "class.jinja", c=op_class, docs=docs, imports=imports, library=library
            )
            methods += self._facade_methods(op_class, docs)
        literals = list(_literal_overloads())
        constants = [*literals, *_other_overloads()]
        imports = self._facade_imports(classes)
        yield self._source(
            f"{java.package}.op.{java.facade}", "facade.jinja", methods=methods, constants=constants, imports=imports
        )
        yield from self._runtime(literals, constants)
        about = {
            "artifact": "tensorflow-" + (java.facade.removesuffix("Ops").lower() + "-ops").lstrip("-"),
            "op_count": len(classes),
            "has_matmul": not java.libraries and "MatMul" in self.registry and "Placeholder" in self.registry,
            "first_op": classes[0].op.name,
            "library": self._library_arguments(classes[0].op.name),
        }
        for path in ("pom.xml", "README.md", "sample/Sample.java"):
            yield path, java.render(f"{path.rpartition('/')[2]}.jinja", **self.variables, **about)

    def _runtime(self, literals: list[Overload], constants: list[Overload]) -> Iterator[tuple[str, str]]:
        package = self.java.runtime_package
        for name, text in self.java.context.templates.copy("java/runtime"):
            yield f"{SOURCES}/{package.replace('.', '/')}/{name}", text.replace(names.DEFAULT_PACKAGE, package)
        elements = list(ELEMENT_TYPES.values())
        markers = sorted((element for element in elements if element.is_marker), key=lambda each: each.class_name)
        yield self._source(f"{package}.DataType", "DataType.jinja", elements=elements, markers=markers)
        yield self._source(f"{package}.Tensors", "Tensors.jinja", overloads=literals)
        yield self._source(f"{package}.op.core.Constant", "Constant.jinja", overloads=constants)
        for marker in markers:
            yield self._source(f"{package}.types.{marker.class_name}", "marker.jinja", element=marker)

    def _source(self, class_name: str, template: str, **variables: object) -> tuple[str, str]:
        return f"{SOURCES}/{class_name.replace('.', '/')}.java", self.java.render(
            template, **self.variables, **variables
        )

    def _library_arguments(self, op: str) -> str:
        """The file names of the libraries that the op needs, as Java arguments; empty for a standard op."""
        return ", ".join(quoted(path.name) for path in self.registry.libraries_for(op))

    def _link(self, op: str) -> str:
        return self.java.op_class(self.registry[op]).full_name if op in self.registry else ""

    def _facade_methods(self, op_class: OpClass, docs: Javadoc) -> Iterator[FacadeMethod]:
        reference = op_class.full_name if op_class.name == names.SHAPE else op_class.name
        for name in self.java.facade_methods(op_class.op):
            for factory in op_class.factories:
                opening = f"public {factory.generics}{reference}{factory.type_arguments} {name}"
                declaration = method_declaration(
                    opening, op_class.parameter_declarations(factory, f"{reference}.Options")
                )
                arguments = [
                    "scope",
                    *(each.name for each in factory.parameters),
                    *["options"] * bool(op_class.options),
                ]
                call = f"{reference}.create({', '.join(arguments)})"
                yield FacadeMethod(
                    docs.of_facade_method(factory, reference), declaration, call, bool(op_class.op.deprecation)
                )

    def _facade_imports(self, classes: list[OpClass]) -> list[str]:
        mentioned = _FACADE_USES.union(*(each.classes_in_signatures for each in classes)) - {"Output"}
        ops = {op_class.full_name for op_class in classes if op_class.name != names.SHAPE}
        return sorted(names.imports(mentioned, self.java.runtime_package) | ops)


def _literal_overloads() -> Iterator[Overload]:
    """One for each Java type and rank, which `Tensors.create` has too."""
    kinds = [(element.primitive, element) for element in ELEMENT_TYPES.values() if element.primitive]
    kinds += [("byte[]", element) for primitive, element in kinds if primitive == "String"]
    for primitive, element in kinds:
        for rank in range(MAX_LITERAL_RANK + 1):
            what = f"a rank-{rank} {element.dtype.name} tensor" if rank else f"a scalar {element.dtype.name}"
            tensor = f"Tensor.create(data, {element.class_name}.class)"
            yield Overload(what, element.class_name, (f"{primitive}{'[]' * rank} data",), tensor)


def _other_overloads() -> Iterator[Overload]:
    for buffer, element in {"Int": "Integer", "Long": "Long", "Float": "Float", "Double": "Double"}.items():
        yield Overload(
            "the rest of a buffer", element, ("long[] shape", f"{buffer}Buffer data"), "Tensor.create(shape, data)"
        )
    yield Overload(
        "the rest of a buffer, in native byte order",
        "T",
        ("Class<T> type", "long[] shape", "ByteBuffer data"),
        "Tensor.create(type, shape, data)",
    )
    yield Overload("a scalar or an array", "T", ("Object data", "Class<T> type"), "Tensor.create(data, type)")
    yield Overload(
        "an encoded string",
        "String",
        ("String data", "Charset charset"),
        "Tensor.create(data.getBytes(charset), String.class)",
    )
