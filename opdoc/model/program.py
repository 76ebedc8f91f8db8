"""A small graph with its values: what a conformance case runs and a page shows, in any language.

Names of inputs, nodes and functions are snake_case and unique within a program. Each language still has to keep
them clear of its own keywords and variables.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from opdoc.model.dtypes import DType
from opdoc.model.op import Arg, Op
from opdoc.model.values import AttrValue, Shape, TensorValue


@dataclass(frozen=True)
class Input:
    """A `Placeholder` node called `name`, with this dtype and shape; in a function, a parameter."""

    name: str
    dtype: DType
    shape: Shape
    # What is fed. None in a function; in a program that is run, None if each request to a testee brings the value.
    value: TensorValue | None = None


@dataclass(frozen=True)
class Output:
    """One tensor that a node produces."""

    node: str
    arg: str  # The output's name in the OpDef.
    item: int | None  # The position within `arg`, if that is a list.
    index: int  # The position among all the node's tensors.
    dtype: DType


# A TensorValue stands for a `Const` node of its own.
Operand = Input | Output | TensorValue


@dataclass(frozen=True)
class Node:
    name: str
    op: Op
    inputs: tuple[Operand | tuple[Operand, ...], ...]  # One for each of `op.inputs`; a tuple for a list.
    attrs: Mapping[str, AttrValue | Program | tuple[Program, ...]]  # Those the caller passes, in signature order.
    outputs: tuple[Output, ...]
    after: tuple[str, ...] = ()  # Nodes that must run first: control dependencies.

    @property
    def operands(self) -> list[Operand]:
        """The inputs, with lists taken apart."""
        return [operand for given in self.inputs for operand in (given if isinstance(given, tuple) else [given])]


# Not one of TensorFlow's ops: each language writes a node of it as a call of its own way to differentiate. It gives
# the gradient of `ys`, weighted by `seeds`, by each of `xs`. Some y must be computed from each x.
GRADIENTS = Op(
    "Gradients",
    (Arg("ys", type_list_attr="Ty"), Arg("xs", type_list_attr="Tx"), Arg("seeds", type_list_attr="Ty")),
    (Arg("dxs", type_list_attr="Tout"),),
)


def gradients_node(
    name: str, ys: Sequence[Operand], xs: Sequence[Operand], seeds: Sequence[Operand], dtypes: Sequence[DType]
) -> Node:
    """`dtypes` are those of the gradients, which for a variable's handle is that of its value."""
    outputs = tuple(Output(name, "dxs", item, item, dtype) for item, dtype in enumerate(dtypes))
    return Node(name, GRADIENTS, (tuple(ys), tuple(xs), tuple(seeds)), {}, outputs)


@dataclass(frozen=True)
class Program:
    """A graph that is run once, or the body of a function. Functions capture nothing."""

    name: str
    inputs: tuple[Input, ...]
    nodes: tuple[Node, ...]  # In dependency order.
    outputs: tuple[Operand, ...]  # Fetched or returned. Only a function returns inputs, constants or handles.
    targets: tuple[str, ...] = ()  # Nodes run for their effect; in a function, its control outputs.
    is_run: bool = True  # False if the graph is only built.
    # For languages that can do more than run a graph: "graph" rules out eager execution; "xla" can run if compiled.
    needs: Literal["", "graph", "xla"] = ""

    @property
    def can_run_eagerly(self) -> bool:
        return self.is_run and not self.needs

    @property
    def open_inputs(self) -> tuple[Input, ...]:
        """The inputs whose values come with each request. Source takes them from a map called `feeds`, by name."""
        return tuple(each for each in self.inputs if each.value is None) if self.is_run else ()

    @property
    def differentiated_inputs(self) -> list[Input]:
        """Those that a tape must watch."""
        wanted = [node.inputs[1] for node in self.nodes if node.op is GRADIENTS]
        return [each for each in self.inputs if any(isinstance(xs, tuple) and each in xs for xs in wanted)]

    def with_open_inputs(self, *, any_shape: bool = False) -> Program:
        """The same program without its inputs' values, so that one compiled copy serves many."""
        return self.with_open_shapes(lambda shape: Shape(None) if any_shape else shape)

    def with_open_shapes(self, known: Callable[[Shape], Shape]) -> Program:
        """With open inputs, of whose shapes the program knows only this much."""
        opened = {each.name: Input(each.name, each.dtype, known(each.shape)) for each in self.inputs}

        def swap(operand: Operand) -> Operand:
            return opened[operand.name] if isinstance(operand, Input) else operand

        def rewire(node: Node) -> Node:
            inputs = (tuple(map(swap, given)) if isinstance(given, tuple) else swap(given) for given in node.inputs)
            return replace(node, inputs=tuple(inputs))

        return replace(self, inputs=tuple(opened.values()), nodes=tuple(map(rewire, self.nodes)))

    def calls(self, op_name: str) -> bool:
        return any(node.op.name == op_name for graph in (self, *self.functions) for node in graph.nodes)

    @property
    def functions(self) -> tuple[Program, ...]:
        """Every function used here, each once and after those that it uses itself."""
        found: dict[str, Program] = {}
        for node in self.nodes:
            for value in node.attrs.values():
                for item in value if isinstance(value, tuple) else (value,):
                    if isinstance(item, Program):
                        found |= {function.name: function for function in (*item.functions, item)}
        return tuple(found.values())
