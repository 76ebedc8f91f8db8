"""The Python testee again, in the environment that has the TPU build of TensorFlow."""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import opdoc
from opdoc.cases.kit import Case
from opdoc.conformance.eligibility import NEEDS_TPU, NO_KERNEL
from opdoc.conformance.limits import Limits
from opdoc.conformance.messages import short_message
from opdoc.conformance.protocol import Step
from opdoc.conformance.replies import NoReply, Reply, encode_tensor
from opdoc.conformance.supervisor import Pool, StartError
from opdoc.conformance.testees import Request, Testee, not_sent
from opdoc.conformance.testees.python import PythonTestee
from opdoc.errors import OpdocError
from opdoc.languages.building import Launch
from opdoc.model.devices import Device
from opdoc.model.program import Program
from opdoc.output import write_folder
from opdoc.registry.kernels import why_unlisted
from opdoc.registry.tpu_build import DISTRIBUTION, REMEDY, TpuBuild, find_tpu_build
from opdoc.registry.tpu_driver import TOPOLOGY_ADVICE, with_driver

_DEV = Path("/dev")
_UP_TO_V4, _FROM_V5 = "accel[0-9]*", "vfio/[0-9]*"  # A TPU's files there.
_WITHOUT_HARDWARE = "--device tpu-lowered checks the TPU compiler without one."


def check_tpu(devices: Sequence[Device], python: Path | None, dev: Path = _DEV) -> TpuBuild:
    """The build that will run these devices. Looks only at files: loading the TPU's driver may start network calls."""
    needs_hardware = any(device.needs_tpu_hardware for device in devices)
    if needs_hardware and not [*dev.glob(_UP_TO_V4), *dev.glob(_FROM_V5)]:
        raise OpdocError(f"this machine has no TPU. Run --device tpu on a TPU VM; {_WITHOUT_HARDWARE}")
    if python is None:
        raise OpdocError(f"--device {devices[0].name} needs the TPU build of TensorFlow. {REMEDY}")
    build = find_tpu_build(python)
    if needs_hardware and not _driver(build):
        raise OpdocError(
            f"{python} lacks libtpu, which drives a TPU. Run `opdoc tpu-env --hardware DIR`; {_WITHOUT_HARDWARE}"
        )
    return build


def _driver(build: TpuBuild) -> Path | None:
    return Path(chosen) if (chosen := os.environ.get("TPU_LIBRARY_PATH")) else build.driver


