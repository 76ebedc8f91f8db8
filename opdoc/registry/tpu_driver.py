"""The variables that decide whether, and how, TensorFlow loads libtpu, the TPU's driver.

The driver seizes the TPU and may ask a cloud metadata server about it, so only `--device tpu` lets it load.
"""

import os
from pathlib import Path

_PLUG_IN = "TF_PLUGGABLE_DEVICE_LIBRARY_PATH"
_SKIP_METADATA = "TPU_SKIP_MDS_QUERY"

TOPOLOGY_ADVICE = (
    "If the driver lacks the TPU's topology, set TPU_ACCELERATOR_TYPE (such as v5litepod-4), TPU_WORKER_ID and"
    f" TPU_WORKER_HOSTNAMES. Or set {_SKIP_METADATA}=0, and it will ask the cloud's metadata server."
    " --device tpu-lowered needs no TPU."
)


def without_driver() -> dict[str, str]:
    """This process's environment, for a child that must not load the driver."""
    # TensorFlow opens the file before it reads TPU_LOAD_LIBRARY, so that variable alone is not enough.
    environment = {**os.environ, "TPU_LIBRARY_PATH": os.devnull, "TPU_LOAD_LIBRARY": "0", _SKIP_METADATA: "1"}
    if "libtpu" in (plug_in := environment.get(_PLUG_IN, "")) or plug_in == os.environ.get("TPU_LIBRARY_PATH"):
        del environment[_PLUG_IN]
    return environment


def with_driver(driver: Path, *, is_plug_in: bool) -> dict[str, str]:
    """This process's environment, with a default for each variable that the user has not set."""
    defaults = {
        "TPU_LIBRARY_PATH": str(driver),
        _SKIP_METADATA: "1",
        "TF_CPP_MIN_LOG_LEVEL": "0",  # TensorFlow gives its reason for not using a driver as mere information.
        "TPU_STDERR_LOG_LEVEL": "1",  # Or the driver's warnings go only to its own files.
    }
    if is_plug_in:
        defaults |= {"NEXT_PLUGGABLE_DEVICE_USE_C_API": "true", _PLUG_IN: str(driver), "PJRT_DEVICE": "TPU"}
    environment = defaults | dict(os.environ)
    if environment[_SKIP_METADATA].lower() in ("", "0", "false"):
        del environment[_SKIP_METADATA]  # Some of its readers ask only whether it is set.
    return environment
