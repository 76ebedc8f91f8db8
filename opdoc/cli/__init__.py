"""The `opdoc` command: how it starts, and how it ends. Status 1 is a finding, and never anything else."""

import sys

from opdoc.cli.streams import guard_streams
from opdoc.errors import OpdocError

BAD_INPUT = 2
INTERNAL_ERROR = 3
INTERRUPTED = 130


def main() -> None:
    stdout = guard_streams()
    status = _run()
    stdout.flush()
    # A reader that stops early, as `head` does, has had all that it wants.
    if stdout.failure and not isinstance(stdout.failure, BrokenPipeError):
        cause = f"cannot write to stdout: {stdout.failure.strerror}"
        status = max(status, _report(f"{cause}. Fix that, and run the command again.", BAD_INPUT))
    sys.exit(status)


def _run() -> int:
    try:
        from opdoc.cli.group import run  # Here, so that a broken installation gets its status too.

        return run(sys.argv[1:])
    except OpdocError as error:
        return _report(str(error), BAD_INPUT)
    except OSError as error:  # Such as a full disk under the temporary folder.
        place = error.filename or "input or output failed"
        return _report(f"{place}: {error.strerror or error}. Fix that, and run the command again.", BAD_INPUT)
    except MemoryError:
        return _report("out of memory. Free some, or raise the limit (`ulimit -v`).", BAD_INPUT)
    except KeyboardInterrupt:
        return _report("interrupted.", INTERRUPTED)
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return int(ending.code or 0)
        return _report(f"internal error: {ending.code}", INTERNAL_ERROR)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return _report("internal error. This is a fault in opdoc or its installation, not a finding.", INTERNAL_ERROR)


def _report(message: str, status: int) -> int:
    print(f"opdoc: {message}", file=sys.stderr)
    return status
