"""A program as statements that run each op at once. Its functions are still built as graphs."""

from collections.abc import Callable, Sequence

from opdoc.languages.dotnet import values
from opdoc.languages.dotnet.examples import Block, Example, ExampleBuilder
from opdoc.languages.dotnet.methods import Method, eager_method
from opdoc.languages.dotnet.syntax import Syntax
from opdoc.languages.layout import Expression, call, lay_out
from opdoc.model import Op, TensorValue
from opdoc.model.program import GRADIENTS, Input, Node, Operand, Output, Program

EAGER_CLASS = "Ops"


class EagerExampleBuilder(ExampleBuilder):
    def __init__(self, syntax: Syntax, method_of: Callable[[Op], Method], program: Program) -> None:
        super().__init__(syntax, method_of, program)
        self.outputs: dict[tuple[str, str], str] = {}  # An expression for each, by its node and its name.
        operands = [*program.outputs, *(operand for node in program.nodes for operand in node.operands)]
        self.used = {(operand.node, operand.arg) for operand in operands if isinstance(operand, Output)}

    def build(self) -> Example:
        variables = self._name_variables(self.program)
        blocks = [self._function(function) for function in self.program.functions]
        self.variables, self.statements = variables, []
        for fed in self.program.inputs:
            self._define("Tensor", variables[fed.name], self._fed_value(fed))
        if self.program.calls(GRADIENTS.name):
            self._start_tape()
        for node in self.program.nodes:
            self._run_node(node)
        if self.program.calls(GRADIENTS.name):
            self._define("", "", call(f"tape{self.syntax.dot}Dispose"))
        run = lay_out(self._tensors(self.program.outputs), len("Tensor[] results = "))
        return Example((*blocks, Block("", tuple(self.statements))), run, self.uses_complex)

    def _start_tape(self) -> None:
        self._define("", "tape", self.syntax.construct("GradientTape"))
        if watched := self.program.differentiated_inputs:
            self._define("", "", call(f"tape{self.syntax.dot}Watch", *map(self._value, watched)))

    def _run_node(self, node: Node) -> None:
        syntax, outputs, variable = self.syntax, node.op.outputs, self.variables[node.name]
        if node.op is GRADIENTS:
            gradients = call(f"tape{syntax.dot}Gradients", *map(self._argument, node.inputs))
            self.outputs[node.name, outputs[0].name] = self._define("", variable, gradients)
            return
        method = eager_method(self.method_of(node.op), syntax)
        owner = "" if syntax.imports_methods else (method.extension_class or EAGER_CLASS) + syntax.scope
        made = call(owner + method.name, *map(self._argument, node.inputs), *self._attrs(node, method))
        keys = [(node.name, arg.name) for arg in outputs]
        if len(outputs) <= 1:
            self.outputs |= dict.fromkeys(keys, self._define(method.returns, variable if outputs else "", made))
            return
        items = [syntax.tuple_item(variable, position, name) for position, name in enumerate(method.output_names)]
        if not any(items):
            items = [self._unused_name(key[1]) if key in self.used else "_" for key in keys]
            variable = f"({', '.join(items)})"
        self._define("", variable, made)
        self.outputs |= zip(keys, items, strict=True)

    def _argument(self, given: Operand | tuple[Operand, ...]) -> Expression:
        if isinstance(given, tuple):
            return self._tensors(given)
        if isinstance(given, TensorValue) and self.syntax.converts_scalars and values.is_plain_scalar(given):
            return values.scalar(self.syntax, given)
        return self._value(given)

    def _tensors(self, operands: Sequence[Operand]) -> Expression:
        return self.syntax.array("Tensor", list(map(self._value, operands)))

    def _value(self, operand: Operand) -> Expression:
        if isinstance(operand, TensorValue):
            return self._tensor(operand)
        if isinstance(operand, Input):
            return self.variables[operand.name]
        found = self.outputs[operand.node, operand.arg]
        return found if operand.item is None else self.syntax.index(found, str(operand.item))
