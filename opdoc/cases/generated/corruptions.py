"""The class `invalid`: a sound program with one thing spoiled in the call of the op under test."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opdoc.cases.generated.wrong import RESHAPES, Change, misshapen, wrong_attrs, wrong_dtype, wrong_values
from opdoc.cases.kit import Array, array
from opdoc.cases.kit.arrays import to_value
from opdoc.model import AttrKind, DType, Op, Shape, TensorValue
from opdoc.model.program import Input, Node, Operand, Output, Program

_VARIABLE_MAKERS = {"AssignVariableOp": "VarHandleOp", "Assign": "VariableV2"}
_OF_VARIABLES = {*_VARIABLE_MAKERS, *_VARIABLE_MAKERS.values(), "ReadVariableOp"}
# Hundreds of ops have these, and share the code that reads them.
_COMMON_ATTRS = ("output_shapes", "memory_limit", "timeout_ms")
_FOR_INFERENCE = ("is a scalar", "is empty", "is negative", "is zero", "is out of range")

Place = tuple[int, int]  # Of an operand: the input's position, and the position in its list.


@dataclass(frozen=True)
class Corruption:
    """Some of these are valid after all, and are then simply run."""

    parameter: str
    words: str  # What is wrong with it.
    change: Change
    program: Program
    is_fed: bool = False  # Only inputs that are fed differ from the sound program's.
    # The op's tensors, if nothing else differs. `Sound.opened` takes them.
    feeds: Mapping[str, Array] | None = None

    def __str__(self) -> str:
        return f"{self.parameter} {self.words}"

    @property
    def may_be_much_work(self) -> bool:
        return self.change == "huge" or self.words in ("is huge", "is out of range")

    @property
    def may_upset_inference(self) -> bool:
        """Shape functions see no values that are fed, and their faults are with scalars, constants and attrs."""
        return self.words in (_FOR_INFERENCE[:1] if self.is_fed else _FOR_INFERENCE)


class Sound:
    """A program that works, and the first call in it of the op under test."""

    def __init__(self, program: Program, node: Node, ops: Mapping[str, Op]) -> None:
        self._node, self._ops = node, ops
        gives_data = bool(node.outputs) and not any(output.dtype.is_handle for output in node.outputs)
        self.program = _up_to(program, node) if gives_data else program
        # For any other op a text may name a file or a host, and so is never changed.
        self._is_pure = gives_data and not node.op.is_stateful and not any(x.dtype.is_handle for x in node.operands)
        self._operands = {
            (position, item): operand
            for position, given in enumerate(node.inputs)
            for item, operand in enumerate(given if isinstance(given, tuple) else [given])
        }
        self._tensors = {
            place: values for place, operand in self._operands.items() if (values := values_of(operand)) is not None
        }

    @property
    def opened(self) -> Program | None:
        """With the op's tensors left to be fed, in any shape. None if one run would leave its mark on the next."""
        others = (node for graph in (self.program, *self.program.functions) for node in graph.nodes)
        uses_variables = any(node.op.name in _VARIABLE_MAKERS for node in self.program.nodes)
        for node in (node for node in others if node.op.name not in _OF_VARIABLES):
            if node.op.is_stateful and not (node is self._node and (uses_variables or not _has_handles(node))):
                return None
        inputs = {place: Input(_name(place), self._operands[place].dtype, Shape(None)) for place in self._tensors}
        return _with_nodes(self.program, _with_operands(self._node, inputs))

    def corruptions(self) -> Iterator[Corruption]:
        yield from self._of_tensors()
        yield from self._of_all_tensors()
        yield from self._of_lists()
        yield from self._of_results()
        yield from self._of_variables()
        yield from self._of_attrs()

    def _parameter(self, place: Place) -> str:
        arg = self._node.op.inputs[place[0]]
        return f"{arg.name}[{place[1]}]" if arg.is_list else arg.name

    def _ends_of_lists(self) -> Iterator[Place]:
        """Kernels tend to check a list's first item, and trust the rest."""
        return (place for place in self._operands if not place[1] or (place[0], place[1] + 1) not in self._operands)

    def _of_tensors(self) -> Iterator[Corruption]:
        for place in (place for place in self._ends_of_lists() if place in self._tensors):
            values, dtype = self._tensors[place], self._operands[place].dtype
            for words, change, spoiled in (*misshapen(values, dtype), *wrong_values(values, dtype, self._is_pure)):
                if spoiled.shape != values.shape or not np.array_equal(spoiled, values):
                    yield self._with_tensors(self._parameter(place), words, change, {place: spoiled})

    def _of_all_tensors(self) -> Iterator[Corruption]:
        """These get past the checks that inputs fit each other."""
        fed = {place: values for place, values in self._tensors.items() if isinstance(self._operands[place], Input)}
        shaped = {place: values for place, values in fed.items() if values.ndim and values.size}
        for words, reshape in RESHAPES.items() if len(shaped) > 1 else ():
            yield self._with_tensors("every tensor", words, "form", {at: reshape(x) for at, x in shaped.items()})

    def _with_tensors(self, parameter: str, words: str, change: Change, new: Mapping[Place, Array]) -> Corruption:
        typed = {place: array(values, self._operands[place].dtype) for place, values in new.items()}
        operands = {
            place: _like(self._operands[place], self._parameter(place), values) for place, values in typed.items()
        }
        return Corruption(
            *(parameter, words, change, _with_nodes(self.program, _with_operands(self._node, operands))),
            is_fed=all(isinstance(operand, Input) for operand in operands.values()),
            feeds={_name(place): values for place, values in (self._tensors | typed).items()},
        )

    def _of_lists(self) -> Iterator[Corruption]:
        node = self._node
        for position, (arg, given) in enumerate(zip(node.op.inputs, node.inputs, strict=True)):
            if isinstance(given, tuple) and given and not self._shapes_outputs(arg.number_attr, arg.type_list_attr):
                for words, items in ("lacks an item", given[:-1]), ("has an item more", (*given, given[-1])):
                    changed = replace(node, inputs=(*node.inputs[:position], items, *node.inputs[position + 1 :]))
                    yield Corruption(arg.name, words, "size", _with_nodes(self.program, changed))

    def _of_results(self) -> Iterator[Corruption]:
        """What another op gave, such as a tensor list or a sparse matrix, is stacked twice or not at all."""
        nodes = self.program.nodes
        at = nodes.index(self._node)
        for place in self._ends_of_lists():
            operand, arg = self._operands[place], self._node.op.inputs[place[0]]
            if isinstance(operand, Output) and operand.dtype is not DType.resource and not arg.is_ref:
                if "dataset" in arg.name:  # One function checks these for every op.
                    continue
                pair = self._made("Pack", operand.dtype, (operand, operand))
                no_indices, axis = TensorValue(DType.int32, (0,), ()), TensorValue(DType.int32, (), (0,))
                none = self._made("GatherV2", operand.dtype, pair.outputs[0], no_indices, axis)
                for words, added in ("has an axis more", [pair]), ("is empty", [pair, none]):
                    longer = replace(self.program, nodes=(*nodes[:at], *added, *nodes[at:]))
                    changed = _with_operands(self._node, {place: added[-1].outputs[0]})
                    yield Corruption(self._parameter(place), words, "form", _with_nodes(longer, changed))

    def _made(self, op_name: str, dtype: DType, *inputs: Any) -> Node:
        op, name = self._ops[op_name], f"bad_{op_name.lower()}"
        return Node(name, op, inputs, {}, (Output(name, op.outputs[0].name, None, 0, dtype),))

    def _of_variables(self) -> Iterator[Corruption]:
        nodes = {node.name: node for node in self.program.nodes}
        for place, operand in self._operands.items():
            if not isinstance(operand, Output):
                continue
            assigns = (node for node in nodes.values() if node.op.name in _VARIABLE_MAKERS and node is not self._node)
            assign = next((node for node in assigns if operand in (node.inputs[0], *node.outputs)), None)
            if assign is None or (values := values_of(assign.operands[1])) is None or not values.size:
                continue
            handle = assign.operands[0]
            if not isinstance(handle, Output) or nodes[handle.node].op.name != _VARIABLE_MAKERS[assign.op.name]:
                continue
            maker = nodes[handle.node]
            spoiled = {"holds nothing": RESHAPES["is empty"](np.atleast_1d(values))}
            spoiled |= {"holds a scalar": RESHAPES["is a scalar"](values)} if values.ndim else {}
            if operand.dtype is DType.resource and values.dtype != object and place == (0, 0):
                spoiled["holds another dtype"] = np.ones(values.shape, "int64" if values.dtype == "int8" else "int8")
            for words, new in spoiled.items():
                value = to_value(new)
                declared = replace(maker, attrs={**maker.attrs, "shape": Shape(new.shape), "dtype": value.dtype})
                changed = _with_operands(assign, {(1, 0): _like(assign.operands[1], maker.name, new)})
                yield Corruption(self._parameter(place), words, "size", _with_nodes(self.program, declared, changed))

    def _of_attrs(self) -> Iterator[Corruption]:
        node = self._node
        for attr in (*node.op.signature.required, *node.op.signature.optional):
            value = node.attrs.get(attr.name, attr.default)
            if attr.kind is AttrKind.TYPE:
                spoiled = wrong_dtype(attr, value) if any(x.dtype.is_handle for x in node.operands) else iter(())
            elif self._shapes_outputs(attr.name) or "seed" in attr.name or attr.name in _COMMON_ATTRS:
                continue
            else:
                spoiled = wrong_attrs(attr, value, self._is_pure)
            for words, change, new in spoiled:
                if new != value:
                    changed = replace(node, attrs={**node.attrs, attr.name: new})
                    yield Corruption(attr.name, words, change, _with_nodes(self.program, changed))

    def _shapes_outputs(self, *attr_names: str) -> bool:
        return any(name in arg.attr_names for arg in self._node.op.outputs for name in attr_names)


