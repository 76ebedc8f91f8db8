"""The `opdoc` command: how it starts, and how it ends. Status 1 is a finding, and never anything else."""

import errno
import os
import sys

from opdoc.cli.streams import guard_streams
from opdoc.errors import OpdocError
from opdoc.memory import REMEDY, memory_limit

BAD_INPUT = 2
INTERNAL_ERROR = 3
INTERRUPTED = 130

_LEAST_ADDRESS_SPACE = 256 << 20  # Bytes.
_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main() -> None:
    stdout = guard_streams()
    status = _run()
    stdout.flush()
    # A reader that stops early, as `head` does, has had all that it wants.
    if stdout.failure and stdout.failure.errno not in _READER_HAS_GONE:
        cause = f"cannot write to stdout: {stdout.failure.strerror}"
        status = max(status, _report(f"{cause}. Fix that, and run the command again.", BAD_INPUT))
    sys.exit(status)


def _run() -> int:
    try:
        _fit_memory_limit()
        from opdoc.cli.group import run  # Here, so that a broken installation gets its status too.

        return run(sys.argv[1:])
    except OpdocError as error:
        return _report(str(error), BAD_INPUT)
    except OSError as error:  # Such as a full disk under the temporary folder.
        place = error.filename or "input or output failed"
        return _report(f"{place}: {error.strerror or error}. Fix that, and run the command again.", BAD_INPUT)
    except MemoryError:
        return _report(f"out of memory. {REMEDY}", BAD_INPUT)
    except KeyboardInterrupt:
        return _report("interrupted.", INTERRUPTED)
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return int(ending.code or 0)
        return _report(f"internal error: {ending.code}", INTERNAL_ERROR)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return _report("internal error. This is a fault in opdoc or its installation, not a finding.", INTERNAL_ERROR)


def _fit_memory_limit() -> None:
    """NumPy's BLAS reserves memory for each core as it loads, and ends the process with status 1 if it cannot."""
    if limit := memory_limit():
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if limit < _LEAST_ADDRESS_SPACE:
            raise MemoryError


def _report(message: str, status: int) -> int:
    print(f"opdoc: {message}", file=sys.stderr)
    return status
