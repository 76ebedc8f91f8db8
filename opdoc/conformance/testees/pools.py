"""A testee's processes. Guesses have their own, which can open no connection; a written case may need one."""

import threading
from concurrent.futures import Future
from dataclasses import replace

from opdoc.conformance import offline
from opdoc.conformance.limits import Limits
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.supervisor import Pool
from opdoc.languages.building import Launch


class Pools:
    """Each starts when it is first needed."""

    def __init__(self, launch: Launch, limits: Limits) -> None:
        self._launch, self._limits = launch, limits
        self._started: dict[bool, Pool] = {}
        self._starting = threading.Lock()
        self._is_closed = False

    def start(self, *, for_guesses: bool = False) -> Pool:
        # Where nothing can be forbidden, only the guesses that need no ban are run: see `guesses/reach.py`.
        is_offline = for_guesses and offline.is_available()
        with self._starting:
            if self._is_closed:
                raise RuntimeError("the run has ended")
            if is_offline not in self._started:
                command = offline.wrapped(self._launch.command) if is_offline else self._launch.command
                self._started[is_offline] = Pool(replace(self._launch, command=command), self._limits)
            return self._started[is_offline]

    def submit(self, line: str, *, is_guess: bool, may_do_damage: bool = False) -> Future[Reply | NoReply]:
        return self.start(for_guesses=is_guess).submit(line, may_do_damage=may_do_damage)

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
        for pool in self._started.values():
            pool.close()
