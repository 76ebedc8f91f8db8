"""A small graph with its values: what a conformance case runs and a page shows, in any language.

Names of inputs, nodes and functions are snake_case and unique within a program. Each language still has to keep
them clear of its own keywords and variables.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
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
    value: TensorValue | None = None  # What is fed. None in a function, and may be in a program that is not run.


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
