"""What a testee answered, with its tensors as arrays."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from opdoc.cases.kit.arrays import Array, array, as_dtype, numpy_dtype
from opdoc.conformance.protocol import LoweredProgram, ReplyMessage, TensorMessage, tensor_array, tensor_message
from opdoc.model import DType


@dataclass(frozen=True)
class Error:
    code: int  # TensorFlow's status code, or 0.
    message: str


@dataclass(frozen=True)
class Reply:
    """`protocol.ReplyMessage` says what each field means."""

    outputs: Sequence[Array] = ()
    graph: bytes = b""
    error: Error | None = None
    inferred_shapes: Sequence[Sequence[int | None] | None] = ()
    eager: "Reply | None" = None
    lowered: LoweredProgram | None = None
    not_run: str = ""
    skipped: str = ""
    uses_onednn: bool = False
    more: Sequence["Reply"] = ()


@dataclass(frozen=True)
class NoReply:
    """The program was never sent to a testee process, or the process did not survive it."""

    status: str  # What its result gets: any status but "passed" and "known-fault".
    reason: str


def decode_reply(reply: ReplyMessage) -> Reply:
    return Reply(
        outputs=[_decode_tensor(tensor) for tensor in reply.get("outputs", ())],
        graph=base64.b64decode(reply.get("graph", "")),
        error=Error(**reply["error"]) if "error" in reply else None,
        inferred_shapes=reply.get("inferred_shapes", ()),
        eager=decode_reply(reply["eager"]) if "eager" in reply else None,
        lowered=reply.get("lowered"),
        not_run=reply.get("not_run", ""),
        skipped=reply.get("skipped", ""),
        uses_onednn=reply.get("uses_onednn", False),
        more=[decode_reply(other) for other in reply.get("more", ())],
    )


def encode_tensor(values: Array) -> TensorMessage:
    dtype = as_dtype(values.dtype)
    return tensor_message(dtype.value, array(values, dtype))


def _decode_tensor(tensor: TensorMessage) -> Array:
    return tensor_array(tensor, numpy_dtype(DType(tensor["dtype"])))
