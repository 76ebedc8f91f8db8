"""Running probe.py, and putting its failures into words."""

import contextlib
import marshal
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opdoc import memory
from opdoc.errors import OpdocError
from opdoc.processes import let_children_crash_quietly, portable_status
from opdoc.registry import probe
from opdoc.registry.protos import message_class
from opdoc.registry.symbols import foreign_need
from opdoc.registry.tpu_driver import without_driver

TIMEOUT = 600 if sys.platform == "win32" else 120  # Seconds. A first import is far slower on Windows.
_LOG_TAIL = 16 << 20  # Bytes. A library may print without end.

# Importing TensorFlow registers its test ops and a TensorFlow Lite op, which its native library does not have.
_IMPORT_ONLY_WRAPPERS = ("python/framework/test_ops.py", "lite/experimental/microfrontend/ops/gen_*.py")
_IMPORT_ONLY_WITHOUT_WRAPPER = {"ConstructionFails"}


_REBUILD = "Rebuild it against the installed TensorFlow, with the flags that tf.sysconfig gives"
# Stack traces, and what TensorFlow says on every start.
_NOISE = re.compile(r"\s+@ |\*\*\* |PC: |[IW]\d{4} |[\d:. -]+: [IW] |WARNING: All log|To enable the following")


class CrashOnInput(OpdocError):
    """TensorFlow loaded, and died of the model that it was given."""


class BadLibrary(OpdocError):
    """A custom-op library does not load."""

    def __init__(self, library: Path, cause: str) -> None:
        super().__init__(f"{library}: {cause}")
        self.library = library


@dataclass(frozen=True)
class _Failure:
    status: int | None  # Negative for a signal; None if time ran out.
    step: str  # The index of the library that was loading; "nothing" after the last; empty before the first.
    error: str  # What the probe caught, if it lived to say.
    last_words: str


def run_probe(
    folder: Path, native: Path | None, question: str, libraries: Sequence[Path], request: bytes = b"", patience: int = 0
) -> list[bytes]:
    """Asks the TensorFlow in `folder`: through its `native` library if it has one, or else by importing it.

    `request` is the probe's stdin, and `patience` the seconds that it gets beyond the usual.
    """
    outcome, has_test_ops = None, sys.platform == "win32"  # There one library serves Python too.
    # The Windows library does not export the function that registers XLA's kernels.
    if native and question != "versions" and (question, sys.platform) != ("kernels", "win32"):
        outcome = _run(["-I", "-S", probe.__file__, "ctypes", native, question, *libraries], request, patience)
    # Unless what it was given is to blame, importing may work: the package knows how its platform loads TensorFlow.
    if outcome is None or (isinstance(outcome, _Failure) and outcome.step in ("", "nothing")):
        outcome = _run(["-P", probe.__file__, "import", folder, question, *libraries], request, patience)
        has_test_ops = True
    if isinstance(outcome, list) and has_test_ops and question == "ops" and not libraries:
        return [_without_test_ops(outcome[0], folder)]
    if isinstance(outcome, list):
        return outcome
    if outcome.step == probe.INPUT:
        if outcome.status is None:
            raise OpdocError("TensorFlow took too long to read the model. Try again when the machine is less busy.")
        if cause := _blame_machine(outcome):
            raise OpdocError(f"TensorFlow cannot read the model: {cause}")
        if outcome.error:
            raise RuntimeError(f"the probe failed: {outcome.error}")
        if memory.memory_limit():  # Not every allocation that fails says so.
            raise OpdocError(f"TensorFlow died reading the model, perhaps for lack of memory. {memory.REMEDY}")
        raise CrashOnInput(_how_it_ended(outcome))
    if outcome.step.isdigit():
        library = libraries[int(outcome.step)]
        if (cause := _blame_machine(outcome)) and outcome.status is not None:
            raise OpdocError(f"{library}: {cause}")
        raise BadLibrary(library, cause or _blame_library(outcome, library))
    beside = f" with {', '.join(map(str, libraries))}" if outcome.step and libraries else ""
    remedy = "Try each library alone, and rebuild the one at fault." if beside else "Reinstall it, or pass --ops."
    cause = _blame_machine(outcome) or f"{outcome.error or _how_it_ended(outcome)}. {remedy}"
    raise OpdocError(f"cannot load the TensorFlow in {folder}{beside}: {cause}")


