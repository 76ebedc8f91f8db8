"""The files of the Maven-layout project."""

from collections.abc import Iterator
from dataclasses import dataclass

from opdoc import __version__
from opdoc.languages.java import names
from opdoc.languages.java.api import JavaApi
from opdoc.languages.java.facades import facades
from opdoc.languages.java.javadoc import Javadoc
from opdoc.languages.java.jdk import MINIMUM_VERSION
from opdoc.languages.java.literals import quoted
from opdoc.languages.java.types import ELEMENT_TYPES, MAX_LITERAL_RANK
from opdoc.languages.training_sample import can_train
from opdoc.model import shared_state
from opdoc.shipped import LICENSE
from opdoc.text.identifiers import library_package_name

SOURCES = "src/main/java"
_METADATA = "src/main/resources/META-INF"
_FACADE_USES = {"ByteBuffer", "Charset", "DoubleBuffer", "FloatBuffer", "IntBuffer", "LongBuffer", "Tensor"}
_FACADE_USES |= {"Constant", "EagerSession", "ExecutionEnvironment", "Gradients", "Operand", "Operation", "Zeros"}
_PARAMETER_DOCS = {
    "<T>": "the type of its elements",
    "charset": "the encoding",
    "data": "what to copy",
    "shape": "the size of each dimension",
    "type": "the class of its elements",
}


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
    def tags(self) -> list[str]:
        """Its Javadoc's `@param` lines."""
        variables = ["<T>"] * bool(self.generics) + self.arguments.split(", ")
        return [f"@param {name} {_PARAMETER_DOCS[name]}" for name in variables]

    @property
    def arguments(self) -> str:
        return ", ".join(parameter.split()[-1] for parameter in self.parameters)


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
        classes = [op_class for op in self.registry.values() for op_class in java.op_classes(op)]
        documented = [Javadoc(op_class, self._link) for op_class in classes]
        for op_class, docs in zip(classes, documented, strict=True):
            library = self._library_arguments(op_class.op.name)
            used = op_class.classes_in_source | {"TensorFlow"} if library else op_class.classes_in_source
            imports = sorted(names.imports(used, java.runtime_package))
            yield self._source(
                op_class.full_name, "class.jinja", c=op_class, docs=docs, imports=imports, library=library
            )
        literals = list(_literal_overloads())
        constants = [*literals, *_other_overloads()]
        facade, *groups = facades(java, documented)
        members = {"facade": facade, "groups": groups, "constants": constants, "imports": facade.imports(_FACADE_USES)}
        yield self._source(f"{java.package}.op.{facade.name}", "facade.jinja", **members)
        for group in groups:
            yield self._source(f"{java.package}.op.{group.name}", "group.jinja", facade=group)
        yield from self._runtime(literals, constants)
        about = {
            "artifact": "tensorflow-" + (java.facade.removesuffix("Ops").lower() + "-ops").lstrip("-"),
            "module": f"{java.package}.{library_package_name(self.registry.libraries_name)}"
            if java.libraries
            else java.package,
            "op_count": len(self.registry),
            "has_matmul": not java.libraries and "MatMul" in self.registry and "Placeholder" in self.registry,
            "can_train": can_train(self.registry),
            "first_op": classes[0].op.name,
            "library": self._library_arguments(classes[0].op.name),
        }
        samples = ["sample/Sample.java", *["sample/Train.java"] * can_train(self.registry)]
        for path in ("pom.xml", "README.md", *samples, f"{_METADATA}/MANIFEST.MF"):
            yield path, java.render(f"{path.rpartition('/')[2]}.jinja", **self.variables, **about)
        yield f"{_METADATA}/LICENSE", LICENSE.read_text("utf-8")

    def _runtime(self, literals: list[Overload], constants: list[Overload]) -> Iterator[tuple[str, str]]:
        package = self.java.runtime_package
        for name, text in self.java.context.templates.copy("java/runtime"):
            yield f"{SOURCES}/{package.replace('.', '/')}/{name}", text.replace(names.DEFAULT_PACKAGE, package)
        elements = list(ELEMENT_TYPES.values())
        markers = sorted((element for element in elements if element.is_marker), key=lambda each: each.class_name)
        yield self._source(f"{package}.DataType", "DataType.jinja", elements=elements, markers=markers)
        facts = {name: value for name, value in vars(shared_state).items() if name.isupper()}
        yield self._source(f"{package}.StateFacts", "StateFacts.jinja", facts=facts)
        yield self._gradient_rules()
        yield self._source(f"{package}.Tensors", "Tensors.jinja", overloads=literals)
        yield self._source(f"{package}.op.core.Constant", "Constant.jinja", overloads=constants)
        for marker in markers:
            yield self._source(f"{package}.types.{marker.class_name}", "marker.jinja", element=marker)

    def _gradient_rules(self) -> tuple[str, str]:
        from opdoc.languages.gradient_source import RuleSyntax, camel_case, gradient_source  # Slow to import.

        source = gradient_source(RuleSyntax(camel_case, "->", ".get()", "Double.NEGATIVE_INFINITY"))
        return self._source(f"{self.java.runtime_package}.BuiltInRules", "BuiltInRules.jinja", source=source)

    def _source(self, class_name: str, template: str, **variables: object) -> tuple[str, str]:
        return f"{SOURCES}/{class_name.replace('.', '/')}.java", self.java.render(
            template, **self.variables, **variables
        )

    def _library_arguments(self, op: str) -> str:
        """The file names of the libraries that the op needs, as Java arguments; empty for a standard op."""
        return ", ".join(quoted(path.name) for path in self.registry.libraries_for(op))

    def _link(self, op: str) -> str:
        return self.java.op_class(self.registry[op]).full_name if op in self.registry else ""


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
