"""What compiled languages share in building a testee for conformance."""

import atexit
import hashlib
import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opdoc.cache import cached
from opdoc.registry import Registry

Files = Mapping[str, str | bytes]  # By POSIX path.


@dataclass(frozen=True)
class Launch:
    """How to start a testee's process."""

    command: Sequence[str]  # With absolute paths. Never started if no program compiled.
    environment: Mapping[str, str] = field(default_factory=dict)  # Added to opdoc's own.
    # The compiler's message for each program that did not compile, by its position. Those are never requested.
    compile_errors: Mapping[int, str] = field(default_factory=dict)


class CompileError(Exception):
    def __init__(self, by_file: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{name}: {message}" for name, message in list(by_file.items())[:10]))
        self.by_file = by_file  # The first error in each file, by the file's name.


def write_files(root: Path, files: Files) -> None:
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(_encoded(data))


def cached_build(tool: str, settings: str, sources: Files, build: Callable[[Path], Mapping[str, Path]]) -> bytes:
    """A zip of what `build` makes in a folder of `sources`, by name. It runs once for each distinct input."""
    digest = hashlib.sha256(settings.encode())
    for name, data in sorted(sources.items()):
        digest.update(name.encode() + hashlib.sha256(_encoded(data)).digest())

    def make() -> bytes:
        archive = io.BytesIO()
        with tempfile.TemporaryDirectory(prefix=f"opdoc-{tool}-") as root, zipfile.ZipFile(archive, "w") as entries:
            write_files(Path(root), sources)
            for name, file in sorted(build(Path(root)).items()):
                # An entry with no date keeps the archive the same, and so the key of what is compiled against it.
                entries.writestr(zipfile.ZipInfo(name), file.read_bytes())
        return archive.getvalue()

    return cached(f"{tool}-{digest.hexdigest()[:24]}", make)


def testee_folder(files: Files) -> Path:
    """A folder of `files` that lasts until opdoc exits."""
    folder = Path(tempfile.mkdtemp(prefix="opdoc-testee-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_files(folder, files)
    return folder


def library_environment(registry: Registry) -> dict[str, str]:
    """Where a binding finds the custom-op libraries under test."""
    folders = (str(library.absolute().parent) for library in registry.libraries)
    return {"TENSORFLOW_OP_LIBRARY_PATH": os.pathsep.join(folders)}


def broken_bindings(program_count: int, error: CompileError) -> Launch:
    """The bindings themselves do not compile, so no program does."""
    return Launch(command=(), compile_errors=dict.fromkeys(range(program_count), f"in the bindings, {error}"))


def _encoded(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
