"""The devices that cases run on, and which cases each one takes."""

import re
from dataclasses import dataclass

from opdoc.cases.kit import Case

# Ops that a TPU computes with products on its matrix units, which round float32 operands to bfloat16.
_MATRIX_OPS = re.compile(
    "MatMul|Conv(?!ert)|Einsum|XlaDot|Cholesky|Qr|Svd|Eig|Solve|MatrixInverse|FFT|Resize|ExtractImagePatches"
)


@dataclass(frozen=True)
class Device:
    name: str
    kernels: str  # Its name in `opdoc.registry.kernels`.
    compiles: bool = False  # Whether XLA compiles the case.
    # For floating-point values, where looser than the dtype's.
    plain_tolerance: float = 0.0
    matrix_tolerance: float = 0.0

    @property
    def is_tpu(self) -> bool:
        """Whether it needs the TPU build of TensorFlow."""
        return self.kernels == "tpu"

    def tolerance(self, op: str) -> float:
        return self.matrix_tolerance if _MATRIX_OPS.search(op) else self.plain_tolerance

    def takes(self, case: Case) -> bool:
        """A compiler is free to clamp a bad index or drop a check, so only the CPU and the TPU bridge must refuse."""
        return not (self.compiles and case.refused) or (self is TPU_LOWERED and case.needs == "tpu")

    def why_skipped(self, case: Case) -> str:
        if not self.compiles:
            return case.not_on.get(self.name, "")
        needs_hardware = "needs TPU hardware" if case.needs == "tpu" and not self.is_tpu else ""
        return case.not_on.get(self.name) or case.not_on.get("xla") or case.not_run or needs_hardware

    def why_only_built(self, case: Case) -> str:
        if self.compiles:
            return ""
        return case.not_run or {"xla": "no kernel on this device", "tpu": "needs TPU hardware"}.get(case.needs, "")


CPU = Device("cpu", "cpu")
TPU_LOWERED = Device("tpu-lowered", "tpu", compiles=True)
TPU = Device("tpu", "tpu", compiles=True, plain_tolerance=1e-3, matrix_tolerance=5e-2)
DEVICES = {device.name: device for device in (CPU, Device("xla", "xla", compiles=True), TPU_LOWERED, TPU)}
