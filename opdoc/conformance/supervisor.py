"""Testee processes under watch, so that a crash, a hang or a leak becomes one case's result."""

import contextlib
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

import psutil

from opdoc.conformance.limits import Limits
from opdoc.conformance.protocol import REPLY_PREFIX, RESTART, ReplyMessage
from opdoc.conformance.replies import NoReply, Reply, decode_reply
from opdoc.conformance.scratch import SCRATCH_VARIABLE, empty_folder
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE
from opdoc.languages.building import Launch
from opdoc.processes import let_children_crash_quietly, portable_status
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.tpu_driver import without_driver

_START_TIMEOUT = 300
_WATCH_INTERVAL = 0.05
_LONGEST_START_MESSAGE = 20_000  # Characters.
_OWN_PROCESS_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # What `start_new_session` is to POSIX.


class StartError(OpdocError):
    """A testee ended, or hung, before it was ready."""


class Pool:
    """Processes start at once, so that they load TensorFlow while the caller prepares their work."""

    def __init__(self, launch: Launch, limits: Limits, inherited: Mapping[str, str] | None = None) -> None:
        """`inherited` is the environment to which the launch's is added. By default it keeps a TPU's driver out."""
        let_children_crash_quietly()
        inherited = inherited or without_driver() | {"TF_CPP_MIN_LOG_LEVEL": "2"}
        self._processes = [_Process(launch, limits, inherited) for _ in range(limits.workers)]
        self._idle: queue.SimpleQueue[_Process] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(max(limits.workers, 1))
        for process in self._processes:
            self._idle.put(process)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.retire()
        self._threads.shutdown()
        for process in self._processes:
            process.clean_up()

    def submit(self, request: str, *, may_do_damage: bool = False) -> Future[Reply | NoReply]:
        """A request that may do damage is the last that its process answers."""
        return self._threads.submit(self._ask, request, may_do_damage)

    def _ask(self, request: str, may_do_damage: bool) -> Reply | NoReply:
        process = self._idle.get()
        try:
            reply = process.ask(request)
            if may_do_damage and isinstance(reply, Reply):
                process.renew()
            return reply
        finally:
            self._idle.put(process)


class _Process:
    """One testee process, started again whenever it dies."""

    _process: subprocess.Popen[bytes]
    _is_ready: bool
    _tree: list[psutil.Process]

    def __init__(self, launch: Launch, limits: Limits, inherited: Mapping[str, str]) -> None:
        self._launch = launch
        self._inherited = inherited
        self._limits = limits
        self._home = Path(tempfile.mkdtemp(prefix="opdoc-"))
        self._scratch = self._home / "scratch"
        self._log = self._home / "stderr"
        self._scratch.mkdir()
        self._is_retired = False
        self._starting = threading.Lock()
        self._start()

    def ask(self, request: str) -> Reply | NoReply:
        if not empty_folder(self._scratch):
            self._kill()  # It holds a file open, which the next case would see.
        if self._process.poll() is not None:
            self._start()
        if not self._is_ready:
            greeting = self._wait(_START_TIMEOUT, memory=None)
            if isinstance(greeting, NoReply):
                said = self._said()[-_LONGEST_START_MESSAGE:].rstrip()
                cause = f"{greeting.reason.partition(': ')[0]}{said and ', and said:'}\n{said}".rstrip()
                raise StartError(f"{self._launch.command[0]} did not start: {cause}")
            self._is_ready, self._tree = True, []
        empty_folder(self._scratch)  # Of what a killed process held.
        os.truncate(self._log, 0)
        self._send(request)
        answer = self._wait(self._limits.timeout, self._limits.memory)
        if isinstance(answer, NoReply):
            return answer
        try:
            reply: ReplyMessage = json.loads(answer)
            return self._replace_child(reply["died"]) if "died" in reply else decode_reply(reply)
        except (ValueError, KeyError, TypeError) as error:
            self._kill()
            return NoReply("crashed", f"the testee's reply makes no sense: {error}")

    def renew(self) -> None:
        """Replaces only the child that does the work, where there is one, to spare loading TensorFlow again."""
        with contextlib.suppress(psutil.Error):
            if children := self._process_tree()[1:]:
                children[0].kill()
                if not isinstance(self._wait(self._limits.timeout, memory=None), NoReply):
                    self._replace_child(-signal.SIGTERM)
                    return
        self._kill()

    def retire(self) -> None:
        """Ends it for good."""
        with self._starting:
            self._is_retired = True
            self._kill()

    def clean_up(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)

    def _start(self) -> None:
        environment = {
            SCRATCH_VARIABLE: str(self._scratch),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._home)),
        }
        # Results are about the installed TensorFlow. The user's choice stands only if that has no library.
        if installed_tensorflow().native_libraries:
            environment["TENSORFLOW_LIBRARY"] = str(installed_tensorflow().library)
        with self._starting, self._log.open("ab") as log:
            if self._is_retired:
                return
            self._is_ready = False
            self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
            self._process = subprocess.Popen(
                self._launch.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._scratch,
                env={**self._inherited, **environment, **self._launch.environment},
                start_new_session=True,  # Ctrl-C is for the supervisor, which then ends its testees.
                creationflags=_OWN_PROCESS_GROUP,
            )
        threading.Thread(target=_read_replies, args=(self._process.stdout, self._replies), daemon=True).start()

    def _send(self, line: str) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # It has died or been retired, as `_wait` will find.
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _replace_child(self, exit_status: int) -> NoReply:
        lost = self._describe_crash(exit_status)
        self._is_ready = False
        self._send(RESTART)
        return lost

    def _process_tree(self) -> list[psutil.Process]:
        process = psutil.Process(self._process.pid)
        return [process, *process.children(recursive=True)]

    def _watched(self) -> list[psutil.Process]:
        """Listing a process's children reads all of the system's, so it is done once for each start."""
        self._tree = self._tree or self._process_tree()
        return self._tree

    def _wait(self, timeout: float, memory: int | None) -> bytes | NoReply:
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                return self._replies.get(timeout=_WATCH_INTERVAL) or self._after_exit()
            with contextlib.suppress(psutil.Error):
                if memory and max(process.memory_info().rss for process in self._watched()) > memory * MEGABYTE:
                    self._kill()
                    return NoReply("crashed", f"stopped at the memory cap of {memory} MB")
        self._kill()
        return NoReply("timeout", f"no answer in {timeout:g} s")

    def _after_exit(self) -> NoReply:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._kill()
        return self._describe_crash(portable_status(self._process.returncode))

    def _describe_crash(self, code: int) -> NoReply:
        ending = f"killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        lines = [line for line in self._said().splitlines() if line.strip()]
        fatal = [match[1] for line in lines if (match := re.search(r"(?:^F\d{4} |: F )[^\]]*\] (.*)", line))]
        return NoReply("crashed", ": ".join([ending, *(fatal or lines)[-1:]])[:500])

    def _said(self) -> str:
        # On Windows a child goes on writing where it was when the log was emptied, and zeros fill the gap.
        return self._log.read_text("utf-8", "replace").replace("\0", "")

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            children = self._process_tree()[1:] if self._process.poll() is None else []
            for child in children:
                child.kill()
            psutil.wait_procs(children, timeout=5)  # Their parent must live to reap them.
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()


def _read_replies(stdout: IO[bytes], replies: queue.SimpleQueue[bytes | None]) -> None:
    with stdout:
        for line in stdout:
            _, prefix, reply = line.partition(REPLY_PREFIX.encode())
            if prefix:
                replies.put(reply)
    replies.put(None)
