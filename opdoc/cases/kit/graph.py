"""Recording calls such as `g.MatMul(a, b)` as a Program."""

import functools
import itertools
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import operands
from opdoc.cases.kit.arrays import DTypeLike, array, as_dtype, to_value
from opdoc.cases.kit.operands import CaseError, NotApplicable, UnknownName
from opdoc.model import Arg, AttrKind, DType, Op, Shape, TensorValue
from opdoc.model.program import Input, Node, Operand, Output, Program
from opdoc.text.identifiers import snake_case


class Graph:
    """Every op is a method, with the OpDef's names for its parameters.

    A NumPy array is fed through a placeholder; a Python scalar or list becomes a constant. A call returns its output
    (a list for a list, a named tuple for several), or the Node if there is none. Nodes that touch state run in the
    order they were written; `after=[output or node]` orders any other.
    """

    def __init__(self, ops: Mapping[str, Op], function_names: set[str] | None = None) -> None:
        self.ops = ops
        self.nodes: dict[str, Node] = {}
        self.attrs_of: dict[str, dict[str, Any]] = {}  # Every attr of each node: given, inferred and default.
        self._is_function = function_names is not None
        self._function_names = set() if function_names is None else function_names
        self._inputs: dict[str, Input] = {}
        self._fed: dict[tuple[int, TensorValue], tuple[object, Input]] = {}
        self._ancestors: dict[str, set[str]] = {}
        self._refs: set[Output] = set()
        self._last_effect: str | None = None

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not name[0].isupper():
            raise AttributeError(name)
        return functools.partial(self.call, name)

    def call(self, op_name: str, /, *arguments: Any, after: Sequence[Output | Node] = (), **keywords: Any) -> Any:
        if op_name not in self.ops:
            raise UnknownName(f"the case needs {op_name}, which this TensorFlow lacks")
        op = self.ops[op_name]
        given = _bind(op, arguments, keywords)
        grouped = [list(given[arg.name]) if arg.is_list else [given[arg.name]] for arg in op.inputs]
        dtypes = operands.input_dtypes(op, grouped)
        inputs = [
            tuple(self._operand(value, dtype, arg) for value, dtype in zip(values, types, strict=True))
            for arg, values, types in zip(op.inputs, grouped, dtypes, strict=True)
        ]
        passed = (attr for attr in (*op.signature.required, *op.signature.optional) if attr.name in given)
        attrs = {attr.name: operands.attr_value(attr, given[attr.name]) for attr in passed}
        every_attr = {attr.name: attr.default for attr in op.attrs} | operands.inferred_attrs(op, dtypes) | attrs
        _check_dtypes(op, every_attr)

        name = self._fresh(snake_case(op.name))
        results = _results(op, name, every_attr)
        outputs = tuple(itertools.chain.from_iterable(results))
        self._refs.update(
            output for arg, part in zip(op.outputs, results, strict=True) if arg.is_ref for output in part
        )
        waits_for = self._order(name, op, [operand for group in inputs for operand in group], outputs, after)
        shaped = tuple(group if arg.is_list else group[0] for arg, group in zip(op.inputs, inputs, strict=True))
        self.nodes[name] = Node(name, op, shaped, attrs, outputs, waits_for)
        self.attrs_of[name] = every_attr

        values = [part if arg.is_list else part[0] for arg, part in zip(op.outputs, results, strict=True)]
        if len(values) > 1:
            return _tuple_type(tuple(arg.name for arg in op.outputs))(*values)
        return values[0] if values else self.nodes[name]

    def constant(self, values: object, dtype: DTypeLike | None = None) -> TensorValue:
        """A constant with a dtype of its own: an array that must not be fed, or a list that is not int32 or float32."""
        return to_value(np.asarray(values) if dtype is None else array(values, dtype))

    def placeholder(self, dtype: DTypeLike, shape: Sequence[int | None] | None = None, name: str = "x") -> Input:
        """An input with no value, for a graph that is only built."""
        return self._input(name, as_dtype(dtype), operands.as_shape(shape), None)

    def variable(self, value: Any, name: str = "variable") -> Output:
        """The handle of a new resource variable that holds the array `value`."""
        shared_name = self._fresh(name, {attrs.get("shared_name", b"").decode() for attrs in self.attrs_of.values()})
        handle: Output = self.VarHandleOp(dtype=value.dtype, shape=value.shape, shared_name=shared_name)
        self.AssignVariableOp(handle, self._operand(value, as_dtype(value.dtype), Arg(name)))
        return handle

    def function(self, name: str, body: Callable[..., Any], **parameters: Any) -> Program:
        """A value for a func attr. `body(f, *inputs)` builds in a Graph `f`, and returns an operand or several.

        Each parameter is a dtype, or `(dtype, shape)`: `g.function("inc", lambda f, x: f.AddV2(x, 1), x="int32")`.
        """
        name = self._fresh(name)
        self._function_names.add(name)
        inner = Graph(self.ops, self._function_names)
        specs = {key: spec if isinstance(spec, tuple) else (spec, None) for key, spec in parameters.items()}
        returned = body(inner, *(inner.placeholder(dtype, shape, key) for key, (dtype, shape) in specs.items()))
        results = returned if isinstance(returned, list | tuple) else [] if isinstance(returned, Node) else [returned]
        outputs = (item if isinstance(item, Operand) else inner.constant(item) for item in results)
        return inner.program(name, tuple(outputs))

    def program(self, name: str, outputs: Sequence[Operand]) -> Program:
        """Every node runs: those that no output depends on become targets."""
        covered = {output.node for output in outputs if isinstance(output, Output)}.union(*self._ancestors.values())
        targets = tuple(node for node in self.nodes if node not in covered)
        return Program(name, tuple(self._inputs.values()), tuple(self.nodes.values()), tuple(outputs), targets)

    def depends_on(self, output: Output, op_name: str) -> bool:
        """Whether a node of that op, or one whose function calls it, runs before `output` is made."""
        return Program("", (), (self.nodes[output.node], *self.ancestors(output)), ()).calls(op_name)

    def ancestors(self, output: Output) -> list[Node]:
        """The nodes that must run before the one that makes `output`, in the order they were written."""
        return [node for name, node in self.nodes.items() if name in self._ancestors[output.node]]

    def _fresh(self, stem: str, taken: Iterable[str] = ()) -> str:
        used = {*self.nodes, *self._inputs, *self._function_names, *taken}
        return next(name for name in (stem, *(f"{stem}_{n}" for n in range(2, len(used) + 3))) if name not in used)

    def _input(self, stem: str, dtype: DType, shape: Shape, value: TensorValue | None) -> Input:
        name = self._fresh(stem.lower().strip("_"))
        self._inputs[name] = Input(name, dtype, shape, value)
        return self._inputs[name]

    def _operand(self, value: Any, dtype: DType, arg: Arg) -> Operand:
        own = operands.own_dtype(value)
        is_array = isinstance(value, np.ndarray | np.generic)
        if own not in (None, dtype) and not (is_array and arg.dtype):
            raise CaseError(f"{arg.name} should be {dtype.name}, not {own and own.name}")
        if isinstance(value, Output) and value not in getattr(self.nodes.get(value.node), "outputs", ()):
            raise CaseError(f"{arg.name} belongs to another graph; functions capture nothing")
        if isinstance(value, Operand):
            return value
        return self._feed(value, dtype, arg) if is_array and not self._is_function else to_value(array(value, dtype))

    def _feed(self, value: Any, dtype: DType, arg: Arg) -> Input:
        tensor = to_value(array(value, dtype))
        # The array is kept so that its id is not reused.
        if (id(value), tensor) not in self._fed:
            self._fed[id(value), tensor] = value, self._input(arg.name, dtype, Shape(tensor.shape), tensor)
        return self._fed[id(value), tensor][1]

    def _order(
        self, name: str, op: Op, inputs: list[Operand], outputs: Sequence[Output], after: Sequence[Output | Node]
    ) -> tuple[str, ...]:
        """Records what the node depends on, and returns the control dependencies that it needs."""
        produced = [operand for operand in inputs if isinstance(operand, Output)]
        ancestors = {ancestor for output in produced for ancestor in (output.node, *self._ancestors[output.node])}
        earlier = [item.node if isinstance(item, Output) else item.name for item in after]
        uses_state = any(operand.dtype is DType.resource for operand in inputs) or not self._refs.isdisjoint(produced)
        only_declares = bool(outputs) and all(output.dtype.is_handle or output in self._refs for output in outputs)
        if uses_state or not outputs or (op.is_stateful and not only_declares):
            earlier += [self._last_effect] if self._last_effect else []
            self._last_effect = name
        waits_for = tuple(node for node in dict.fromkeys(earlier) if node not in ancestors)
        self._ancestors[name] = ancestors.union(waits_for, *(self._ancestors[node] for node in waits_for))
        return waits_for


