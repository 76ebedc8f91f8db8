"""The TPU build of TensorFlow, which lives in an environment of its own."""

import json
import re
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
package = util.find_spec("libtpu")
found = metadata.distribution("{DISTRIBUTION}")
print(json.dumps([str(found.locate_file("tensorflow")), found.version, found.requires, package and package.origin]))
"""


@dataclass(frozen=True)
class TpuBuild:
    python: Path
    tensorflow: TensorFlow
    version: str
    requirements: tuple[str, ...]
    driver: Path | None  # libtpu.so: the TPU's driver and compiler back end, which only hardware needs.

    def wanted(self, *, with_driver: bool) -> list[str]:
        """What to install beside it."""
        unwanted = r"libclang|.*\bextra\b" + ("" if with_driver else "|libtpu")  # libclang serves only its own build.
        # The driver that it was built against. A later one may lack what it calls, and then no TPU is found.
        pinned = (re.sub(r"^(libtpu\W*?)[~>]=", r"\1==", line) for line in self.requirements)
        return [line for line in pinned if not re.match(unwanted, line)]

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
        folder, version, requirements, package = json.loads(done.stdout)
    except OSError as error:
        raise OpdocError(f"{python}: cannot run it: {error.strerror}. {REMEDY}") from None
    except (ValueError, TypeError, subprocess.TimeoutExpired):
        raise OpdocError(f"{python}: not a Python that has {DISTRIBUTION}. {REMEDY}") from None
    driver = Path(package).with_name("libtpu.so") if package else None
    return TpuBuild(python, TensorFlow(Path(folder)), version, tuple(requirements), driver)
