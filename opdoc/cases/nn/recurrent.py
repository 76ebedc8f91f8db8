"""Fused LSTM and GRU cells, and their gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.nn._cells import Tensors, gru, lstm
from opdoc.cases.references.derivatives import backprop

PEEPHOLES = ("wci", "wcf", "wco")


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


LSTMS = {"LSTMBlockCell": (), "BlockLSTM": (2,), "BlockLSTMV2": (2,)}  # The number of steps, for a sequence.


def check_lstm(g: Builder, steps: tuple[int, ...], **attrs: Any) -> None:
    inputs = lstm_inputs(g, *steps)
    g.expect(g.op(*steps, **inputs, **attrs), lstm(g.op_name, inputs, **attrs).values())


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
        outputs = lstm(g.op_name, moved, use_peephole=True)
        return np.asarray(outputs["cs"] * wide(upstream["cs_grad"]) + outputs["h"] * wide(upstream["h_grad"]))

    forward = {
        name: g.array(x) for name, x in lstm(g.op_name, inputs, use_peephole=True).items() if steps or name != "h"
    }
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


@case("GRUBlockCell")
def of_two_units(g: Builder) -> None:
    inputs = gru_inputs(g)
    g.expect(g.op(**inputs), gru(inputs))


@case("GRUBlockCellGrad")
def through_two_units(g: Builder) -> None:
    inputs, upstream = gru_inputs(g), g.sample(1, 2)
    x, state, *biases = gradients(lambda moved: gru(moved)[3] * upstream, inputs, "x", "h_prev", "b_c", "b_ru")
    g.expect(g.op(*inputs.values(), *map(g.array, gru(inputs)[:3]), upstream), [x, state, *([bias] for bias in biases)])