def _bind(op: Op, arguments: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    names = [parameter.name for parameter in op.signature.parameters]
    given = dict(zip(names, arguments, strict=False)) | keywords
    if len(given) != len(arguments) + len(keywords):
        raise CaseError(f"{op.name} got too many arguments, or one twice; it takes {', '.join(names)}")
    for name in given.keys() - names:
        if name in op.attrs_by_name:
            raise CaseError(f"{op.name} infers {name} from its inputs")
        raise UnknownName(f"the case sets {op.name}.{name}, which this TensorFlow lacks")
    for name in names[: len(op.inputs) + len(op.signature.required)]:
        if name not in given:
            raise CaseError(f"{op.name} needs {name}")
    return given


def _check_dtypes(op: Op, attrs: Mapping[str, Any]) -> None:
    for attr in op.attrs:
        if attr.kind is AttrKind.TYPE and attr.allowed:
            for dtype in attrs[attr.name] if attr.is_list else filter(None, [attrs[attr.name]]):
                if dtype not in attr.allowed:
                    raise NotApplicable(f"the case needs {op.name} with {attr.name}={dtype.name}, which is not allowed")


def _results(op: Op, node: str, attrs: Mapping[str, Any]) -> list[list[Output]]:
    index = itertools.count()
    return [
        [
            Output(node, arg.name, item if arg.is_list else None, next(index), dtype)
            for item, dtype in enumerate(operands.output_dtypes(arg, attrs))
        ]
        for arg in op.outputs
    ]


@functools.cache
def _tuple_type(fields: tuple[str, ...]) -> Any:
    return namedtuple("Outputs", fields, rename=True)
