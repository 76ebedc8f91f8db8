"""The packages, classes and methods that the ops become."""

from functools import cached_property

from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.java import names
from opdoc.languages.java.classes import OpClass
from opdoc.model import Op
from opdoc.text.identifiers import identifier, library_class_name


class JavaApi:
    """Signatures, examples and the project all take their names from here. Templates know it as `java`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.registry = registry = context.registry
        self.libraries = registry.libraries
        self.package = context.package or names.DEFAULT_PACKAGE
        if not names.is_package(self.package):
            raise OpdocError(f"{self.package!r} is not a Java package. Give one such as com.acme.tensorflow.")
        # Custom ops share a graph with the standard bindings, so the runtime stays in their package.
        self.runtime_package = names.DEFAULT_PACKAGE if self.libraries else self.package
        # The class that has a method for every op.
        self.facade = library_class_name(registry.libraries_name) if self.libraries else "Ops"
        self._classes: dict[str, OpClass] = {}

    def render(self, template: str, **variables: object) -> str:
        return self.context.templates.render(f"java/{template}", java=self, **variables)

    def op_class(self, op: Op) -> OpClass:
        known = self._classes.get(op.name)
        if known is None or known.op is not op:
            package = self.package if self.registry.is_custom(op.name) else self.runtime_package
            name = self._class_names.get(op.name, identifier(op.name))
            known = self._classes[op.name] = OpClass(op, name, package, self.runtime_package)
        return known

    def facade_methods(self, op: Op) -> tuple[str, ...]:
        return self._facade_methods.get(op.name) or names.facade_methods({op.name: identifier(op.name)})[op.name]

    @cached_property
    def _class_names(self) -> dict[str, str]:
        return names.class_names(self.registry.whole, self.facade)

    @cached_property
    def _facade_methods(self) -> dict[str, tuple[str, ...]]:
        return names.facade_methods(self._class_names)
