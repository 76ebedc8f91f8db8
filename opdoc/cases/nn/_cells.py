"""What LSTM and GRU cells compute. Inputs come in the order of the ops' parameters."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide

Tensors = dict[str, Array]


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def lstm_cell(
    inputs: Tensors, order: str, forget_bias: float = 0, cell_clip: float = 0, use_peephole: bool = False
) -> Tensors:
    """`order` is that of the gates in `w` and `b`."""
    x, cs_prev, h_prev, w, wci, wcf, wco, b = map(wide, inputs.values())
    gates = dict(zip(order, np.split(np.hstack([x, h_prev]) @ w + b, 4, axis=1), strict=True))
    i = sigmoid(gates["i"] + (wci * cs_prev if use_peephole else 0))
    f = sigmoid(gates["f"] + (wcf * cs_prev if use_peephole else 0) + forget_bias)
    ci = np.tanh(gates["c"])
    cs = np.clip(ci * i + cs_prev * f, -cell_clip, cell_clip) if cell_clip > 0 else ci * i + cs_prev * f
    o = sigmoid(gates["o"] + (wco * cs if use_peephole else 0))
    return {"i": i, "cs": cs, "f": f, "o": o, "ci": ci, "co": np.tanh(cs), "h": np.tanh(cs) * o}


def lstm(op: str, inputs: Tensors, **attrs: Any) -> Tensors:
    """The cell or the sequence that `op` belongs to, with that op's order of gates and default bias."""
    order, attrs = gate_order(op), attrs if op.endswith("V2") else {"forget_bias": 1} | attrs
    if inputs["x"].ndim == 2:
        return lstm_cell(inputs, order, **attrs)
    steps = []
    for x in inputs["x"]:
        steps.append(lstm_cell(inputs | {"x": x}, order, **attrs))
        inputs = inputs | {"cs_prev": steps[-1]["cs"], "h_prev": steps[-1]["h"]}
    return {name: np.stack([step[name] for step in steps]) for name in steps[0]}


def gate_order(op: str) -> str:
    return "ifco" if op.endswith("V2") else "icfo"


def gru(inputs: Tensors) -> list[Array]:
    x, h_prev, w_ru, w_c, b_ru, b_c = map(wide, inputs.values())
    reset, update = np.split(sigmoid(np.hstack([x, h_prev]) @ w_ru + b_ru), 2, axis=1)
    candidate = np.tanh(np.hstack([x, h_prev * reset]) @ w_c + b_c)
    return [reset, update, candidate, (1 - update) * candidate + update * h_prev]
