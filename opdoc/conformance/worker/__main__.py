"""The Python testee's process: it reads a `protocol.Job` a line, and replies to each."""

import contextlib
import gc
import importlib
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from opdoc.conformance.protocol import PATIENCE_VARIABLE, REPLY_PREFIX, RESTART, ReplyMessage

_SUPERVISOR_HAS_GONE = 75  # An exit status that no op gives.
_MOST_CPU_SECONDS = 1
_MOST_FILE_BYTES = 64 * 2**20
_SPARE_BYTES = (512 + 32 * (os.cpu_count() or 1)) * 2**20  # Each thread that a job starts takes a stack.


def _reply(reply: ReplyMessage) -> None:
    print(f"\n{REPLY_PREFIX}{json.dumps(reply)}", flush=True)


def _read_jobs(jobs: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        jobs.put(line)
    os._exit(_SUPERVISOR_HAS_GONE)  # A case that hangs must not outlive the supervisor.


def _continue_in_children() -> None:
    """Returns only in a child. The parent replaces each child that dies, which spares importing TensorFlow again."""
    while child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != _SUPERVISOR_HAS_GONE:
            _reply({"died": status})
        if f"{RESTART}\n" not in sys.stdin:
            os._exit(0)


@contextlib.contextmanager
def _frugally() -> Iterator[None]:
    if sys.platform != "linux" or PATIENCE_VARIABLE not in os.environ:
        yield
        return
    import resource

    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[5])
    most = resource.getrlimit(resource.RLIMIT_DATA)[1]
    wanted = pages * resource.getpagesize() + _SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (wanted if most == resource.RLIM_INFINITY else min(wanted, most), most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_MOST_FILE_BYTES, _MOST_FILE_BYTES))
    signal.alarm(int(os.environ[PATIENCE_VARIABLE]))
    signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.alarm(0)


def main() -> None:
    if sys.platform == "win32":  # A DLL that loads asks about stdin, and would wait for the thread that reads it.
        sys.stdin = os.fdopen(os.dup(0), encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gc.disable()
    from opdoc.conformance.worker.guessing import prepare
    from opdoc.conformance.worker.steps import run_job
    from opdoc.conformance.worker.tpu import initialise

    if PATIENCE_VARIABLE in os.environ:  # Filling a cold cache can take longer than a job is given.
        dir(importlib.import_module("opdoc.ops"))
    # Resetting the eager context collects garbage, and would walk all that was just imported each time.
    gc.freeze()
    gc.enable()
    if "--tpu" in sys.argv:
        initialise()
    elif sys.platform == "linux":  # Elsewhere, forking a process that has loaded system frameworks is unsafe.
        _continue_in_children()
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    _reply({})
    while True:
        job = json.loads(jobs.get())
        if "guess" in job:
            prepare(job["guess"])
        with _frugally():
            _reply(run_job(job))


main()
