"""The installed TensorFlow, found and inspected without importing it."""

import contextlib
import importlib.util
import marshal
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from opdoc.cache import cached, fingerprint
from opdoc.errors import OpdocError
from opdoc.registry.native_files import library_in

if TYPE_CHECKING:
    from opdoc.registry.probe import Judgement, Rewritten

_HERE = Path(__file__).parent
_SLOWEST_BYTES_A_SECOND = 1 << 20


@dataclass(frozen=True)
class TensorFlow:
    folder: Path

    @property
    def library(self) -> Path:
        """The native library that exports the C API."""
        if not self.native_libraries:
            raise OpdocError(
                f"{self.folder} has no library with the C API. Install TensorFlow's C library, and use its path."
            )
        return self.native_libraries[0]

    @cached_property
    def native_libraries(self) -> list[Path]:
        library = library_in(self.folder)
        return [library] if library else []

    @cached_property
    def version(self) -> str:
        """Such as "2.22.1", from the wheel's metadata folder if that leaves no doubt."""
        pattern = re.compile(r"(?:tensorflow(?:_cpu|_tpu|_intel|_macos)?|tf_nightly\w*)-(.+)\.dist-info")
        matches = (pattern.fullmatch(path.name) for path in self.folder.parent.glob("t*.dist-info"))
        found = {match[1] for match in matches if match}
        return found.pop() if len(found) == 1 else self.ask_cached("versions")[0].decode()

    @cached_property
    def graph_version(self) -> int:
        with contextlib.suppress(OSError, IndexError):
            header = (self.folder / "include/tensorflow/core/public/version.h").read_bytes()
            return int(re.findall(rb"#define TF_GRAPH_DEF_VERSION (\d+)", header)[0])
        return int(self.ask_cached("versions")[1])

    @cached_property
    def dtypes(self) -> tuple[int, ...]:
        """The numbers in its DataType enum, references aside; empty if the wheel has no headers."""
        with contextlib.suppress(OSError):
            header = (self.folder / "include/tensorflow/core/framework/types.pb.h").read_bytes()
            return tuple(sorted(map(int, re.findall(rb"\n +DT_\w+ = ([1-9]\d?),", header))))
        return ()

    def key(self, *files: Path) -> str:
        """A cache key that changes with this TensorFlow, with the code that inspects it, and with `files`."""
        ours = (_HERE / name for name in ("probe.py", "probing.py", "summaries.py", "wrappers.py"))
        return fingerprint(self.folder / "__init__.py", *self.native_libraries, *ours, *files)

    def ask(
        self, question: str, libraries: Sequence[Path] = (), request: bytes = b"", patience: int = 0
    ) -> list[bytes]:
        """The answer of probe.py, which runs in a child process to keep TensorFlow's memory and crashes out."""
        from opdoc.registry.probing import run_probe

        return run_probe(
            self.folder, self.library if self.native_libraries else None, question, libraries, request, patience
        )

    def judge(self, graphs: list[bytes], checkpoint: Path | None, libraries: Sequence[Path]) -> "Judgement":
        """Imports each GraphDef and reads the checkpoint with that prefix. Nothing is run, and no answer is cached."""
        request = marshal.dumps((graphs, str(checkpoint or "")))
        files = [file for file in checkpoint.parent.iterdir() if file.is_file()] if checkpoint else []
        size = len(request) + sum(file.stat().st_size for file in files)
        judgement: Judgement = marshal.loads(*self.ask("judge", libraries, request, size // _SLOWEST_BYTES_A_SECOND))
        return judgement

    def rewrite_stablehlo(self, requests: list[tuple[bytes, list[str]]]) -> list["Rewritten"]:
        """Each module, as each of the versions beside it would hold it."""
        request = marshal.dumps(requests)
        return list(map(marshal.loads, self.ask("stablehlo", (), request, len(request) // _SLOWEST_BYTES_A_SECOND)))

    def ask_cached(self, question: str, libraries: Sequence[Path] = ()) -> list[bytes]:
        name = f"answer-{question}-{sys.implementation.cache_tag}-{self.key(*libraries)}"
        answer: list[bytes] = marshal.loads(cached(name, lambda: marshal.dumps(self.ask(question, libraries))))
        return answer


@cache
def installed_tensorflow() -> TensorFlow:
    spec = importlib.util.find_spec("tensorflow")
    if spec is None or spec.origin is None:
        raise OpdocError("TensorFlow is not installed. Run `pip install tensorflow`, or pass --ops.")
    return TensorFlow(Path(spec.origin).parent)
