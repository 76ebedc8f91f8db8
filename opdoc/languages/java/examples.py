"""A program as the statements of an example, with every name and expression resolved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opdoc.languages.java import literals, names
from opdoc.languages.java.api import JavaApi
from opdoc.languages.java.types import WILDCARD, fixed_type
from opdoc.languages.java.values import Values
from opdoc.languages.layout import Expression, call, lay_out, surround
from opdoc.model import Arg, Attr, DType, FunctionName, Shape, TensorValue
from opdoc.model.program import GRADIENTS, Input, Node, Operand, Output, Program
from opdoc.text.identifiers import camel_case, unique_names

_STATEMENT_COLUMN = 6
_RESERVED = names.KEYWORDS | {"args", "body", "feeds", "graph", "result", "results", "session", "tape", "tf"}


@dataclass(frozen=True)
class Function:
    variable: str
    statements: tuple[str, ...]  # They fill the graph called `body`, and assign the variable.


@dataclass(frozen=True)
class Example:
    imports: tuple[str, ...]
    functions: tuple[Function, ...]
    statements: tuple[str, ...]  # They fill the graph called `graph`.
    run: tuple[str, ...]  # The calls on the session's runner.
    is_run: bool


@dataclass(frozen=True)
class EagerExample:
    imports: tuple[str, ...]
    functions: tuple[Function, ...]
    statements: tuple[str, ...]
    results: tuple[str, ...]  # An expression for each `Tensor`.


class ExampleBuilder:
    def __init__(self, java: JavaApi, program: Program) -> None:
        self.java = java
        self.program = program
        self.values = Values()
        self.imported: dict[str, str] = {}  # The full names of op classes and facades, by their own.
        wanted = [function.name for function in program.functions]
        self.functions = dict(zip(wanted, unique_names(map(camel_case, wanted), _RESERVED), strict=True))
        # These two describe the graph being written.
        self.variables: dict[str, str] = {}
        self.nodes: dict[str, Node] = {}

    def build(self) -> Example:
        program = self.program
        functions = tuple(map(self._function, program.functions))
        statements = tuple(self._statements(program, "graph"))
        run = tuple(lay_out(step, column=2 * _STATEMENT_COLUMN) for step in self._run()) if program.is_run else ()
        imports = self._imports("Graph", *("List", "Session", "Tensor") * program.is_run)
        return Example(imports, functions, statements, run, program.is_run)

    def build_eager(self) -> EagerExample:
        functions = tuple(map(self._function, self.program.functions))
        statements = tuple(self._statements(self.program, ""))
        results = tuple(map(self._tensor, self.program.outputs))
        return EagerExample(self._imports(), functions, statements, results)

    def _imports(self, *also: str) -> tuple[str, ...]:
        mentioned = {"Ops", *also, *self.values.mentioned, *("Graph", "GraphFunction") * bool(self.functions)}
        return tuple(sorted(names.imports(mentioned, self.java.runtime_package) | set(self.imported.values())))

    def _refer_to(self, full_name: str) -> str:
        name = full_name.rpartition(".")[2]
        return name if self.imported.setdefault(name, full_name) == full_name else full_name

    def _tensor(self, result: Operand) -> str:
        operand = lay_out(self._operand(result))
        return f"{operand}.tensor()" if operand not in self.variables.values() else f"{operand}.asOutput().tensor()"

    def _function(self, function: Program) -> Function:
        statements = list(self._statements(function, "body"))
        lists = (self.values.list_of(list(map(self._operand, part))) for part in (function.inputs, function.outputs))
        targets = (f"{self.variables[name]}.op()" for name in function.targets)
        made = call("body.toFunction", literals.quoted(function.name), *lists, *targets)
        variable = self.functions[function.name]
        return Function(variable, (*statements, _statement(variable, made)))

    def _statements(self, program: Program, graph: str) -> Iterator[str]:
        """`graph` is the variable of the graph that they fill, or empty to run them eagerly."""
        wanted = [each.name for each in program.inputs] + [node.name for node in program.nodes]
        variables = unique_names(map(camel_case, wanted), {*_RESERVED, *self.functions.values()})
        self.variables = dict(zip(wanted, variables, strict=True))
        self.nodes = {node.name: node for node in program.nodes}
        yield f"Ops tf = Ops.create({graph});"
        for fed in program.inputs:
            yield _statement(
                f"var {self.variables[fed.name]}", *(self._placeholder(fed) if graph else [self._fed(fed)])
            )
        has_tape = not graph and program.calls(GRADIENTS.name)
        if has_tape:
            yield f"var tape = new {self._refer_to(f'{self.java.runtime_package}.GradientTape')}();"
            yield f"tape.watch({', '.join(self.variables[fed.name] for fed in program.differentiated_inputs)});"
        for node in program.nodes:
            calls = self._gradients if node.op is GRADIENTS else self._calls
            yield _statement(f"var {self.variables[node.name]}", *calls(node, is_eager=not graph))
        if has_tape:
            yield "tape.close();"

    def _gradients(self, node: Node, *, is_eager: bool) -> Iterator[Expression]:
        lists = (given for given in node.inputs if isinstance(given, tuple))
        ys, xs, seeds = (self.values.list_of(list(map(self._operand, given))) for given in lists)
        if is_eager:
            yield call("tape.gradients", ys, xs, seeds)
        else:
            yield surround("", call("tf.gradients", ys, xs, self.values.static("Gradients", "dx", seeds)), ".dy()")

    def _run(self) -> Iterator[Expression]:
        for fed in self.program.inputs:
            value = self.values.tensor(fed.value) if fed.value else call("feeds.get", literals.quoted(fed.name))
            yield call(".feed", self.variables[fed.name], value)
        yield from (call(".fetch", self._operand(output)) for output in self.program.outputs)
        yield from (f".addTarget({self.variables[name]}.op())" for name in self.program.targets)

    def _fed(self, fed: Input) -> Expression:
        if fed.value:
            return self._operand(fed.value)
        return f"tf.constant(feeds.get({literals.quoted(fed.name)}).expect({self.values.class_of(fed.dtype)}))"

    def _placeholder(self, fed: Input) -> Iterator[Expression]:
        placeholder = self._refer_to(f"{self.java.runtime_package}.op.core.Placeholder")
        shape = call(f"{placeholder}.shape", self.values.shape(fed.shape))
        yield f"tf.withName({literals.quoted(fed.name)})"
        yield call(".placeholder", self.values.class_of(fed.dtype), shape)

    def _calls(self, node: Node, *, is_eager: bool) -> Iterator[Expression]:
        """The chain of calls that adds the node: the facade, any changes of scope, and the op's method."""
        if self.java.registry.is_custom(node.op.name):
            yield self._refer_to(f"{self.java.package}.op.{self.java.facade}") + ".create(tf.scope())"
        else:
            yield "tf"
        if "shared_name" in node.op.attrs_by_name:  # A resource may take its name from its node.
            yield f".withName({literals.quoted(node.name)})"
        if node.after and not is_eager:
            yield call(".withControlDependencies", *(f"{self.variables[name]}.op()" for name in node.after))
        inputs = [
            self.values.list_of([self._input(item, arg) for item in given])
            if isinstance(given, tuple)
            else self._input(given, arg)
            for arg, given in zip(node.op.inputs, node.inputs, strict=True)
        ]
        yield call(f".{self.java.methods(self.java.op_class(node.op))[0]}", *inputs, *self._attrs(node))

    def _attrs(self, node: Node) -> Iterator[Expression]:
        op_class = self.java.op_class(node.op)
        given = {name: value for name, value in node.attrs.items() if value is not DType.invalid}
        shortest = op_class.factories[-1]
        factory = op_class.factories[0] if any(attr.name in given for attr in shortest.defaulted) else shortest
        for parameter in factory.parameters:
            if isinstance(attr := parameter.member, Attr):
                yield self._attr(given.get(attr.name, attr.default))
        for option in op_class.options:
            if option.member.name in given:
                setter = f"{self._refer_to(op_class.full_name)}.{option.name}"
                yield call(setter, self._attr(given[option.member.name]))

    def _input(self, operand: Operand, arg: Arg) -> Expression:
        """Tells the compiler the element type, if `arg` needs one and the operand's is `?`."""
        expression = self._operand(operand)
        if isinstance(operand, Output) and _has_element_type(arg) and not self._is_element_type_known(operand):
            return surround("", expression, f".expect({self.values.class_of(operand.dtype)})")
        return expression

    def _is_element_type_known(self, output: Output) -> bool:
        node = self.nodes[output.node]
        arg = next(arg for arg in node.op.outputs if arg.name == output.arg)
        sources: Sequence[object] = [
            given for each, given in zip(node.op.inputs, node.inputs, strict=True) if each.type_attr == arg.type_attr
        ]
        # Nothing is inferred from empty lists.
        return _has_element_type(arg) and not (arg.type_attr and sources and not any(sources))

    def _operand(self, operand: Operand) -> Expression:
        if isinstance(operand, TensorValue):
            return call("tf.constant", self.values.literal(operand) or self.values.tensor(operand))
        if isinstance(operand, Input):
            return self.variables[operand.name]
        if self.nodes[operand.node].op is GRADIENTS:
            return f"{self.variables[operand.node]}.get({operand.item})"
        variable, outputs = self.variables[operand.node], self.java.op_class(self.nodes[operand.node].op).outputs
        if len(outputs) == 1 and operand.item is None:
            return variable
        accessor = next(each.name for each in outputs if each.arg.name == operand.arg)
        return f"{variable}.{accessor}()" + ("" if operand.item is None else f".get({operand.item})")

    def _attr(self, value: object) -> Expression:
        match value:
            case tuple():
                return self.values.list_of(list(map(self._attr, value)))
            case bool():
                return str(value).lower()
            case int():
                return literals.integer(value, is_long=True)
            case float():
                return literals.real(value, DType.float32)
            case bytes():
                return self.values.text(value)
            case DType():
                return self.values.class_of(value)
            case Shape():
                return self.values.shape(value)
            case TensorValue():
                return self.values.tensor(value)
            case FunctionName():
                return self.values.static("GraphFunction", "named", literals.quoted(value.name))
        assert isinstance(value, Program)
        return self.functions[value.name]


def _has_element_type(arg: Arg) -> bool:
    return fixed_type(arg.dtype) != WILDCARD if arg.dtype else bool(arg.type_attr)


def _statement(target: str, *chain: Expression) -> str:
    """An assignment. A chain of calls that is too long for a line gets a line for each."""
    *scoping, last = chain
    opening = f"{target} = " + "".join(map(lay_out, scoping))
    whole = lay_out(surround(opening, last, ";"), column=_STATEMENT_COLUMN)
    if "\n" not in whole or scoping in ([], ["tf"]):
        return whole
    steps = "\n".join(lay_out(step, column=_STATEMENT_COLUMN + 4) for step in chain).replace("tf\n.", "tf.", 1)
    return f"{target} = {steps};".replace("\n", "\n    ")
