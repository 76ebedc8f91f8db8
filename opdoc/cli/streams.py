"""Standard streams that may be closed, full or no longer read, without that stopping the work halfway."""

import io
import os
import sys
from typing import TextIO


class Stream(io.TextIOWrapper):
    """Keeps the first error in `failure`, and from then on discards what is written."""

    failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def close(self) -> None:
        self.flush()  # The stream that this one replaces still owns the buffer.

    def _give_up(self, error: OSError) -> None:
        self.failure = self.failure or error
        _open_nothing(self.fileno(), os.O_WRONLY)


def guard_streams() -> Stream:
    """Replaces stdout and stderr, and returns the first."""
    # A closed stream's number must not go to the next file opened. A closed stdout still refuses what is written.
    for number, stream, mode in (
        (0, sys.stdin, os.O_RDONLY),
        (1, sys.stdout, os.O_RDONLY),
        (2, sys.stderr, os.O_WRONLY),
    ):
        if stream is None:
            _open_nothing(number, mode)
    sys.stderr = _guarded(sys.stderr, 2, sys.stderr.encoding if sys.stderr else "utf-8", "backslashreplace")
    sys.stdout = stdout = _guarded(sys.stdout, 1, "utf-8", "surrogateescape")  # The same bytes in every locale.
    return stdout


def _guarded(stream: TextIO | None, number: int, encoding: str, errors: str) -> Stream:
    buffer = stream.buffer if stream else os.fdopen(number, "wb", closefd=False)
    # Under PYTHONUNBUFFERED there is no buffer, and a write that is cut short would go unnoticed.
    buffered = io.BufferedWriter(buffer) if isinstance(buffer, io.RawIOBase) else buffer
    return Stream(buffered, encoding, errors, newline="\n", line_buffering=True)


def _open_nothing(number: int, mode: int) -> None:
    opened = os.open(os.devnull, mode)
    if opened != number:
        os.dup2(opened, number)
        os.close(opened)
    os.set_inheritable(number, True)
