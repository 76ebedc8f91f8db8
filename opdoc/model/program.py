"""A small graph with its values: what a conformance case runs and a page shows, in any language.

Names of inputs, nodes and functions are snake_case and unique within a program. Each language still has to keep
them clear of its own keywords and variables.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from opdoc.model.dtypes import DType
from opdoc.model.op import Op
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

    def with_open_inputs(self, *, any_shape: bool = False) -> Program:
        """The same program without its inputs' values, so that one compiled copy serves many."""
        opened = {
            each.name: Input(each.name, each.dtype, Shape(None) if any_shape else each.shape) for each in self.inputs
        }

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
