"""A program as the statements of an example, with every name and expression resolved."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opdoc.languages.dotnet import values
from opdoc.languages.dotnet.methods import ATTR_TYPES, Method
from opdoc.languages.dotnet.syntax import Syntax
from opdoc.languages.layout import Expression, Group, call, lay_out, surround
from opdoc.model import Attr, DType, FunctionName, Op, Shape, TensorValue
from opdoc.model.program import GRADIENTS, Input, Node, Operand, Program
from opdoc.text.identifiers import camel_case, unique_names

_SHORT_ARGUMENT = 60
# The variables of every example, and what a variable would hide in a language that ignores case.
_RESERVED = frozenset(
    {"graph", "session", "results", "result", "args", "main", "run", "tuple", "array", "array2d", "ignore", "printfn"}
    | {"binarystring", "chrw", "console", "datatype", "feeds", "ops", "sessionoptions", "tensorshape"}
    | {"tape"}
)


class Statement(NamedTuple):
    """Defines a variable, or several from a tuple; or, with no name, only makes a call."""

    type: str
    name: str
    value: str
    after: str = ""  # The call that opens a scope of control dependencies around it, if there is one.


@dataclass(frozen=True)
class Block:
    """The statements that fill one graph. For a function's graph, the last makes the function."""

    graph: str  # Empty for statements that run eagerly.
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Example:
    blocks: tuple[Block, ...]  # Functions first, and last the graph called `graph`.
    run: str  # The expression that gives `results`; empty if the graph is only built.
    uses_complex: bool


