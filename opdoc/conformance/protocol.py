"""All that the supervisor and a testee process say to each other.

The worker imports this in the TPU build's environment too, so it uses only the standard library and NumPy.

A testee process runs programs through one binding until its stdin ends. Its working folder is emptied between
requests, and `TENSORFLOW_LIBRARY` is set. Each request is one line of stdin: a `Job` for Python, a `Call` for a
compiled language. Each gets one line on stdout: `REPLY_PREFIX`, then a `ReplyMessage` as JSON. Any other output is
ignored, since ops print too. Before the first request the process sends an empty reply, once TensorFlow is loaded.

The judge finds nodes by the graph's structure, so only placeholders need their names from the program.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

REPLY_PREFIX = "@opdoc "
# Set for a Python worker that is given spoiled inputs. It then ends any job that takes this many seconds, and is
# refused much memory, since a huge size can be valid.
PATIENCE_VARIABLE = "OPDOC_PATIENCE"
RESTART = "restart"  # The line that answers `died`. The process sends an empty reply once it is ready again.


class TensorMessage(TypedDict):
    """It has either `data` or, if its elements are strings, `strings`. Both are row-major."""

    dtype: int  # TensorFlow's number for it.
    shape: list[int]
    data: NotRequired[str]  # Base64 of the bytes as TensorFlow holds them.
    strings: NotRequired[list[str]]  # Base64 of each.


class ErrorMessage(TypedDict):
    code: int  # TensorFlow's status code, or 0 for any other exception.
    message: str


class LoweredProgram(TypedDict):
    """What the TPU build made of a program, for the CPU to run."""

    module: str  # StableHLO, as text.
    fed: list[int]  # Which of the inputs, each followed by a marker (see `worker/lowering.py`), the module takes.
    dtypes: list[str]  # Of the program's outputs, by name.


class ReplyMessage(TypedDict, total=False):
    graph: str  # Base64 of the GraphDef, if the program was built as a graph.
    outputs: list[TensorMessage]  # Empty or absent if it was only built.
    error: ErrorMessage  # In place of those two.
    # The Python worker alone sends the rest.
    inferred_shapes: list[list[int | None] | None]  # Of each output; None for an unknown size or rank.
    eager: "ReplyMessage"  # The same program, run eagerly.
    lowered: LoweredProgram
    not_run: str  # How far a program got that was accepted but not run.
    skipped: str  # Why the program does not fit the device.
    uses_onednn: bool
    more: list["ReplyMessage"]  # One for each of the job's `more_feeds`.
    died: int  # The exit status of the child process that had the request.


@dataclass(frozen=True)
class Call:
    """Asks a compiled testee to run one of its programs, in a new graph and session.

    The line needs no JSON library. It is the program's number, then a space and `NAME:DTYPE:SHAPE:CONTENT` for each
    feed. Every size in SHAPE ends with a comma. CONTENT is `data`, or `strings` with a comma after each:

        12 x:1:2,:AACAPwAAAEA= words:7:1,2,:YQ==,, flag:10::AQ==
    """

    program: int  # A position among the programs that the testee was built with.
    feeds: Mapping[str, TensorMessage]  # The values of `Program.open_inputs`, by name.

    def line(self) -> str:
        words = [str(self.program)]
        for name, tensor in self.feeds.items():
            shape = "".join(f"{size}," for size in tensor["shape"])
            content = "".join(f"{item}," for item in tensor["strings"]) if "strings" in tensor else tensor["data"]
            words.append(f"{name}:{tensor['dtype']}:{shape}:{content}")
        return " ".join(words)


# What the Python worker is to do with a program. `worker/steps.py` has the function for each.
Step = Literal[
    "graph",  # Build a graph and run it in a session; then, if the job says so, run eagerly.
    "eager",  # Run it eagerly, and in no other way.
    "compile",  # Run it as one XLA function.
    "lower-for-tpu",  # Reply with `lowered`.
    "run-lowered",  # Run the job's `lowered` on the CPU.
    "tpu-bridge",  # Have the TPU bridge turn replicated nodes into one computation, which is not run.
    "tpu-core",  # Run it as one XLA function on TPU hardware.
    "tpu-host",  # Run a graph that drives TPU hardware itself.
]


class JobInput(TypedDict):
    name: str  # The placeholder's.
    variable: str  # What the job's source calls it.
    dtype: int
    shape: list[int | None] | None
    source: str  # An expression for its value, unless the job's `feeds` have that.


class GuessSetup(TypedDict):
    libraries: list[str]  # To load before the job's time starts.
    dies_at_sockets: bool  # Whether asking for an internet socket is to end the process.


class Job(TypedDict):
    """Asks the Python worker to run a program, whose source it carries. The line is JSON."""

    step: Step
    placement: str  # The device's; see `opdoc.model.devices`.
    modules: dict[str, str]  # What to import, by the name that the source uses.
    functions: str  # Source that defines the functions that attrs take.
    inputs: list[JobInput]
    body: str  # Source that calls the ops.
    outputs: list[str]  # An expression for each.
    feeds: dict[str, TensorMessage]  # The values of `Program.open_inputs`, by name.
    more_feeds: list[dict[str, TensorMessage]]  # Further runs of the same graph, or of the same compiled function.
    is_run: bool  # False if the "graph" step only builds.
    is_eager: bool  # Whether the "graph" step runs it eagerly too.
    has_state: bool  # Whether resources left by earlier jobs must be dropped first.
    lowered: NotRequired[LoweredProgram]  # For "run-lowered".
    guess: NotRequired[GuessSetup]  # While inputs are being guessed.


def tensor_message(dtype: int, values: np.ndarray[Any, Any]) -> TensorMessage:
    """Strings come as an array of objects, each of them `bytes`."""
    if values.dtype == object:
        return {"dtype": dtype, "shape": list(values.shape), "strings": list(map(encode_bytes, values.flat))}
    return {"dtype": dtype, "shape": list(values.shape), "data": encode_bytes(values.tobytes())}


def tensor_array(tensor: TensorMessage, numpy_dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    if "strings" in tensor:
        return np.array(list(map(base64.b64decode, tensor["strings"])), object).reshape(tensor["shape"])
    return np.frombuffer(base64.b64decode(tensor["data"]), numpy_dtype).reshape(tensor["shape"])


def encode_bytes(data: bytes) -> str:
    return base64.b64encode(data).decode()
