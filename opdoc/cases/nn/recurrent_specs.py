"""Fused LSTM and GRU cells and their gradients, on generated inputs.

There are `t` steps, `n` examples, `d` features and `m` cells.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, OneOf, Size, Tensor, spec
from opdoc.cases.nn._cells import Tensors, gate_order, gru, lstm
from opdoc.model import DType

LSTM_INPUTS = ("x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b")
GRU_INPUTS = ("x", "h_prev", "w_ru", "w_c", "b_ru", "b_c")
UPSTREAM = ("cs_grad", "h_grad", "d_h")
SIZES = {"t": Size(1, 5), "n": Size(1, 37), "d": Size(1, 67), "m": Size(1, 37)}


def _tensors(special: Any, **shapes: str) -> dict[str, Any]:
    """Small weights keep the gates from saturating."""
    widths = {"joined": lambda d, m: d + m, "two": lambda m: 2 * m, "four": lambda m: 4 * m}
    return SIZES | widths | {name: Tensor(shape, -1, 1, special=special) for name, shape in shapes.items()}


def _lstm_domain(x: str, special: str) -> dict[str, Any]:
    return _tensors(special, x=x, h_prev="n m", w="joined four", wci="m", wcf="m", wco="m", b="four") | {
        "cs_prev": Tensor("n m", special="all" if special == "all" else "none"),
        "seq_len_max": lambda t: OneOf(t, t - 1 or 1),
    }


def _lstm(op: str, **entries: Any) -> tuple[Array, ...]:
    attrs = {name: entries[name] for name in ("forget_bias", "cell_clip", "use_peephole") if name in entries}
    outputs = lstm(op, {name: entries[name] for name in LSTM_INPUTS}, **attrs)
    for each in outputs.values() if "seq_len_max" in entries else ():
        each[entries["seq_len_max"] :] = 0
    return tuple(outputs.values())


def _gate_terms(x: Array, h_prev: Array, *weights: Array) -> Any:
    """About the size of a gate's terms, to which its error is relative."""
    inputs = max(_largest(x), _largest(h_prev), 1)
    return 1 + inputs * max(_largest(np.linalg.norm(np.atleast_2d(np.nan_to_num(each)), axis=0)) for each in weights)


def _largest(x: Array) -> Any:
    return abs(x).max(initial=0, where=~np.isnan(x))


CLIPPED = {"forget_bias": OneOf(1.0, 0.0, -2.0), "cell_clip": OneOf(3.0, 0.25, -1.0)}
OF_GATES = Accuracy(lambda x, cs_prev, h_prev, w, b: _gate_terms(x, h_prev, w, b) + _largest(cs_prev))
spec("LSTMBlockCell", domain=_lstm_domain("n d", "all") | CLIPPED, reference=_lstm, accuracy=OF_GATES)
spec("BlockLSTM", "BlockLSTMV2", domain=_lstm_domain("t n d", "all") | CLIPPED, reference=_lstm, accuracy=OF_GATES)


def _back_one_step(at: Tensors, order: str, use_peephole: bool, sign: int) -> tuple[Array, Array, list[Array]]:
    """The gradients of the last state, of the gates and of the peepholes. `sign` is that of what is subtracted."""
    i, f, o, ci, co, cs_prev = (at[name] for name in ("i", "f", "o", "ci", "co", "cs_prev"))
    to_o = o * (1 + sign * o) * at["h_grad"] * co
    to_cs = (1 + sign * co**2) * at["h_grad"] * o + at["cs_grad"] + (to_o * at["wco"] if use_peephole else 0)
    to_i, to_f = i * (1 + sign * i) * to_cs * ci, f * (1 + sign * f) * to_cs * cs_prev
    gates = {"i": to_i, "c": (1 + sign * ci**2) * to_cs * i, "f": to_f, "o": to_o}
    to_state = to_cs * f + (to_i * at["wci"] + to_f * at["wcf"] if use_peephole else 0)
    seen = (to_i * cs_prev, to_f * cs_prev, to_o * at["cs"])
    peepholes = [each.sum(axis=0) if use_peephole else np.zeros(each.shape[1]) for each in seen]
    return to_state, np.hstack([gates[name] for name in order]), peepholes


def _through_cell(op: str, use_peephole: bool, sign: int = -1, **at: Array) -> tuple[Array, ...]:
    to_state, to_gates, peepholes = _back_one_step(at, gate_order(op), use_peephole, sign)
    return to_state, to_gates, *peepholes


