"""Running probe.py, and putting its failures into words."""

import marshal
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.registry import probe
from opdoc.registry.protos import message_class

TIMEOUT = 120  # Seconds.

# Importing TensorFlow registers its test ops and a TensorFlow Lite op, which its native library does not have.
_IMPORT_ONLY_WRAPPERS = ("python/framework/test_ops.py", "lite/experimental/microfrontend/ops/gen_*.py")
_IMPORT_ONLY_WITHOUT_WRAPPER = {"ConstructionFails"}


class _TensorFlowUnreadable(Exception):
    """The probe failed, and no custom library is to blame."""


def run_probe(folder: Path, native: Path | None, question: str, libraries: Sequence[Path]) -> list[bytes]:
    """Asks the TensorFlow in `folder`: through its `native` library if it has one, or else by importing it."""
    try:
        if native and question != "versions":
            return _run(["-I", "-S", probe.__file__, "ctypes", native, question], libraries)
    except _TensorFlowUnreadable:
        pass  # Importing may still work: the package knows how its platform loads the library.
    try:
        answer = _run(["-P", probe.__file__, "import", folder, question], libraries)
    except _TensorFlowUnreadable as error:
        raise OpdocError(f"cannot load the TensorFlow in {folder}: {error}. Reinstall it, or pass --ops.") from None
    return [_without_test_ops(answer[0], folder)] if question == "ops" and not libraries else answer


def _run(arguments: list[str | Path], libraries: Sequence[Path]) -> list[bytes]:
    command = [sys.executable, *arguments, *libraries]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
        if done.returncode == 0 and done.stdout:
            answer: list[bytes] = marshal.loads(done.stdout)
            return answer
        log, status = done.stderr, done.returncode
    except subprocess.TimeoutExpired as expired:
        log, status = expired.stderr or b"", None
    _, began, last_step = log.decode(errors="replace").rpartition(f"\n{probe.STEP}")
    step, _, said = last_step.partition("\n") if began else ("", "", last_step)
    cause = _last_words(said)
    if not step.isdigit():
        raise _TensorFlowUnreadable(cause or _ending(status))
    library = libraries[int(step)]
    raise OpdocError(f"{library}: {_diagnosis(cause.removeprefix(f'{library}: '), status)}")


def _last_words(log: str) -> str:
    """The last line that is not part of a stack trace, without a log prefix."""
    lines = [line for line in log.splitlines() if line.strip() and not re.match(r"\s+@ |\*\*\* |PC: ", line)]
    line = re.sub(r"^[IWEF]\d{4} .*?\] ", "", lines[-1].strip()) if lines else ""
    return "".join(char if char.isprintable() else "?" for char in line)[:400].rstrip(".")


def _ending(status: int | None) -> str:
    if status is None:
        return f"it did not finish loading in {TIMEOUT} seconds"
    if status < 0:
        return f"it crashed while loading ({signal.strsignal(-status)})"
    return f"it ended the process while loading (exit status {status})"


def _diagnosis(cause: str, status: int | None) -> str:
    rebuild = "Rebuild it against the installed TensorFlow, with the flags that tf.sysconfig gives"
    if re.search(r"already (exists|registered)|Op with name", cause):
        return f"it defines an op that is already registered ({cause[:160]}). Rename the op, or drop the duplicate."
    if status != 1 or not cause:
        return f"{_ending(status)}{cause and f': {cause}'}. {rebuild}, and check its static initialisers."
    if re.search(r"undefined symbol|[Ss]ymbol not found|version .* not found|libtensorflow\S*: cannot open", cause):
        return f"it seems built for another TensorFlow or with other flags ({cause}). {rebuild}."
    if "cannot open shared object" in cause:
        return f"it needs a library that was not found ({cause}). Install that, or add it to LD_LIBRARY_PATH."
    return f"TensorFlow cannot load it as an op library ({cause}). Check the path. {rebuild}."


def _without_test_ops(serialized: bytes, folder: Path) -> bytes:
    unwanted = set(_IMPORT_ONLY_WITHOUT_WRAPPER)
    for file in (file for pattern in _IMPORT_ONLY_WRAPPERS for file in folder.glob(pattern)):
        unwanted.update(re.findall(r'_apply_op_helper\(\s*"([\w>]+)"', file.read_text(encoding="utf-8")))
    op_list = message_class("OpList").FromString(serialized)
    return bytes(type(op_list)(op=[op for op in op_list.op if op.name not in unwanted]).SerializeToString())
