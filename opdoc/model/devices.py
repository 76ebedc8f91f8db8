"""The one table of devices. The command line, conformance, the site and `check` all read it."""

import re
from dataclasses import dataclass

# Ops that a TPU computes with products on its matrix units, which round float32 operands to bfloat16.
_MATRIX_OPS = re.compile(
    "MatMul|Conv(?!ert)|Einsum|XlaDot|Cholesky|Qr|Svd|Eig|Solve|MatrixInverse|FFT|Resize|ExtractImagePatches"
)


@dataclass(frozen=True, kw_only=True)
class Device:
    name: str  # As --device, results files and lists of known faults spell it.
    title: str  # The heading of its column on the site.
    claim: str  # What a pass means. The site puts a number of ops before it.
    kernel_types: tuple[str, ...]  # TensorFlow's device types whose registered kernels serve it.
    placement: str = ""  # What `tf.device` is given. Empty if nothing is placed.
    is_baseline: bool = False  # Every other device, and every binding, is compared with Python on this one.
    compiles: bool = False  # XLA compiles the whole case, in place of running a kernel for each node.
    uses_tpu_build: bool = False  # It needs the TPU build of TensorFlow, which --tpu-python names.
    only_lowers: bool = False  # Cases are lowered for the hardware, and the CPU runs the lowered program.
    shares_faults_of: tuple[str, ...] = ()  # Devices whose known faults may, but need not, show here too.
    # For floating-point values, where looser than the dtype's.
    plain_tolerance: float = 0.0
    matrix_tolerance: float = 0.0

    @property
    def needs_tpu_hardware(self) -> bool:
        return self.uses_tpu_build and not self.only_lowers

    def tolerance(self, op: str) -> float:
        return self.matrix_tolerance if _MATRIX_OPS.search(op) else self.plain_tolerance


_TPU_KERNEL_TYPES = ("XLA_TPU_JIT", "TPU", "TPU_SYSTEM")
_TABLE = (
    Device(
        name="cpu",
        title="CPU",
        claim="ops ran and passed on the CPU",
        kernel_types=("CPU", "DEFAULT"),
        is_baseline=True,
    ),
    Device(
        name="xla",
        title="XLA",
        claim="ops ran and passed under XLA",
        kernel_types=("XLA_CPU_JIT",),
        placement="/device:CPU:0",
        compiles=True,
    ),
    Device(
        name="tpu-lowered",
        title="TPU compiler",
        claim="ops lowered for the TPU, and checked on the CPU",
        kernel_types=_TPU_KERNEL_TYPES,
        compiles=True,
        uses_tpu_build=True,
        only_lowers=True,
        shares_faults_of=("xla",),
    ),
    Device(
        name="tpu",
        title="TPU hardware",
        claim="ops ran and passed on TPU hardware",
        kernel_types=_TPU_KERNEL_TYPES,
        placement="/device:TPU:0",
        compiles=True,
        uses_tpu_build=True,
        shares_faults_of=("xla", "tpu-lowered"),
        plain_tolerance=1e-3,
        matrix_tolerance=5e-2,
    ),
)

DEVICES = {device.name: device for device in _TABLE}  # In the order of the site's columns.
(BASELINE,) = (device for device in _TABLE if device.is_baseline)
