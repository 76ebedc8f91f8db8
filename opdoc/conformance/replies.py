"""What a testee answered, decoded."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.kit.arrays import Array, array, numpy_dtype
from opdoc.model import DType


@dataclass(frozen=True)
class Error:
    code: int  # TensorFlow's status code, or 0.
    message: str


@dataclass(frozen=True)
class Reply:
    outputs: Sequence[Array] = ()
    graph: bytes = b""
    error: Error | None = None
    promised: Sequence[Sequence[int | None] | None] = ()  # From Python: each output's inferred shape.
    eager: "Reply | None" = None  # From Python: the same program, run eagerly.
    lowered: Mapping[str, Any] | None = None  # From the TPU build: the program that it made, for the CPU to run.
    not_run: str = ""  # How far a program got that was accepted but not run.
    skipped: str = ""  # Why the program does not fit the device.


@dataclass(frozen=True)
class Lost:
    """The testee gave no answer."""

    status: str  # "crashed" or "timeout".
    reason: str


def decode_reply(reply: Mapping[str, Any]) -> Reply:
    return Reply(
        outputs=[_decode_tensor(tensor) for tensor in reply.get("outputs", ())],
        graph=base64.b64decode(reply.get("graph", "")),
        error=Error(reply["error"]["code"], reply["error"]["message"]) if "error" in reply else None,
        promised=reply.get("promised", ()),
        eager=decode_reply(reply["eager"]) if "eager" in reply else None,
        lowered=reply.get("lowered"),
        not_run=reply.get("not_run", ""),
        skipped=reply.get("skipped", ""),
    )


def _decode_tensor(tensor: Mapping[str, Any]) -> Array:
    dtype = DType(tensor["dtype"])
    if dtype is DType.string:
        flat = array(list(map(base64.b64decode, tensor["strings"])), dtype)
    else:
        flat = np.frombuffer(base64.b64decode(tensor["data"]), numpy_dtype(dtype))
    return flat.reshape(tensor["shape"])
