"""Lowering an example for the TPU in the TPU build, and running the result on the CPU in the ordinary one."""

import re
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from opdoc.conformance.worker.compiling import with_effects
from opdoc.conformance.worker.example import Example, Job, Reply, encode_values

# The compiler drops the inputs that it needs as constants, and does not say which. So a marker follows each input,
# and shows in the lowered program's signature where that input is or was.
_MARKER_SHAPE = (1,) * 9
_MARKER_TYPE = "1x" * len(_MARKER_SHAPE) + "i1"
_CALL_MODULE_VERSION = 9


def lower(example: Example, job: Job) -> Reply:
    function = tf.function(lambda *marked: with_effects(example, *marked[::2]), jit_compile=True, autograph=False)
    arguments = _marked(example.values())
    outputs = function.get_concrete_function(*arguments).structured_outputs
    try:
        module = function.experimental_get_compiler_ir(*arguments)(stage="stablehlo", platform_name="TPU")
    except ValueError as refusal:
        raise tf.errors.UnimplementedError(None, None, _compiler_message(refusal)) from None
    fed: list[int] = []
    position = 0
    for parameter in re.findall(r"%arg\d+: tensor<(\w+)", module.partition(" @main(")[2].partition("\n")[0]):
        is_marker = parameter == _MARKER_TYPE
        fed.append(position + is_marker)
        position += 2 * is_marker
    return {"lowered": {"module": module, "fed": fed, "dtypes": [output.dtype.name for output in outputs]}}


def run_lowered(example: Example, job: Job) -> Reply:
    lowered = job["lowered"]
    if re.search(r"stablehlo\.(all_to_all|collective_permute)", lowered["module"]):
        return {"not_run": "it exchanges data between replicas"}  # Which would crash the CPU's runtime.
    arguments = _marked(example.values())
    dtypes = list(map(tf.as_dtype, lowered["dtypes"]))
    try:
        outputs = xla.call_module(
            [arguments[position] for position in lowered["fed"]],
            version=_CALL_MODULE_VERSION,
            module=_loadable(lowered["module"]),
            Tout=dtypes,
            Sout=[tf.TensorShape(None)] * len(dtypes),
            platforms=["CPU"],
        )
    except tf.errors.OpError as error:
        return {"not_run": error.message}
    return encode_values(outputs)


def _marked(inputs: list[Any]) -> list[Any]:
    marker = tf.zeros(_MARKER_SHAPE, tf.bool)
    return [item for tensor in inputs for item in (tensor, marker)]


def _loadable(module: str) -> str:
    """Spells the error function as the dialects that XlaCallModule loads do."""
    return re.sub(r"mhlo\.erf (%\S+) : (tensor<\w+>)", r"chlo.erf \1 : \2 -> \2", module)


def _compiler_message(refusal: ValueError) -> str:
    """Without the wrapping that TensorFlow gives it."""
    wrapped = re.fullmatch(r"Failed getting HLO text: '(.*)'", str(refusal), re.DOTALL)
    return wrapped[1] if wrapped else str(refusal)