def values_of(operand: Operand) -> Array | None:
    tensor = operand.value if isinstance(operand, Input) else operand
    return array(tensor.elements, tensor.dtype).reshape(tensor.shape) if isinstance(tensor, TensorValue) else None


def _has_handles(node: Node) -> bool:
    has_refs = any(arg.is_ref for arg in (*node.op.inputs, *node.op.outputs))
    return has_refs or not node.outputs or any(each.dtype.is_handle for each in (*node.operands, *node.outputs))


def _name(place: Place) -> str:
    return "fed_{}_{}".format(*place)


def _like(old: Operand, parameter: str, values: Array) -> Operand:
    """Fed if `old` was, and otherwise a constant."""
    new = to_value(values)
    name = "bad_" + parameter.lower().replace("[", "_").removesuffix("]")
    return Input(name, new.dtype, Shape(new.shape), new) if isinstance(old, Input) else new


def _with_operands(node: Node, new: Mapping[Place, Operand]) -> Node:
    inputs = (
        tuple(new.get((position, item), old) for item, old in enumerate(given))
        if isinstance(given, tuple)
        else new.get((position, 0), given)
        for position, given in enumerate(node.inputs)
    )
    return replace(node, inputs=tuple(inputs))


def _with_nodes(program: Program, *changed: Node) -> Program:
    by_name = {node.name: node for node in changed}
    nodes = tuple(by_name.get(node.name, node) for node in program.nodes)
    fed = {operand.name: operand for node in nodes for operand in node.operands if isinstance(operand, Input)}
    return replace(program, inputs=tuple(fed.values()), nodes=nodes)


def _up_to(program: Program, last: Node) -> Program:
    """Without the nodes that `last` does not need, whose own errors would be taken for its."""
    needed = {last.name}
    for node in reversed(program.nodes):
        if node.name in needed:
            needed |= {*node.after, *(operand.node for operand in node.operands if isinstance(operand, Output))}
    nodes = tuple(node for node in program.nodes if node.name in needed)
    return _with_nodes(replace(program, nodes=nodes, outputs=last.outputs, targets=()))
