"""Speaks the testee protocol, except that a request is a job (see `testees/python.py`) rather than a case id."""

import json
import os
import queue
import sys
import threading

from opdoc.conformance.testees import REPLY_PREFIX

_jobs: queue.SimpleQueue[str] = queue.SimpleQueue()


def _read_jobs() -> None:
    for line in sys.stdin:
        _jobs.put(line)
    os._exit(0)  # The supervisor has gone. A case that hangs must not outlive it.


def _reply(reply: object) -> None:
    print(f"\n{REPLY_PREFIX}{json.dumps(reply)}", flush=True)


def main() -> None:
    threading.Thread(target=_read_jobs, daemon=True).start()
    from opdoc.conformance.worker.devices import run_job
    from opdoc.conformance.worker.tpu import initialise

    if "--tpu" in sys.argv:
        initialise()
    _reply({})
    while True:
        _reply(run_job(json.loads(_jobs.get())))


main()
