"""The installed TensorFlow, found and questioned without importing it."""

import importlib.util
import re
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from opdoc.errors import OpdocError

_PROBE = Path(__file__).with_name("probe.py")


@dataclass(frozen=True)
class TensorFlow:
    folder: Path

    @property
    def library(self) -> Path:
        """The native library that exports the C API."""
        found = sorted(self.folder.glob("libtensorflow_cc.*"))
        if not found:
            raise OpdocError(f"{self.folder} has no libtensorflow_cc library. Install TensorFlow 2.16 or later.")
        return found[0]

    @cached_property
    def version(self) -> str:
        """Such as "2.22.1", from the wheel's metadata folder."""
        pattern = re.compile(r"(?:tensorflow(?:_cpu|_tpu|_intel|_macos)?|tf_nightly\w*)-(.+)\.dist-info")
        matches = (pattern.fullmatch(path.name) for path in sorted(self.folder.parent.glob("t*.dist-info")))
        return next((match[1] for match in matches if match), "")

    @cached_property
    def graph_version(self) -> int:
        header = (self.folder / "include/tensorflow/core/public/version.h").read_bytes()
        return int(re.findall(rb"#define TF_GRAPH_DEF_VERSION (\d+)", header)[0])

    def ask(self, question: str) -> bytes:
        """The answer of probe.py, which runs apart so that the library's memory and crashes stay out of opdoc."""
        import subprocess

        done = subprocess.run([sys.executable, "-I", _PROBE, self.library, question], capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise OpdocError(f"cannot read {self.library}: {cause}. Reinstall TensorFlow, or pass --ops.")
        return done.stdout


@cache
def installed_tensorflow() -> TensorFlow:
    spec = importlib.util.find_spec("tensorflow")
    if spec is None or spec.origin is None:
        raise OpdocError("TensorFlow is not installed. Run `pip install tensorflow`, or pass --ops.")
    return TensorFlow(Path(spec.origin).parent)
