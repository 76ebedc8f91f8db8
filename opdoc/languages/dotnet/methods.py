"""An op as a .NET method, with every name and type resolved for one language."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from opdoc.languages.dotnet.syntax import Syntax
from opdoc.model import Arg, Attr, AttrKind, Op
from opdoc.text.identifiers import unique_names

OP_NAME = "opName"
RECEIVER = "graph"  # What a custom op's method calls the graph that it extends.
RESULTS = "_results"  # The variable of an eager method. No name in an OpDef starts so.

# For each kind of attr: its element type, its array depth, and its name in the runtime's setters.
ATTR_TYPES = {
    AttrKind.STRING: ("string", 0, "String"),
    AttrKind.INT: ("long", 0, "Int"),
    AttrKind.FLOAT: ("float", 0, "Float"),
    AttrKind.BOOL: ("bool", 0, "Bool"),
    AttrKind.TYPE: ("DataType", 0, "Type"),
    AttrKind.SHAPE: ("long", 1, "Shape"),
    AttrKind.TENSOR: ("Tensor", 0, "Tensor"),
    AttrKind.FUNC: ("Function", 0, "Function"),
}
_TUPLE_MEMBERS = {"CompareTo", "Deconstruct", "Equals", "GetHashCode", "Rest", "ToString"}
_TUPLE_MEMBERS |= {f"Item{number}" for number in range(1, 100)}
_RENAMED_INPUTS = {"params": "parameters", "ref": "reference", "event": "tfEvent"}


@dataclass(frozen=True)
class Parameter:
    member: Arg | Attr | None  # None for opName and the receiver.
    bare_name: str  # As metadata and XML docs have it.
    name: str  # As source has it, escaped if it is a keyword.
    type: str
    default: str = ""  # As the signature shows it; empty if the parameter is required.
    setter: str = ""  # The runtime's method that takes it.
    arguments: str = ""  # What is passed to the setter.


@dataclass(frozen=True)
class Method:
    op: Op
    name: str
    members: tuple[Parameter, ...]  # The inputs and attrs.
    parameters: tuple[Parameter, ...]  # All that are declared.
    extension_class: str  # For a custom op, the class that declares the method; otherwise empty.

    @property
    def optional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.default]

    @property
    def takes_null(self) -> bool:
        """Whether a parameter of a reference type may be null."""
        return any(_nullable_type(parameter) != parameter.type for parameter in self.members)


@dataclass(frozen=True)
class EagerMethod(Method):
    """A static method that runs the op at once."""

    output_names: tuple[str, ...]  # As a tuple's elements are called.
    returns: str  # The type.
    result: str  # What it returns, as an expression of the variable `RESULTS`; empty if the op has no outputs.


def runs_eagerly(op: Op) -> bool:
    """Only a graph has references."""
    return not any(arg.is_ref for arg in (*op.inputs, *op.outputs))


def eager_method(method: Method, syntax: Syntax) -> EagerMethod:
    op = method.op
    members = tuple(_eager_parameter(parameter, syntax) for parameter in method.members)
    wanted = (arg.name for arg in op.outputs)
    names = tuple(map(syntax.identifier, unique_names(wanted, _TUPLE_MEMBERS, ignore_case=syntax.ignores_case)))
    types = [syntax.type("Tensor", arg.is_list) for arg in op.outputs]
    values = [f"{RESULTS}.Output{'List' * arg.is_list}({position})" for position, arg in enumerate(op.outputs)]
    if len(types) > 1:
        returns, result = syntax.tuple_type(types, names), syntax.tuple_value(types, values)
    else:
        returns, result = "".join(types) or syntax.void, "".join(values)
    return EagerMethod(op, method.name, members, members, method.extension_class, names, returns, result)


def _eager_parameter(parameter: Parameter, syntax: Syntax) -> Parameter:
    if isinstance(parameter.member, Arg):
        return replace(parameter, type=syntax.type("Tensor", parameter.member.is_list))
    return replace(parameter, type=_nullable_type(parameter)) if syntax.annotates_null else parameter


def _nullable_type(parameter: Parameter) -> str:
    """Its type as C# annotates it. A null shape has an unknown rank."""
    attr = parameter.member
    if not isinstance(attr, Attr):
        return parameter.type
    type_name = parameter.type.replace("[]", "[]?", attr.kind is AttrKind.SHAPE)
    return type_name.removesuffix("?") + "?" if parameter.default == "null" else type_name


def resolve_members(op: Op, syntax: Syntax, reserved: Collection[str], *, is_emgu: bool) -> tuple[Parameter, ...]:
    """Emgu TF types a list input as one tensor, and has no function attrs."""
    members = [member for member in op.signature.parameters if not (is_emgu and _is_function(member))]
    wanted = {member.name: member.name for member in members if not _is_renamed(member)}
    wanted |= {member.name: _RENAMED_INPUTS[member.name] for member in members if _is_renamed(member)}
    names = dict(zip(wanted, unique_names(wanted.values(), reserved, ignore_case=syntax.ignores_case), strict=True))
    return tuple(
        _input(member, names[member.name], syntax, is_list=member.is_list and not is_emgu)
        if isinstance(member, Arg)
        else _attr(member, names[member.name], syntax)
        for member in members
    )


def _is_function(member: Arg | Attr) -> bool:
    return isinstance(member, Attr) and member.kind is AttrKind.FUNC


def _is_renamed(member: Arg | Attr) -> bool:
    return isinstance(member, Arg) and member.name in _RENAMED_INPUTS


def _input(arg: Arg, bare_name: str, syntax: Syntax, *, is_list: bool) -> Parameter:
    name = syntax.identifier(bare_name)
    setter = "AddInputList" if is_list else "AddInput"
    return Parameter(arg, bare_name, name, syntax.type("Output", is_list), "", setter, f'{name}, "{bare_name}"')


def _attr(attr: Attr, bare_name: str, syntax: Syntax) -> Parameter:
    name = syntax.identifier(bare_name)
    element, depth, kind = ATTR_TYPES[attr.kind]
    type_name = syntax.type(element, depth + attr.is_list)
    setter = ("Optional" if attr.is_optional else "SetAttr") + kind + "List" * attr.is_list
    arguments = f'"{attr.name}", {name}'
    default = _shown_default(attr, syntax)
    if default:
        arguments += f", {default}"
    elif attr.is_optional:
        default = syntax.null
        if attr.type == "type":
            type_name = syntax.nullable(element)
    return Parameter(attr, bare_name, name, type_name, default, setter, arguments)


def _shown_default(attr: Attr, syntax: Syntax) -> str:
    """Only a number or a boolean shows its true default."""
    match attr.default:
        case bool(value):
            return str(value).lower()
        case int(value):
            return syntax.integer(value)
        case float(value):
            return syntax.real(value)
    return ""
