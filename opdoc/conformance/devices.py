"""The devices that cases run on, and which cases each one takes."""

from dataclasses import dataclass

from opdoc.cases.kit import Case


@dataclass(frozen=True)
class Device:
    name: str
    kernels: str  # Its name in `opdoc.registry.kernels`.
    compiles: bool = False  # Whether XLA compiles the case.
    tolerance: float = 0.0  # For floating-point values, where looser than the dtype's.

    def takes(self, case: Case) -> bool:
        """A compiler is free to clamp a bad index or drop a check, so only the CPU is asked to refuse."""
        return not (self.compiles and case.refused)

    def why_skipped(self, case: Case) -> str:
        if not self.compiles:
            return case.not_on.get(self.name, "")
        needs_hardware = "needs TPU hardware" if case.needs == "tpu" else ""
        return case.not_on.get(self.name) or case.not_on.get("xla") or case.not_run or needs_hardware

    def why_only_built(self, case: Case) -> str:
        if self.compiles:
            return ""
        return case.not_run or {"xla": "no kernel on this device", "tpu": "needs TPU hardware"}.get(case.needs, "")


CPU = Device("cpu", "cpu")
DEVICES = {device.name: device for device in (CPU, Device("xla", "xla", compiles=True))}
