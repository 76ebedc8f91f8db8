"""Fused LSTM and GRU cells, and their gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.derivatives import backprop

Tensors = dict[str, Array]
PEEPHOLES = ("wci", "wcf", "wco")


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def samples(g: Builder, **shapes: tuple[int, ...]) -> Tensors:
    return {name: g.sample(*shape, high=1) for name, shape in shapes.items()}


def gradients(loss: Callable[[Tensors], Array], inputs: Tensors, *names: str) -> list[Array]:
    def gradient(name: str) -> Array:
        return backprop(lambda moved: loss(inputs | {name: moved}), inputs[name])

    return [gradient(name) for name in names]


def lstm_inputs(g: Builder, *steps: int) -> Tensors:
    """One example with one feature, and two cells."""
    peepholes = dict.fromkeys(PEEPHOLES, (2,))
    return samples(g, x=(*steps, 1, 1), cs_prev=(1, 2), h_prev=(1, 2), w=(3, 8), **peepholes, b=(8,))


def lstm_cell(
    inputs: Tensors, order: str, forget_bias: float = 0, cell_clip: float = 0, use_peephole: bool = False
) -> Tensors:
    """`order` is that of the gates in `w` and `b`."""
    x, cs_prev, h_prev, w, wci, wcf, wco, b = map(wide, inputs.values())
    gates = dict(zip(order, np.split(np.hstack([x, h_prev]) @ w + b, 4, axis=1), strict=True))
    i = sigmoid(gates["i"] + use_peephole * wci * cs_prev)
    f = sigmoid(gates["f"] + use_peephole * wcf * cs_prev + forget_bias)
    ci = np.tanh(gates["c"])
    cs = np.clip(ci * i + cs_prev * f, -cell_clip, cell_clip) if cell_clip else ci * i + cs_prev * f
    o = sigmoid(gates["o"] + use_peephole * wco * cs)
    return {"i": i, "cs": cs, "f": f, "o": o, "ci": ci, "co": np.tanh(cs), "h": np.tanh(cs) * o}


def lstm(g: Builder, inputs: Tensors, **attrs: Any) -> Tensors:
    """The cell or the sequence that the op under test belongs to, with that op's order of gates and default bias."""
    order, attrs = ("ifco", attrs) if g.op_name.endswith("V2") else ("icfo", {"forget_bias": 1} | attrs)
    if inputs["x"].ndim == 2:
        return lstm_cell(inputs, order, **attrs)
    steps = []
    for x in inputs["x"]:
        steps.append(lstm_cell(inputs | {"x": x}, order, **attrs))
        inputs = inputs | {"cs_prev": steps[-1]["cs"], "h_prev": steps[-1]["h"]}
    return {name: np.stack([step[name] for step in steps]) for name in steps[0]}


LSTMS = {"LSTMBlockCell": (), "BlockLSTM": (2,), "BlockLSTMV2": (2,)}  # The number of steps, for a sequence.


def check_lstm(g: Builder, steps: tuple[int, ...], **attrs: Any) -> None:
    inputs = lstm_inputs(g, *steps)
    g.expect(g.op(*steps, **inputs, **attrs), lstm(g, inputs, **attrs).values())


@case(LSTMS, dtype="float32")
def of_two_cells(g: Builder, steps: tuple[int, ...]) -> None:
    check_lstm(g, steps)


@case(LSTMS)
def clipped_with_peepholes(g: Builder, steps: tuple[int, ...]) -> None:
    check_lstm(g, steps, cell_clip=0.125, use_peephole=True)


def lstm_backward(g: Builder, *steps: int) -> tuple[Any, Callable[..., list[Array]]]:
    """The op's outputs, and a function that gives the true gradients of the inputs that it is asked for."""
    inputs, upstream = lstm_inputs(g, *steps), samples(g, cs_grad=(*steps, 1, 2), h_grad=(*steps, 1, 2))

    def loss(moved: Tensors) -> Array:
        outputs = lstm(g, moved, use_peephole=True)
        return np.asarray(outputs["cs"] * wide(upstream["cs_grad"]) + outputs["h"] * wide(upstream["h_grad"]))

    forward = {name: g.array(x) for name, x in lstm(g, inputs, use_peephole=True).items() if steps or name != "h"}
    found = g.op(*steps, **inputs, **forward, **upstream, use_peephole=True)
    return found, lambda *names: gradients(loss, inputs, *names)


@case("LSTMBlockCellGrad", dtype="float32")
def through_one_step(g: Builder) -> None:
    found, gradients_of = lstm_backward(g)
    state, bias, *peepholes = gradients_of("cs_prev", "b", *PEEPHOLES)
    g.expect(found, [state, [bias], *peepholes])


@case("BlockLSTMGrad", "BlockLSTMGradV2", dtype="float32")
def through_two_steps(g: Builder) -> None:
    found, gradients_of = lstm_backward(g, 2)
    g.expect(found, gradients_of("x", "cs_prev", "h_prev", "w", *PEEPHOLES, "b"))


def gru_inputs(g: Builder) -> Tensors:
    return samples(g, x=(1, 1), h_prev=(1, 2), w_ru=(3, 4), w_c=(3, 2), b_ru=(4,), b_c=(2,))


def gru(inputs: Tensors) -> list[Array]:
    x, h_prev, w_ru, w_c, b_ru, b_c = map(wide, inputs.values())
    reset, update = np.split(sigmoid(np.hstack([x, h_prev]) @ w_ru + b_ru), 2, axis=1)
    candidate = np.tanh(np.hstack([x, h_prev * reset]) @ w_c + b_c)
    return [reset, update, candidate, (1 - update) * candidate + update * h_prev]


@case("GRUBlockCell")
def of_two_units(g: Builder) -> None:
    inputs = gru_inputs(g)
    g.expect(g.op(**inputs), gru(inputs))


@case("GRUBlockCellGrad")
def through_two_units(g: Builder) -> None:
    inputs, upstream = gru_inputs(g), g.sample(1, 2)
    x, state, *biases = gradients(lambda moved: gru(moved)[3] * upstream, inputs, "x", "h_prev", "b_c", "b_ru")
    g.expect(g.op(*inputs.values(), *map(g.array, gru(inputs)[:3]), upstream), [x, state, *([bias] for bias in biases)])
