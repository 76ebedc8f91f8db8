"""The Python testee's process: it reads a `protocol.Job` a line, and replies to each."""

import gc
import json
import os
import queue
import sys
import threading

from opdoc.conformance.protocol import REPLY_PREFIX, RESTART, ReplyMessage

_SUPERVISOR_HAS_GONE = 75  # An exit status that no op gives.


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


def main() -> None:
    gc.disable()
    from opdoc.conformance.worker.steps import run_job
    from opdoc.conformance.worker.tpu import initialise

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
        _reply(run_job(json.loads(jobs.get())))


main()
