"""Lowering an example for the TPU in the TPU build, and running the result on the CPU in the ordinary one."""

import re
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.core.framework import types_pb2
from tensorflow.python import pywrap_mlir

from opdoc.conformance.protocol import Job, ReplyMessage
from opdoc.conformance.worker.compiling import with_effects
from opdoc.conformance.worker.example import Example, encode_values, last_operations

# The compiler drops the inputs that it needs as constants, and does not say which. So a marker follows each input,
# and shows in the lowered program's signature where that input is or was.
_MARKER_SHAPE = (1,) * 9
# How TensorFlow's MLIR bridge turns variables into arguments and results, and then lowers for the TPU.
_VARIABLE_PASSES = (
    "tf-standard-pipeline",
    "func.func(tf-device-decompose-resource-ops)",
    "tf-promote-var-handles-to-args",
    "tf-shape-inference",
    "tf-promote-resources-to-args",
    "xla-legalize-tf{device-type=XLA_TPU_JIT prefer-tf2xla=true use-tf2xla-fallback=true legalize-chlo=true}",
    "canonicalize",
    "hlo-legalize-to-stablehlo",
)
_MLIR_DTYPES = {"i1": "bool", "bf16": "bfloat16", "complex<f32>": "complex64", "complex<f64>": "complex128"}
_CALL_MODULE_VERSION = 9
_ANY = "?"  # A dynamic size.
# Once the types are static, these would be treated as if the size were its bound.
_USES_DYNAMIC_SIZE = r"[gs]et_dimension_size [^:]*: \(tensor<[\dx]*\?"
_EMPTY_AND_DYNAMIC = r"tensor<[\d?x]*(?<!\d)0x[\w?<>]+, #stablehlo\.bounds"


def lower(example: Example, job: Job) -> ReplyMessage:
    function = tf.function(lambda *marked: with_effects(example, *marked[::2]), jit_compile=True, autograph=False)
    arguments = _marked(example.values())
    traced = function.get_concrete_function(*arguments)
    if any(op.type == "VarHandleOp" for op in traced.graph.get_operations()):
        return _lower_with_variables(example)
    try:
        module = function.experimental_get_compiler_ir(*arguments)(stage="stablehlo", platform_name="TPU")
    except ValueError as refusal:
        message = str(refusal).removeprefix("Failed getting HLO text: '").removesuffix("'")
        raise tf.errors.UnimplementedError(None, None, message) from None
    fed: list[int] = []
    position = 0
    for shape, _ in _signature(module)[0]:
        is_marker = shape == _MARKER_SHAPE
        fed.append(position + is_marker)
        position += 2 * is_marker
    return _lowered(module, fed, traced.structured_outputs)


def _lower_with_variables(example: Example) -> ReplyMessage:
    """`experimental_get_compiler_ir` takes variables only if there is a TPU to hold them."""
    graph, placeholders, outputs = example.build()
    with graph.as_default(), tf.control_dependencies(last_operations(graph)):
        fetches = [tf.identity(output).op.name for output in outputs]
    names = [placeholder.op.name for placeholder in placeholders]
    type_names = [types_pb2.DataType.Name(tensor.dtype.as_datatype_enum) for tensor in placeholders]
    shapes = [",".join(map(str, tensor.shape)) for tensor in placeholders]
    try:
        imported = pywrap_mlir.import_graphdef(graph.as_graph_def(), "", False, names, type_names, shapes, fetches)
        module = tf.mlir.experimental.run_pass_pipeline(imported, ",".join(_VARIABLE_PASSES))
    except tf.errors.OpError:
        module = ""
    if not module or '"tf.' in module:
        return {"skipped": "needs TPU hardware: TensorFlow lowers this use of a variable only for a TPU that is there"}
    return _lowered(module, list(range(0, 2 * len(names), 2)), outputs)


def _lowered(module: str, fed: list[int], outputs: list[Any]) -> ReplyMessage:
    """`fed` are positions among the marked inputs."""
    return {"lowered": {"module": module, "fed": fed, "dtypes": [output.dtype.name for output in outputs]}}


def run_lowered(example: Example, job: Job) -> ReplyMessage:
    return example.each_run(lambda inputs: _run_module(job, inputs))


def _run_module(job: Job, inputs: list[Any]) -> ReplyMessage:
    lowered = job["lowered"]
    module, fed, dtypes = lowered["module"], lowered["fed"], lowered["dtypes"]
    if re.search(r"stablehlo\.(all_to_all|collective_permute|reduce_scatter|replica_id)", module):
        return {"not_run": "it needs replicas"}  # Some of these would crash the CPU's runtime.
    if re.search(_USES_DYNAMIC_SIZE, module):
        return {"not_run": "it reads or resets a dynamic size"}
    if re.search(_EMPTY_AND_DYNAMIC, module):
        return {"not_run": "it gives a dynamic size to an empty tensor"}
    parameters, results = _signature(module)
    arguments = _marked(inputs)
    # Variables come last on both sides. A case assigns each before it reads it.
    variables = [tf.zeros(shape, _dtype(element)) for shape, element in parameters[len(fed) :]]
    try:
        outputs = xla.call_module(
            [*(arguments[position] for position in fed), *variables],
            version=_CALL_MODULE_VERSION,
            module=_for_call_module(module),
            Tout=[*map(tf.as_dtype, dtypes), *(_dtype(element) for _, element in results[len(dtypes) :])],
            Sout=[tf.TensorShape(None)] * len(results),
            platforms=["CPU"],
        )
    except tf.errors.OpError as error:
        return {"not_run": re.sub(r"/\S+\.py:[\d:]+ ", "", error.message)}  # Without the paths of this machine.
    return encode_values(outputs[: len(dtypes)])


def _for_call_module(module: str) -> str:
    """The same program, spelled as XlaCallModule takes it."""

    def at_bounds(found: re.Match[str]) -> str:
        sizes = zip(found[1].split("x"), found[3].split(", "), strict=False)
        return f"tensor<{''.join(f'{bound if size == _ANY else size}x' for size, bound in sizes)}{found[2]}>"

    # It refuses a type with a dynamic size. The ops that set such sizes stay, and XLA infers them again from those.
    module = re.sub(r"tensor<((?:[\d?]+x)+)([\w<>]+), #stablehlo\.bounds<([^>]*)>>", at_bounds, module)
    return re.sub(r"mhlo\.erf (%\S+) : (tensor<\w+>)", r"chlo.erf \1 : \2 -> \2", module)


def _marked(inputs: list[Any]) -> list[Any]:
    marker = tf.zeros(_MARKER_SHAPE, tf.bool)
    return [item for tensor in inputs for item in (tensor, marker)]


def _signature(module: str) -> list[list[tuple[tuple[int, ...], str]]]:
    """The shape and element type of each of the main function's parameters, and of each of its results."""
    sides = module.partition(" @main(")[2].partition("\n")[0].partition(" -> ")[::2]
    tensors = (re.findall(r"tensor<((?:[\d?]+x)*)(complex<\w+>|\w+)", side) for side in sides)
    return [[(tuple(map(int, re.findall(r"\d+", dims))), element) for dims, element in side] for side in tensors]


def _dtype(element: str) -> Any:
    kind, bits = re.findall(r"(\D+)(\d+)", element)[0]
    return tf.as_dtype(_MLIR_DTYPES.get(element) or {"f": "float", "i": "int", "ui": "uint"}[kind] + bits)