class TpuTestee(Testee):
    """`python` writes the jobs, and runs what the TPU build has lowered. The build's processes start when needed."""

    def __init__(self, build: TpuBuild, python: PythonTestee, folder: Path, limits: Limits, dev: Path = _DEV) -> None:
        self._build, self._python, self._folder, self._limits = build, python, folder, limits
        self._dev = dev
        self._name = f"{DISTRIBUTION} {build.version}"
        self._pools: dict[Device, Pool] = {}
        self._starting = threading.Lock()
        # Each thread takes a case through both stages, so that no more processes are busy than there are workers.
        self._stages = ThreadPoolExecutor(limits.workers)

    def __exit__(self, *exception: object) -> None:
        self._stages.shutdown(wait=False, cancel_futures=True)
        for pool in self._pools.values():
            pool.close()

    def why_not(self, op: str, cases: Sequence[Case], device: Device) -> NoReply | None:
        if self._python.language.context.registry.libraries:
            return NoReply("skipped", f"a custom-op library is not loaded into {self._name}")
        if op not in self._build.registry:
            return NoReply("unsupported", f"{op} is newer than {self._name}")
        # A case that needs a TPU is for an op that the bridge consumes, or whose kernel comes with the driver.
        if not self._build.kernels.supports(op, device.name) and not any(case.needs == "tpu" for case in cases):
            if reason := why_unlisted(op, device.name):
                return NoReply("skipped", reason)
            return NoReply("unsupported", f"{NO_KERNEL} in {self._name}")
        return None

    def start(self, request: Request) -> Future[Reply | NoReply]:
        if answer := self._why_not_sent(request):
            return not_sent(answer)
        device, needs_tpu = request.device, bool(request.case and request.case.needs == "tpu")
        if device.needs_tpu_hardware:
            line = self._line(request, "tpu-host" if needs_tpu else "tpu-core")
            return self._stages.submit(self._on_hardware, self._pool(device), line)
        if any(node.op.name == "TPUReplicateMetadata" for node in request.program.nodes):
            return self._pool(device).submit(self._line(request, "tpu-bridge"))
        if needs_tpu:
            return not_sent(NoReply("skipped", NEEDS_TPU))
        pool = self._pool(device)
        return self._stages.submit(lambda: self._lower_and_run(pool, [request])[0])

    def ask_each(self, requests: Sequence[Request]) -> list[Reply | NoReply]:
        if requests[0].device.needs_tpu_hardware or self._why_not_sent(requests[0]):
            return super().ask_each(requests)
        return self._lower_and_run(self._pool(requests[0].device), requests)

    def _on_hardware(self, pool: Pool, line: str) -> Reply | NoReply:
        try:
            return pool.submit(line).result()
        except StartError as error:
            raise OpdocError(f"{error}\n{TOPOLOGY_ADVICE}") from None

    def _why_not_sent(self, request: Request) -> NoReply | None:
        if newer := next(self._newer_parts(request.program), ""):
            is_own = not request.case or re.match(rf"{re.escape(request.case.op)}\b", newer)
            return NoReply("unsupported" if is_own else "skipped", f"{newer} is newer than {self._name}")
        return None

    def _newer_parts(self, program: Program) -> Iterator[str]:
        for node in (node for graph in (program, *program.functions) for node in graph.nodes):
            if node.op.name not in self._build.registry:
                yield node.op.name
                continue
            known = self._build.registry[node.op.name].attrs_by_name
            for name, value in node.attrs.items():
                if name not in known and value != node.op.attrs_by_name[name].default:
                    yield f"{node.op.name}'s attr {name}"

    def _lower_and_run(self, pool: Pool, requests: Sequence[Request]) -> list[Reply | NoReply]:
        first = requests[0]
        lowering = pool.submit(self._line(first, "lower-for-tpu")).result()
        if isinstance(lowering, NoReply) or lowering.lowered is None:
            return [lowering] * len(requests)
        if not first.program.outputs:
            return [Reply(not_run="lowered for the TPU, but it has no outputs to compare")] * len(requests)
        # An input that the module does not take has become a constant in it, so another value needs another lowering.
        built_in = [each.name for at, each in enumerate(first.program.inputs) if 2 * at not in lowering.lowered["fed"]]
        fixed = [[encode_tensor(request.feeds[name]) for name in built_in if request.feeds] for request in requests]
        if any(values != fixed[0] for values in fixed):
            return [reply for request in requests for reply in self._lower_and_run(pool, [request])]
        job = self._python.job(first, "run-lowered")
        job["lowered"], job["has_state"] = lowering.lowered, False
        return list(map(_as_lowered, self._python.ask_job_each(job, requests)))

    def _line(self, request: Request, step: Step) -> str:
        job = self._python.job(request, step)
        job["has_state"] &= step == "tpu-core"  # The other steps make no resource eagerly.
        job["modules"] = {"ops": self._python.language.package_name}
        return json.dumps(job)

    def _pool(self, device: Device) -> Pool:
        with self._starting:
            return self._started_pool(device)

    def _started_pool(self, device: Device) -> Pool:
        if not self._pools:
            # That environment has neither opdoc nor its dependencies, and must not see this one's TensorFlow.
            write_folder(self._folder, dict(self._python.language.project()))
            (self._folder / "opdoc").symlink_to(Path(opdoc.__file__).parent)
        if device not in self._pools:
            launch = Launch(
                [str(self._build.python), "-m", "opdoc.conformance.worker"], {"PYTHONPATH": str(self._folder)}
            )
            if device.needs_tpu_hardware and (driver := _driver(self._build)):
                environment = with_driver(driver, is_plug_in=not any(self._dev.glob(_UP_TO_V4)))
                # One process at a time can hold a TPU, and it maps much of the host's memory.
                limits = replace(self._limits, workers=1, memory=0)
                pool = Pool(replace(launch, command=[*launch.command, "--tpu"]), limits, environment)
            else:
                pool = Pool(launch, self._limits)
            self._pools[device] = pool
        return self._pools[device]


def _as_lowered(reply: Reply | NoReply) -> Reply:
    """The CPU's trouble with a lowered program is no verdict on the lowering."""
    if isinstance(reply, Reply) and not reply.not_run:
        return reply
    cause = reply.reason if isinstance(reply, NoReply) else short_message(reply.not_run)
    return Reply(not_run=f"lowered for the TPU, but the CPU cannot run the result: {cause}")
