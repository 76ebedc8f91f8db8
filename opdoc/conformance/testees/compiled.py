"""The testee of a compiled language. The language builds it, with all the programs that it will be asked to run."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Self

from opdoc.conformance.limits import Limits
from opdoc.conformance.protocol import Call
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.testees import Request, Testee, not_sent
from opdoc.conformance.testees.pools import Pools
from opdoc.languages.base import Language
from opdoc.languages.building import Launch
from opdoc.model.program import Program


class CompiledTestee(Testee):
    def __init__(self, language: Language, programs: Sequence[Program], limits: Limits) -> None:
        """Builds it, or finds it in the cache. Requests find their program by its name."""
        self._numbers = {program.name: number for number, program in enumerate(programs)}
        if len(self._numbers) < len(programs):
            raise ValueError("two programs of one testee have the same name")
        self._launch = language.build_testee(programs) if programs else Launch(command=())
        self._limits = replace(limits, workers=min(limits.workers, len(programs) - len(self._launch.compile_errors)))

    def __enter__(self) -> Self:
        self._pools = Pools(self._launch, self._limits)
        return self

    def __exit__(self, *exception: object) -> None:
        self._pools.close()

    def start(self, request: Request) -> Future[Reply | NoReply]:
        assert request.device.is_baseline, "a binding places no node"
        number = self._numbers[request.program.name]
        if number in self._launch.compile_errors:
            return not_sent(NoReply("failed", f"does not compile: {self._launch.compile_errors[number]}"))
        return self._pools.submit(Call(number, request.encoded_feeds()).line(), is_guess=request.is_guess)