class ExampleBuilder:
    def __init__(self, syntax: Syntax, method_of: Callable[[Op], Method], program: Program) -> None:
        self.syntax = syntax
        self.method_of = method_of
        self.program = program
        self.taken = {*_RESERVED, *self.syntax.keywords}  # In lower case.
        self.functions: dict[str, str] = {}
        self.uses_complex = False
        # These four describe the graph being written.
        self.graph = "graph"
        self.variables: dict[str, str] = {}
        self.nodes: dict[str, Node] = {}
        self.statements: list[Statement] = []

    def build(self) -> Example:
        # The main graph has first choice of names.
        variables = self._name_variables(self.program)
        blocks = [self._function(function) for function in self.program.functions]
        self._fill("graph", self.program, variables)
        run = lay_out(self._run(), len("Tensor[] results = ")) if self.program.is_run else ""
        return Example((*blocks, Block("graph", tuple(self.statements))), run, self.uses_complex)

    def _function(self, function: Program) -> Block:
        self._fill(self._unused_name(f"{function.name}_graph"), function, self._name_variables(function))
        arguments = [self.syntax.string(function.name), self._list(function.inputs), self._list(function.outputs)]
        made = call(f"{self.graph}{self.syntax.dot}ToFunction", *arguments, *self._targets(function))
        self.functions[function.name] = self._define("Function", self._unused_name(function.name), made)
        return Block(self.graph, tuple(self.statements))

    def _fill(self, graph: str, program: Program, variables: dict[str, str]) -> None:
        self.graph, self.variables, self.statements = graph, variables, []
        self.nodes = {node.name: node for node in program.nodes}
        for fed in program.inputs:
            self._define("Output", variables[fed.name], self._placeholder(fed))
        for node in program.nodes:
            if node.op is GRADIENTS:
                lists = (self._list(given) for given in node.inputs if isinstance(given, tuple))
                self._define("", variables[node.name], call(f"{graph}{self.syntax.dot}AddGradients", *lists))
                continue
            after = ", ".join(variables[name] for name in node.after)
            scope = after and f"{graph}{self.syntax.dot}WithControlDependencies({after})"
            self._define("Operation", variables[node.name], self._call(node), scope)

    def _run(self) -> Expression:
        program, run = self.program, f"session{self.syntax.dot}Run"
        if not program.inputs and not program.targets:
            return call(run, *(self._operand(output, "output") for output in program.outputs))
        tensors = self.syntax.array("Tensor", list(map(self._fed_value, program.inputs)))
        return call(run, self._list(program.inputs), tensors, self._list(program.outputs), *self._targets(program))

    def _fed_value(self, fed: Input) -> Expression:
        return self._tensor(fed.value) if fed.value else self.syntax.index("feeds", self.syntax.string(fed.name))

    def _targets(self, program: Program) -> Iterator[Expression]:
        if program.targets:
            yield self.syntax.array("Operation", [self.variables[name] for name in program.targets])
        elif not self.syntax.named_argument:  # C++/CLI ignores the defaults of optional parameters too.
            yield self.syntax.null

    def _placeholder(self, fed: Input) -> Expression:
        syntax = self.syntax
        arguments = values.data_type(syntax, fed.dtype), values.shape(syntax, fed.shape), syntax.string(fed.name)
        made = call(f"{self.graph}{syntax.dot}Placeholder", *arguments)
        # F# cannot index a call that spans lines.
        return made if syntax.converts_operations else syntax.index(made.line, "0")

    def _call(self, node: Node) -> Expression:
        syntax, method = self.syntax, self.method_of(node.op)
        inputs = [
            self._list(operand, arg.name) if isinstance(operand, tuple) else self._operand(operand, arg.name)
            for arg, operand in zip(node.op.inputs, node.inputs, strict=True)
        ]
        attrs = self._attrs(node, method)
        if method.extension_class and not syntax.named_argument:
            return call(f"{method.extension_class}{syntax.scope}{method.name}", self.graph, *inputs, *attrs)
        return call(f"{self.graph}{syntax.dot}{method.name}", *inputs, *attrs)

    def _attrs(self, node: Node, method: Method) -> list[Expression]:
        syntax = self.syntax
        given: dict[str, Expression] = {
            parameter.bare_name: self._attr(attr, node.attrs[attr.name])
            for parameter in method.members
            if isinstance(attr := parameter.member, Attr)
            and node.attrs.get(attr.name, DType.invalid) is not DType.invalid
        }
        if syntax.named_argument:
            return [surround(syntax.identifier(name) + syntax.named_argument, value) for name, value in given.items()]
        attrs = []
        for parameter in method.members[len(node.inputs) :]:
            if given:
                attrs.append(given.pop(parameter.bare_name, syntax.omitted(parameter.type, parameter.default)))
        return attrs

    def _list(self, operands: Sequence[Operand], name: str = "output") -> Expression:
        return self.syntax.array("Output", [self._operand(operand, name) for operand in operands])

    def _operand(self, operand: Operand, name: str) -> str:
        """A constant gets a statement of its own, named after the input that it feeds."""
        if isinstance(operand, TensorValue):
            made = call(f"{self.graph}{self.syntax.dot}Constant", self._tensor(operand))
            return self._define("Output", self._unused_name(name), made)
        if isinstance(operand, Input):
            return self.variables[operand.name]
        variable, op = self.variables[operand.node], self.nodes[operand.node].op
        if len(op.outputs) == 1:
            is_implicit = self.syntax.converts_operations and operand.item is None
            return variable if is_implicit else self.syntax.index(variable, str(operand.index))
        found = self.syntax.output(variable, operand.arg, is_list=operand.item is not None)
        return found if operand.item is None else self.syntax.index(found, str(operand.item))

    def _attr(self, attr: Attr, value: object) -> Expression:
        if not isinstance(value, tuple):
            return self._item(value, is_item=False)
        element, depth, _ = ATTR_TYPES[attr.kind]
        return self.syntax.array(element, [self._item(item, is_item=True) for item in value], depth + 1)

    def _item(self, value: object, *, is_item: bool) -> Expression:
        syntax = self.syntax
        match value:
            case bool():
                return syntax.booleans[value]
            case int():
                return values.integer(syntax, value)
            case float():
                return syntax.real(value)
            case bytes():
                return values.text(syntax, value)
            case DType():
                return values.data_type(syntax, value)
            case Shape():
                return values.shape(syntax, value, is_item=is_item)
            case TensorValue():
                return self._tensor(value)
            case FunctionName():
                return call(f"{syntax.identifier('Function')}{syntax.scope}Named", syntax.string(value.name))
        assert isinstance(value, Program)
        return self.functions[value.name]

    def _tensor(self, value: TensorValue) -> Expression:
        self.uses_complex |= value.dtype is DType.complex128
        return values.tensor(self.syntax, value)

    def _define(self, type_name: str, name: str, value: Expression, after: str = "") -> str:
        text = lay_out(_packed(value), len(f"{type_name} {name} = "))
        self.statements.append(Statement(self.syntax.type(type_name), name, text, after))
        return name

    def _name_variables(self, program: Program) -> dict[str, str]:
        names = [each.name for each in program.inputs] + [node.name for node in program.nodes]
        return {name: self._unused_name(name) for name in names}

    def _unused_name(self, name: str) -> str:
        variable = camel_case(name)
        if variable.lower() in self.taken:
            similar = [each for each in self.taken if each.startswith(variable.lower())]
            (variable,) = unique_names([variable], similar, ignore_case=True)
        self.taken.add(variable.lower())
        return variable


def _packed(value: Expression) -> Expression:
    """Lets short arguments share lines."""
    if isinstance(value, str):
        return value
    lines = (item.line if isinstance(item, Group) else item for item in value.items)
    is_packed = all(len(line) <= _SHORT_ARGUMENT for line in lines)
    return Group(value.opening, value.items, value.closing, value.separator, is_packed)
