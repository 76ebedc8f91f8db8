"""Whether a case runs on a device, is only built there, is skipped, or is left out."""

from collections.abc import Mapping

from opdoc.cases.kit import Case
from opdoc.model.devices import Device

NEEDS_TPU = "needs TPU hardware"
NO_KERNEL = "no kernel on this device"


def is_meant_for(case: Case, device: Device) -> bool:
    """Whether the case gets a result on this device at all.

    Other devices are free to clamp a bad index or drop a check, so only the baseline and the TPU bridge must refuse
    wrong inputs.
    """
    return not case.refused or device.is_baseline or (device.uses_tpu_build and case.needs == "tpu")


def why_skipped(case: Case, device: Device) -> str:
    """Empty if the case is sent to the device."""
    return why_excused(case.not_on, device) or ("" if device.is_baseline else _why_not_run(case, device))


def why_excused(not_on: Mapping[str, str], device: Device) -> str:
    return not_on.get(device.name) or (not_on.get("xla", "") if device.compiles else "")


def why_only_built(case: Case, device: Device) -> str:
    """The baseline builds the graph of a case that it cannot run. Empty if it can, and on other devices."""
    return _why_not_run(case, device) if device.is_baseline else ""


def _why_not_run(case: Case, device: Device) -> str:
    if case.not_run:
        return case.not_run
    if case.needs == "tpu" and not device.uses_tpu_build:
        return NEEDS_TPU
    return NO_KERNEL if case.needs == "xla" and not device.compiles else ""
