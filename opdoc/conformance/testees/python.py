"""The Python testee. It needs no build: each request is a job that carries its own source."""

import copy
import json
import os
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Self

from opdoc.conformance import offline
from opdoc.conformance.limits import Limits
from opdoc.conformance.protocol import Job, JobInput, Step
from opdoc.conformance.replies import NoReply, Reply
from opdoc.conformance.testees import Request, Testee
from opdoc.conformance.testees.pools import Pools
from opdoc.languages.base import Context
from opdoc.languages.building import Launch
from opdoc.languages.python import Python
from opdoc.languages.python.example import pieces
from opdoc.model import DType
from opdoc.model.program import Input, Program
from opdoc.output import write_folder


class PythonTestee(Testee):
    def __init__(self, context: Context, folder: Path, limits: Limits) -> None:
        """`folder` is for the standalone package, if one is needed."""
        self.language = Python(context)
        self._limits = limits
        self._substitutes = {}
        # `opdoc.ops` knows neither a library's ops nor the user's templates, so those need the standalone package.
        if context.registry.libraries or context.templates.overrides:
            write_folder(folder, dict(self.language.project()))
            self._substitutes = {} if context.registry.libraries else {"ops": self.language.package_name}
        self._launch = Launch(
            [sys.executable, "-P", "-m", "opdoc.conformance.worker"],
            {"PYTHONPATH": os.pathsep.join([str(folder), *_inherited_path()])},
        )

    def __enter__(self) -> Self:
        self._pools = Pools(self._launch, self._limits)
        if not self.language.context.registry.libraries:  # A library's cases may all be guesses.
            self._pools.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pools.close()

    def start(self, request: Request) -> Future[Reply | NoReply]:
        line = json.dumps(self.job(request, _step(request)))
        return self._pools.submit(line, is_guess=request.is_guess, may_do_damage=request.may_do_damage)

    def try_guess(self, request: Request, libraries: Sequence[Path]) -> Reply | NoReply:
        """As `ask`, but the process dies as soon as the op reaches for the network."""
        job = self.job(request, _step(request))
        job["guess"] = {"libraries": list(map(str, libraries)), "dies_at_sockets": offline.is_available()}
        return self._pools.submit(json.dumps(job), is_guess=True, may_do_damage=request.may_do_damage).result()

    def ask_each(self, requests: Sequence[Request]) -> list[Reply | NoReply]:
        return self.ask_job_each(self.job(requests[0], _step(requests[0])), requests)

    def ask_job_each(self, job: Job, requests: Sequence[Request]) -> list[Reply | NoReply]:
        job["more_feeds"] = [request.encoded_feeds() for request in requests[1:]]
        reply = self._pools.submit(json.dumps(job), is_guess=requests[0].is_guess).result()
        return [reply, *reply.more] if isinstance(reply, Reply) and reply.more else [reply] * len(requests)

    def another(self, limits: Limits, environment: Mapping[str, str]) -> "PythonTestee":
        """A testee like this one, with processes of its own."""
        other = copy.copy(self)
        other._limits = limits
        other._launch = replace(self._launch, environment={**self._launch.environment, **environment})
        return other

    def job(self, request: Request, step: Step) -> Job:
        program = request.program
        source = pieces(self.language.function, program)
        return Job(
            step=step,
            placement=request.device.placement,
            modules=source.modules | self._substitutes,
            functions=source.functions,
            inputs=[_job_input(item, *own) for item, own in zip(program.inputs, source.inputs.items(), strict=True)],
            body=source.body,
            outputs=source.outputs,
            feeds=request.encoded_feeds(),
            more_feeds=[],
            is_run=program.is_run,
            is_eager=program.can_run_eagerly,
            # A session has resources of its own.
            has_state=(program.can_run_eagerly or step != "graph")
            and any(map(_has_state, (program, *program.functions))),
        )


def _step(request: Request) -> Step:
    return "compile" if request.device.compiles else "eager" if request.is_only_eager else "graph"


def _job_input(item: Input, variable: str, source: str) -> JobInput:
    shape = None if item.shape.dims is None else [None if size < 0 else size for size in item.shape.dims]
    return JobInput(name=item.name, variable=variable, dtype=item.dtype.value, shape=shape, source=source)


def _inherited_path() -> list[str]:
    """The worker starts in its scratch folder, where relative entries would mean something else."""
    return [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]


def _has_state(program: Program) -> bool:
    return any(
        node.op.is_stateful or any(output.dtype is DType.resource for output in node.outputs) for node in program.nodes
    )
