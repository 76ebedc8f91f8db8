"""A case's Python source, ready to run on any tensors."""

import contextlib
import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from opdoc.conformance.protocol import Job, ReplyMessage, TensorMessage, tensor_array, tensor_message


class Example:
    def __init__(self, job: Job) -> None:
        self._inputs = job["inputs"]
        self._feeds = [{name: _decode(own[name]) for name in own} for own in (job["feeds"], *job["more_feeds"])]
        self._body = compile(job["body"], "<example>", "exec")
        self._outputs = compile(f"[{', '.join(job['outputs'])}]", "<example>", "eval")
        self.names = {"tf": tf} | {name: importlib.import_module(module) for name, module in job["modules"].items()}
        exec(job["functions"], self.names)

    def specs(self) -> list[Any]:
        return [tf.TensorSpec(item["shape"], tf.as_dtype(item["dtype"]), item["name"]) for item in self._inputs]

    def values(self, run: int = 0) -> list[Any]:
        """The inputs as eager tensors."""
        return [
            tf.constant(value, tf.as_dtype(item["dtype"])) if isinstance(value, np.ndarray) else value
            for item, value in zip(self._inputs, self._given(run), strict=True)
        ]

    def arrays(self, run: int) -> list[Any]:
        """The inputs as a session takes them."""
        return [value if isinstance(value, np.ndarray) else value.numpy() for value in self._given(run)]

    def _given(self, run: int) -> list[Any]:
        feeds = self._feeds[run]
        return [
            feeds[item["name"]] if item["name"] in feeds else eval(item["source"], self.names) for item in self._inputs
        ]

    def each_run(self, work: Callable[[list[Any]], ReplyMessage], *, as_arrays: bool = False) -> ReplyMessage:
        """Does `work` on each set of inputs."""
        inputs = map(self.arrays if as_arrays else self.values, range(len(self._feeds)))
        first, *more = (catching_errors(partial(work, own)) for own in inputs)
        return first | {"more": more} if more else first

    def build(self, placement: str = "") -> tuple[Any, list[Any], list[Any]]:
        """A new graph that holds the example, its placeholders and its outputs."""
        with tf.Graph().as_default() as graph, placed_on(placement):
            placeholders = [_placeholder(graph, spec) for spec in self.specs()]
            return graph, placeholders, self(*placeholders)

    def __call__(self, *tensors: Any) -> list[Any]:
        names = self.names | {item["variable"]: tensor for item, tensor in zip(self._inputs, tensors, strict=True)}
        exec(self._body, names)
        outputs: list[Any] = eval(self._outputs, names)
        return outputs


def placed_on(placement: str) -> Any:
    return tf.device(placement) if placement else contextlib.nullcontext()


def last_operations(graph: Any) -> list[Any]:
    """The operations that nothing else waits for. Running them runs the whole graph."""
    operations = graph.get_operations()
    awaited = {earlier for op in operations for earlier in (*(tensor.op for tensor in op.inputs), *op.control_inputs)}
    return [op for op in operations if op not in awaited and op.type != "Placeholder"]


def catching_errors(work: Callable[[], ReplyMessage]) -> ReplyMessage:
    try:
        return work()
    except tf.errors.OpError as error:
        return {"error": {"code": error.error_code, "message": error.message}}
    except Exception as error:
        return {"error": {"code": 0, "message": f"{type(error).__name__}: {error}"}}


def encode_outputs(tensors: Sequence[Any], values: Sequence[Any]) -> ReplyMessage:
    """`tensors` give the dtypes, and the shapes that inference promised."""
    return {
        "outputs": [_encode(tensor.dtype.base_dtype, value) for tensor, value in zip(tensors, values, strict=True)],
        "inferred_shapes": [None if tensor.shape.rank is None else tensor.shape.as_list() for tensor in tensors],
    }


def encode_values(tensors: Sequence[Any]) -> ReplyMessage:
    return encode_outputs(tensors, [tensor.numpy() for tensor in tensors])


def _encode(dtype: Any, value: Any) -> TensorMessage:
    return tensor_message(dtype.as_datatype_enum, np.asarray(value, dtype=object if dtype == tf.string else None))


def _decode(tensor: TensorMessage) -> Any:
    return tensor_array(tensor, tf.as_dtype(tensor["dtype"]).as_numpy_dtype)


def _placeholder(graph: Any, spec: Any) -> Any:
    """In a third of the time that `tf.compat.v1.placeholder` takes."""
    attrs = {
        "dtype": tf.compat.v1.AttrValue(type=spec.dtype.as_datatype_enum),
        "shape": tf.compat.v1.AttrValue(shape=spec.shape.as_proto()),
    }
    return graph.create_op("Placeholder", [], name=spec.name, attrs=attrs).outputs[0]