def _through_steps(op: str, use_peephole: bool, seq_len_max: int, sign: int = -1, **at: Array) -> tuple[Array, ...]:
    to_x, to_state, to_h = (np.zeros(at[name].shape) for name in ("x", "cs_prev", "h_prev"))
    to_weights = [np.zeros(at[name].shape) for name in ("w", "wci", "wcf", "wco", "b")]
    states, outputs = [at["cs_prev"], *at["cs"]], [at["h_prev"], *at["h"]]
    for step in reversed(range(seq_len_max)):
        now = at | {name: each[step] for name, each in at.items() if each.ndim == 3} | {"cs_prev": states[step]}
        now |= {"cs_grad": now["cs_grad"] + to_state, "h_grad": now["h_grad"] + to_h}
        to_state, to_gates, peepholes = _back_one_step(now, gate_order(op), use_peephole, sign)
        to_x[step], to_h = np.hsplit(to_gates @ at["w"].T, [to_x.shape[-1]])
        shares = np.hstack([now["x"], outputs[step]]).T @ to_gates, *peepholes, to_gates.sum(axis=0)
        to_weights = [total + share for total, share in zip(to_weights, shares, strict=True)]
    return to_x, to_state, to_h, *to_weights


def _terms_of(gradient: Callable[..., Any]) -> Accuracy:
    def scale(op: str, dtype: DType, **entries: Any) -> Any:
        sizes = {name: abs(each) if isinstance(each, np.ndarray) else each for name, each in entries.items()}
        terms, info = gradient(op, sign=1, **sizes), limits(dtype)
        # A gradient on the way may overflow, or be rounded to a subnormal number.
        may_overflow = max(_largest(each) for name, each in sizes.items() if name in UPSTREAM) > info.max / 64
        return tuple(each + (np.inf if may_overflow else 4 * float(info.tiny)) for each in terms)

    return Accuracy(scale)


def _saved(*names: str) -> dict[str, Any]:
    """Inputs that are the outputs of the forward op."""
    return {name: lambda forward, key=name: forward[key] for name in names}


def _lstm_backward_domain(steps: str) -> dict[str, Any]:
    return {
        **_lstm_domain(f"{steps} n d", "in range"),
        **dict.fromkeys(("cs_grad", "h_grad"), Tensor(f"{steps} n m")),
        "forward": lambda x, cs_prev, h_prev, w, wci, wcf, wco, b, use_peephole, op: lstm(
            op,
            dict(zip(LSTM_INPUTS, (x, cs_prev, h_prev, w, wci, wcf, wco, b), strict=True)),
            use_peephole=use_peephole,
        ),
        **_saved("i", "cs", "f", "o", "ci", "co", "h"),
    }


spec("LSTMBlockCellGrad", domain=_lstm_backward_domain(""), reference=_through_cell, accuracy=_terms_of(_through_cell))
spec(
    "BlockLSTMGrad",
    "BlockLSTMGradV2",
    domain=_lstm_backward_domain("t"),
    reference=_through_steps,
    accuracy=_terms_of(_through_steps),
)


def _gru(x: Array, h_prev: Array, w_ru: Array, w_c: Array, b_ru: Array, b_c: Array) -> tuple[Array, ...]:
    return tuple(gru(dict(zip(GRU_INPUTS, (x, h_prev, w_ru, w_c, b_ru, b_c), strict=True))))


def _through_gru(op: str, sign: int = -1, **at: Array) -> tuple[Array, ...]:
    h_prev, r, u, c, upstream = (at[name] for name in ("h_prev", "r", "u", "c", "d_h"))
    to_c = upstream * (1 + sign * u) * (1 + sign * c**2)
    to_x, to_reset_h = np.hsplit(to_c @ at["w_c"].T, [at["x"].shape[1]])
    to_gates = np.hstack(
        [to_reset_h * h_prev * r * (1 + sign * r), upstream * (h_prev + sign * c) * u * (1 + sign * u)]
    )
    more_to_x, to_h = np.hsplit(to_gates @ at["w_ru"].T, [at["x"].shape[1]])
    return to_x + more_to_x, to_h + to_reset_h * r + upstream * u, to_c, to_gates


_gru_domain = partial(_tensors, x="n d", h_prev="n m", w_ru="joined two", w_c="joined m", b_ru="two", b_c="m")
spec(
    "GRUBlockCell",
    domain=_gru_domain("all"),
    reference=_gru,
    accuracy=Accuracy(lambda x, h_prev, w_ru, w_c, b_ru, b_c: _gate_terms(x, h_prev, w_ru, w_c, b_ru, b_c)),
)
spec(
    "GRUBlockCellGrad",
    domain={
        **_gru_domain("in range"),
        "d_h": Tensor("n m"),
        "forward": lambda x, h_prev, w_ru, w_c, b_ru, b_c: dict(
            zip("ruch", _gru(x, h_prev, w_ru, w_c, b_ru, b_c), strict=True)
        ),
        **_saved("r", "u", "c"),
    },
    reference=_through_gru,
    accuracy=_terms_of(_through_gru),
)
