"""`Ops` and its groups: the classes that have a method for each op."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from opdoc.languages.java import names
from opdoc.languages.java.api import JavaApi
from opdoc.languages.java.classes import OpClass, method_declaration
from opdoc.languages.java.javadoc import Javadoc
from opdoc.languages.java.original import CORE
from opdoc.languages.java.placement import Method, group_class


@dataclass(frozen=True)
class FacadeMethod:
    docs: str
    declaration: str
    call: str
    is_deprecated: bool


class Facade:
    """`group` is empty for `Ops` itself."""

    def __init__(self, java: JavaApi, group: str, members: list[tuple[Method, Javadoc]]) -> None:
        self.group = group
        self.name = group_class(group) if group else java.facade
        self._java = java
        self._members = members
        self._classes = [docs.op_class for _, docs in members]
        # Of two classes with one name, such as the versions of MaxPool, the one in the facade's own package.
        by_rank = sorted(self._classes, key=lambda each: each.place.package == (group or CORE))
        self._imported: Mapping[str, str] = {each.name: each.full_name for each in by_rank}

    def imports(self, also: Iterable[str] = ()) -> list[str]:
        mentioned = set(also).union(*(each.classes_in_signatures for each in self._classes)) - {"Output"}
        runtime = names.imports({"Scope", *mentioned} - self._imported.keys(), self._java.runtime_package)
        return sorted(runtime | set(self._imported.values()))

    def methods(self) -> Iterator[FacadeMethod]:
        shape = f"{self._java.runtime_package}.{names.SHAPE}" if names.SHAPE in self._imported else names.SHAPE
        for method, docs in self._members:
            op_class = docs.op_class
            is_imported = self._imported[op_class.name] == op_class.full_name
            reference = op_class.name if is_imported else op_class.full_name
            for factory in op_class.factories:
                opening = f"public {factory.generics}{reference}{factory.type_arguments} {method.name}"
                parameters = op_class.parameter_declarations(factory, f"{reference}.Options", shape)
                arguments = [each.name for each in factory.parameters] + ["options"] * bool(op_class.options)
                # In an expression, the field `io` would hide a package that starts so.
                callee = [f"{reference}.create", "scope"] if is_imported or self.group else [self._in_group(op_class)]
                yield FacadeMethod(
                    docs.of_facade_method(factory, reference, is_brief=method != self._java.methods(op_class)[0]),
                    method_declaration(opening, parameters),
                    f"{callee[0]}({', '.join(callee[1:] + arguments)})",
                    bool(op_class.op.deprecation),
                )

    def _in_group(self, op_class: OpClass) -> str:
        return f"this.{self._java.methods(op_class)[0]}"


def facades(java: JavaApi, documented: Iterable[Javadoc]) -> list[Facade]:
    """`Ops`, and then each group that has a method."""
    members: dict[str, list[tuple[Method, Javadoc]]] = defaultdict(list)
    for docs in documented:
        for method in java.methods(docs.op_class):
            members[method.group].append((method, docs))
    return [Facade(java, group, members[group]) for group in sorted(members)]
