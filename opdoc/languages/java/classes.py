"""An op as a Java class, with every name and type resolved."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from opdoc.languages.java import names
from opdoc.languages.java.original import CORE, Place, original_classes, original_places
from opdoc.languages.java.types import ELEMENT_TYPES, WILDCARD, allows_only_numbers, attr_class, attr_type, fixed_type
from opdoc.model import Arg, Attr, AttrKind, DType, Op
from opdoc.text.identifiers import camel_case, unique_names

_WIDTH = 96


@dataclass(frozen=True)
class Parameter:
    """An input or attr: a parameter of `create`, or a field of `Options`."""

    member: Arg | Attr
    name: str
    type: str

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def converter(self) -> str:
        """The class that `builder_call` converts the value with; empty if it needs none."""
        member = self.member
        if isinstance(member, Arg):
            return "Operands" if member.is_list else ""
        return "Attrs" if member.is_list else "DataType" if member.kind is AttrKind.TYPE else ""

    def builder_call(self, owner: str = "") -> str:
        """The call on an OperationBuilder that passes it. `owner` is the text before its name."""
        member, value = self.member, owner + self.name
        if isinstance(member, Arg):
            return f"addInputList(Operands.asOutputs({value}))" if member.is_list else f"addInput({value}.asOutput())"
        if member.is_list:
            value = f"Attrs.{member.kind}s({value})"
        elif member.kind is AttrKind.TYPE:
            value = f"DataType.fromClass({value})"
        return f'setAttr("{member.name}", {value})'


@dataclass(frozen=True)
class Accessor:
    """The field and method that give one output."""

    arg: Arg
    name: str
    element: str
    index: str  # An expression for the position of its first tensor.

    @property
    def type(self) -> str:
        return f"List<Output<{self.element}>>" if self.arg.is_list else f"Output<{self.element}>"


@dataclass(frozen=True)
class Factory:
    """One overload of `create`."""

    variables: Mapping[str, str]  # The declaration of each type variable, by the name of its attr.
    type_arguments: str  # Of the class that it returns, with their brackets.
    parameters: tuple[Parameter, ...]  # Those between the scope and the options.
    defaulted: tuple[Attr, ...] = ()  # The type attrs that it leaves unset.

    @property
    def generics(self) -> str:
        """The type variables as they come before a method's result."""
        return f"<{', '.join(self.variables.values())}> " if self.variables else ""


