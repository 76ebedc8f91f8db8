"""The packages, classes and methods that the ops become."""

from functools import cache, cached_property

from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.java import names, placement
from opdoc.languages.java.classes import OpClass
from opdoc.languages.java.original import Place, original_places
from opdoc.languages.java.placement import Method
from opdoc.model import Op
from opdoc.registry.families import families_of
from opdoc.text.identifiers import library_class_name


@cache
def _standard_methods(place: Place) -> list[Method]:
    """For an op that is not in the registry. It takes all the original's names to tell which are free."""
    return placement.methods_of(placement.place_standard_ops({place.op, *original_places()}), {})[place]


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
        if self.package == self.runtime_package and self.facade in map(placement.group_class, placement.GROUPS):
            self.facade = f"Custom{self.facade}"
        self._classes: dict[Place, OpClass] = {}

    def render(self, template: str, **variables: object) -> str:
        return self.context.templates.render(f"java/{template}", java=self, **variables)

    def op_class(self, op: Op) -> OpClass:
        return self.op_classes(op)[0]

    def op_classes(self, op: Op) -> list[OpClass]:
        """Its class, and any other that the original API had for it."""
        package = self.package if self.registry.is_custom(op.name) else self.runtime_package
        # An example of a custom op calls standard ones too.
        places = self._places.get(op.name) or placement.place_standard_ops([op.name])[op.name]
        for place in places:
            if place not in self._classes or self._classes[place].op is not op:
                self._classes[place] = OpClass(op, place, package, self.runtime_package)
        return [self._classes[place] for place in places]

    def methods(self, op_class: OpClass) -> list[Method]:
        """Those of the facade and its groups that make the class, the one to teach first."""
        place = op_class.place
        return self._methods.get(place) or _standard_methods(place)

    @cached_property
    def _places(self) -> placement.Places:
        ops = self.registry.whole
        return placement.place_custom_ops(ops, self.facade) if self.libraries else placement.place_standard_ops(ops)

    @cached_property
    def _methods(self) -> dict[Place, list[Method]]:
        families = {} if self.libraries else families_of(self.registry.whole)
        return placement.methods_of(self._places, {op: family.slug for op, family in families.items()})
