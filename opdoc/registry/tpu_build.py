"""The TPU build of TensorFlow, which lives in an environment of its own."""

import json
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.registry.catalog import Registry
from opdoc.registry.installed import TensorFlow
from opdoc.registry.kernels import Kernels
from opdoc.registry.protos import message_class

DISTRIBUTION = "tensorflow-tpu"
REMEDY = "Run `opdoc tpu-env DIR`, then pass --tpu-python DIR/bin/python."

_QUESTION = f"""
import importlib.metadata as metadata, importlib.util as util, json
found = metadata.distribution("{DISTRIBUTION}")
print(json.dumps([str(found.locate_file("tensorflow")), found.version, found.requires, bool(util.find_spec("libtpu"))]))
"""


@dataclass(frozen=True)
class TpuBuild:
    python: Path
    tensorflow: TensorFlow
    version: str
    requirements: tuple[str, ...]
    has_libtpu: bool  # The TPU's driver and compiler back end, which only hardware needs.

    @cached_property
    def registry(self) -> Registry:
        return Registry(message_class("OpList").FromString(self.tensorflow.ask_cached("ops")[0]))

    @cached_property
    def kernels(self) -> Kernels:
        return Kernels(message_class("KernelList").FromString(self.tensorflow.ask_cached("kernels")[0]))


def find_tpu_build(python: Path) -> TpuBuild:
    """The build that the interpreter `python` has. TensorFlow is not imported."""
    python = python.absolute()  # Not resolved: an environment's interpreter is a link out of it.
    try:
        done = subprocess.run(
            [python, "-I", "-c", _QUESTION], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
        folder, version, requirements, has_libtpu = json.loads(done.stdout)
    except OSError as error:
        raise OpdocError(f"{python}: cannot run it: {error.strerror}. {REMEDY}") from None
    except (ValueError, TypeError, subprocess.TimeoutExpired):
        raise OpdocError(f"{python}: not a Python that has {DISTRIBUTION}. {REMEDY}") from None
    return TpuBuild(python, TensorFlow(Path(folder)), version, tuple(requirements), has_libtpu)