class OpClass:
    def __init__(self, op: Op, place: Place, package: str, runtime_package: str) -> None:
        self.op = op
        self.place = place
        self.name = name = place.name
        self.package = f"{package}.op.{place.package}"
        self.full_name = f"{self.package}.{name}"
        self.runtime_package = runtime_package
        members = op.signature.parameters
        self.letters = dict(zip(_type_attrs(op), (letter for letter in _letters() if letter != name), strict=False))
        reserved = {*names.RESERVED_PARAMETERS, name}
        if place.package == CORE and name in original_classes(in_core=False):
            # A group may call it by its full name, which a variable named after the first part would hide.
            reserved.add(package.partition(".")[0])
        variables = unique_names((camel_case(member.name) for member in members), reserved)
        self.parameters = [Parameter(m, v, self._type(m)) for m, v in zip(members, variables, strict=True)]
        self.options = [each for each in self.parameters if _is_optional(each) and each.member.name not in self.letters]
        self.outputs = list(self._accessors())
        self._class_attrs = list(dict.fromkeys(arg.type_attr for arg in op.outputs if arg.type_attr))

    @cached_property
    def factories(self) -> list[Factory]:
        """The overload that takes everything and, if any type attr has a default, one that takes no such attr."""
        passed = [each for each in self.parameters if not _is_optional(each) or each.member.name in self.letters]
        defaulted = tuple(attr for attr in self.op.signature.optional if attr.name in self.letters)
        whole = self._factory(passed, ())
        return [whole, *self._in_original_order(passed), self._factory(passed, defaulted)] if defaulted else [whole]

    @property
    def type_variables(self) -> dict[str, str]:
        """The class's own type variables, which are those of its outputs, by the name of their attr."""
        return {attr: self.factories[0].variables[attr] for attr in self._class_attrs}

    @property
    def header(self) -> str:
        generics = f"<{', '.join(self.type_variables.values())}>" if self._class_attrs else ""
        interface = ""
        if self.sole_output:
            operand = f"Operand<{self.sole_element}>"
            interface = f" implements {f'Iterable<{operand}>' if self.sole_output.arg.is_list else operand}"
        return f"public final class {self.name}{generics} extends PrimitiveOp{interface}"

    @property
    def sole_output(self) -> Accessor | None:
        return self.outputs[0] if len(self.outputs) == 1 else None

    @property
    def sole_element(self) -> str:
        """The element type of the only output: `Object` for `?`, since a class cannot implement `Operand<?>`."""
        return self.outputs[0].element.replace(WILDCARD, "Object")

    def declaration(self, factory: Factory) -> str:
        """The whole declaration of `create`."""
        opening = f"public static {factory.generics}{self.name}{factory.type_arguments} create"
        return method_declaration(opening, ["Scope scope", *self.parameter_declarations(factory)])

    def parameter_declarations(self, factory: Factory, options_type: str = "Options", shape: str = "") -> list[str]:
        """The parameters of `create` after the scope. `shape` is what the caller's file calls the runtime's `Shape`."""
        declarations = [f"{self._type(each.member, shape)} {each.name}" for each in factory.parameters]
        return declarations + [f"{options_type}... options"] * bool(self.options)

    @cached_property
    def classes_in_signatures(self) -> set[str]:
        """Those that its parameters and results name."""
        op = self.op
        attrs = [each.member for each in self.parameters if isinstance(each.member, Attr)]
        found = {attr_class(attr) for attr in attrs} | {self._element(arg) for arg in (*op.inputs, *op.outputs)}
        found |= {_default_type(attr) for attr in self.factories[-1].defaulted if attr.name in self._class_attrs}
        is_named = {
            "List": any(each.is_list for each in attrs) or any(arg.is_list for arg in op.outputs),
            "Operand": op.inputs or self.sole_output,
            "Output": op.outputs,
        }
        return (found | {name for name in is_named if is_named[name]}) - {self.name}

    @cached_property
    def classes_in_source(self) -> set[str]:
        converters = {each.converter for each in self.parameters if each.converter}
        lists = {"Operands" for arg in self.op.outputs if arg.is_list}
        return {
            "Operation",
            "OperationBuilder",
            "PrimitiveOp",
            "Scope",
            *self.classes_in_signatures,
            *converters,
            *lists,
        }

    def _in_original_order(self, passed: list[Parameter]) -> Iterator[Factory]:
        """The original API left a type attr with a default among the required attrs, as in MaxPoolWithArgmax."""
        members = [*self.op.inputs, *self.op.attrs]
        ordered = sorted(passed, key=lambda each: members.index(each.member))
        erased = [[each.type.partition("<")[0] for each in order] for order in (ordered, passed)]
        if self.op.name in original_places() and erased[0] != erased[1]:
            yield self._factory(ordered, ())

    def _factory(self, passed: list[Parameter], defaulted: tuple[Attr, ...]) -> Factory:
        attrs = self.op.attrs_by_name
        defaults = {attr.name: _default_type(attr) for attr in defaulted}
        variables = {
            attr: letter + " extends Number" * allows_only_numbers(attrs[attr])
            for attr, letter in self.letters.items()
            if attr not in defaults
        }
        arguments = ", ".join(defaults.get(attr, self.letters[attr]) for attr in self._class_attrs)
        kept = tuple(each for each in passed if each.member.name not in defaults)
        return Factory(variables, arguments and f"<{arguments}>", kept, defaulted)

    def _type(self, member: Arg | Attr, shape: str = "") -> str:
        if isinstance(member, Arg):
            operand = f"Operand<{self._element(member)}>"
            return f"Iterable<{operand}>" if member.is_list else operand
        if member.name in self.letters:
            return f"Class<{self.letters[member.name]}>"
        if self.name == names.SHAPE:
            shape = f"{self.runtime_package}.{names.SHAPE}"
        return attr_type(member).replace(names.SHAPE, shape or names.SHAPE)

    def _element(self, arg: Arg) -> str:
        return fixed_type(arg.dtype) if arg.dtype else self.letters.get(arg.type_attr, WILDCARD)

    def _accessors(self) -> Iterator[Accessor]:
        outputs = self.op.outputs
        singles, lists = 0, list[str]()
        wanted = (camel_case(arg.name) for arg in outputs)
        for arg, name in zip(outputs, unique_names(wanted, names.RESERVED_OUTPUTS), strict=True):
            yield Accessor(arg, name, self._element(arg), " + ".join([str(singles)] * bool(singles) + lists) or "0")
            if arg.is_list:
                lists.append(f"{name}.size()")
            else:
                singles += 1


def method_declaration(opening: str, parameters: list[str]) -> str:
    """A declaration at one level of indentation, with each parameter on a line of its own if it is long."""
    line = f"{opening}({', '.join(parameters)})"
    return line if len(line) <= _WIDTH else f"{opening}(\n      " + ",\n      ".join(parameters) + ")"


def _type_attrs(op: Op) -> list[str]:
    """The attrs that become type variables, in order of first use."""
    passed = (attr.name for attr in op.signature.parameters if isinstance(attr, Attr) and attr.type == "type")
    return list(dict.fromkeys([*(arg.type_attr for arg in op.inputs if arg.type_attr), *passed]))


def _letters() -> Iterator[str]:
    return itertools.chain("TUVWXYZABCDEFGHIJKLMNOPQRS", (f"T{number}" for number in itertools.count(2)))


def _is_optional(parameter: Parameter) -> bool:
    return isinstance(parameter.member, Attr) and parameter.member.is_optional


def _default_type(attr: Attr) -> str:
    element = ELEMENT_TYPES.get(attr.default) if isinstance(attr.default, DType) else None
    return element.class_name if element else WILDCARD