def _run(arguments: list[str | Path], request: bytes, patience: int) -> list[bytes] | _Failure:
    let_children_crash_quietly()
    # Not pipes: a helper process that a library starts would hold those open after the probe has ended.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            stdin.write(request)
            stdin.seek(0)
            command, timeout = [sys.executable, *arguments], TIMEOUT + patience
            status: int | None = portable_status(
                subprocess.call(
                    command, stdin=stdin, stdout=stdout, stderr=stderr, env=without_driver(), timeout=timeout
                )
            )
        except subprocess.TimeoutExpired:
            status = None
        stdout.seek(0)
        with contextlib.suppress(EOFError, ValueError, TypeError):
            answer: list[bytes] = marshal.loads(stdout.read().partition(probe.ANSWER)[2])
            return answer
        stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - _LOG_TAIL))
        log = stderr.read(_LOG_TAIL).decode(errors="replace")
    _, began, last_step = log.rpartition(f"\n{probe.STEP}")
    step, _, said = last_step.partition("\n") if began else ("", "", last_step)
    said, _, error = said.partition(f"\n{probe.FAILED}")
    lines = [line for line in said.splitlines() if line.strip() and not _NOISE.match(line)]
    last_words = re.sub(r"^[EF]\d{4} .*?\] ", "", lines[-1]) if lines else ""
    return _Failure(status, step.strip(), _one_line(error.partition("\n")[0]), _one_line(last_words))


def _one_line(text: str) -> str:
    """Long errors, such as TensorFlow's when it cannot be imported, have the cause in the middle."""
    text = re.sub(r"^Traceback .*\b(?=\w+Error: )| Failed to load the native TensorFlow runtime.*", "", text)
    return "".join(char if char.isprintable() else "?" for char in text.strip())[:400].rstrip(".")


def _how_it_ended(failure: _Failure) -> str:
    said = failure.last_words and f": {failure.last_words}"
    if failure.status and failure.status < 0:
        return f"it crashed while loading ({signal.strsignal(-failure.status)}){said}"
    return f"it ended the process while loading (exit status {failure.status}){said}"


def _blame_machine(failure: _Failure) -> str:
    """The cause and remedy, if they are such that nothing need be installed or built again."""
    said = failure.error or failure.last_words
    if failure.status is None:
        suspect = "see what it waits for as it loads" if failure.step.isdigit() else "pass --ops"
        return f"it did not finish loading in {TIMEOUT} seconds. Try again when the machine is less busy, or {suspect}."
    if memory.tells_of_no_memory(said):
        return f"there is not enough memory to load it ({said}). {memory.REMEDY}"
    if re.search(r"No space left|File too large|quota exceeded", said):
        return f"its answer could not be saved ({said}). Make room in {tempfile.gettempdir()}."
    ended_by = next((one.name for one in signal.Signals if one == -failure.status), "")
    if ended_by == "SIGKILL":
        return "it was killed while loading, as happens when memory runs out. Free some, and try again."
    if ended_by in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGXCPU"):
        return f"it was stopped from outside while loading ({signal.strsignal(-failure.status)}). Try again."
    if ended_by == "SIGILL" and not failure.step:
        return "it uses instructions that this processor lacks. Install a build that suits it, or pass --ops."
    return ""


def _blame_library(failure: _Failure, library: Path) -> str:
    cause = (failure.error or failure.last_words).removeprefix(f"{library}: ")
    if re.search(r"already (exists|registered)|Op with name", cause):
        return f"it defines an op that is already registered ({cause[:160]}). Rename the op, or drop the duplicate."
    if foreign := foreign_need(cause):
        return foreign
    if re.search(r"undefined symbol|[Ss]ymbol not found|version .* not found|libtensorflow\S*: cannot open", cause):
        return f"it seems built for another TensorFlow or with other flags ({cause}). {_REBUILD}."
    if not failure.error:
        return f"{_how_it_ended(failure)}. {_REBUILD}, and check its static initialisers."
    if "cannot open shared object" in cause:
        return f"it needs a library that was not found ({cause}). Install that, or add it to LD_LIBRARY_PATH."
    return f"TensorFlow cannot load it as an op library ({cause}). Check the path. {_REBUILD}."


def _without_test_ops(serialized: bytes, folder: Path) -> bytes:
    unwanted = set(_IMPORT_ONLY_WITHOUT_WRAPPER)
    for file in (file for pattern in _IMPORT_ONLY_WRAPPERS for file in folder.glob(pattern)):
        unwanted.update(re.findall(r'_apply_op_helper\(\s*"([\w>]+)"', file.read_text(encoding="utf-8")))
    op_list = message_class("OpList").FromString(serialized)
    return bytes(type(op_list)(op=[op for op in op_list.op if op.name not in unwanted]).SerializeToString())
