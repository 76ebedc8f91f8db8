"""The Python testee again, in the environment that has the TPU build of TensorFlow."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Self

import opdoc
from opdoc.cases.kit import Case
from opdoc.conformance.judge import Verdict, brief
from opdoc.conformance.replies import Error, Lost, Reply
from opdoc.conformance.supervisor import Limits, Pool
from opdoc.conformance.testees import Launch
from opdoc.conformance.testees.python import PythonTestee
from opdoc.errors import OpdocError
from opdoc.model.devices import Device
from opdoc.model.program import Program
from opdoc.output import write_folder
from opdoc.registry.tpu_build import DISTRIBUTION, REMEDY, TpuBuild, find_tpu_build

_DEVICE_FILES = ("accel[0-9]*", "vfio/[0-9]*")  # In /dev: up to TPU v4, and from v5.
_WITHOUT_HARDWARE = "--device tpu-lowered checks the TPU compiler without one."


def check_tpu(devices: Sequence[Device], python: Path | None, dev: Path = Path("/dev")) -> TpuBuild:
    """The build that will run these devices. Looks only at files: loading the TPU's driver may start network calls."""
    needs_hardware = any(device.needs_tpu_hardware for device in devices)
    if needs_hardware and not any(path for pattern in _DEVICE_FILES for path in dev.glob(pattern)):
        raise OpdocError(f"this machine has no TPU. Run --device tpu on a TPU VM; {_WITHOUT_HARDWARE}")
    if python is None:
        raise OpdocError(f"--device {devices[0].name} needs the TPU build of TensorFlow. {REMEDY}")
    build = find_tpu_build(python)
    if needs_hardware and not build.has_libtpu:
        raise OpdocError(
            f"{python} lacks libtpu, which drives a TPU. Run `opdoc tpu-env --hardware DIR`; {_WITHOUT_HARDWARE}"
        )
    return build


class TpuTestee:
    """`on_cpu` runs what the TPU build has lowered. The build's own workers start when first needed."""

    def __init__(self, build: TpuBuild, python: PythonTestee, on_cpu: Pool, limits: Limits, folder: Path) -> None:
        self._build, self._python, self._on_cpu, self._limits, self._folder = build, python, on_cpu, limits, folder
        self._name = f"{DISTRIBUTION} {build.version}"
        self._pools: dict[Device, Pool] = {}
        self._stack = contextlib.ExitStack()
        # Each thread takes a case through both stages, so that no more processes are busy than there are workers.
        self._stages = ThreadPoolExecutor(limits.workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stages.shutdown(wait=False, cancel_futures=True)
        self._stack.close()

    def why_not(self, op: str, cases: Sequence[Case]) -> Verdict | None:
        """The verdict on an op as a whole, if this build cannot have it."""
        if self._python.language.context.registry.libraries:
            return Verdict("skipped", reason=f"a custom-op library is not loaded into {self._name}")
        if op not in self._build.registry:
            return Verdict("unsupported", reason=f"{op} is newer than {self._name}")
        # A case that needs a TPU is for an op that the bridge consumes, or whose kernel comes with the driver.
        if not self._build.kernels.supports(op, "tpu") and not any(case.needs == "tpu" for case in cases):
            return Verdict("unsupported", reason=f"no kernel on this device in {self._name}")
        return None

    def start(self, case: Case, program: Program, device: Device) -> Verdict | Future[Reply | Lost]:
        if newer := next(self._newer_parts(program), ""):
            is_own = re.match(rf"{re.escape(case.op)}\b", newer)
            return Verdict("unsupported" if is_own else "skipped", reason=f"{newer} is newer than {self._name}")
        if device.needs_tpu_hardware:
            return self._pool(device).submit(self._request(program, "tpu-host" if case.needs == "tpu" else "tpu"))
        if any(node.op.name == "TPUReplicateMetadata" for node in program.nodes):
            return self._pool(device).submit(self._request(program, "tpu-bridge"))
        if case.needs == "tpu":
            return Verdict("skipped", reason="needs TPU hardware")
        return self._stages.submit(self._lower_and_run, self._pool(device), program)

    def _newer_parts(self, program: Program) -> Iterator[str]:
        for node in (node for graph in (program, *program.functions) for node in graph.nodes):
            if node.op.name not in self._build.registry:
                yield node.op.name
                continue
            known = self._build.registry[node.op.name].attrs_by_name
            for name, value in node.attrs.items():
                if name not in known and value != node.op.attrs_by_name[name].default:
                    yield f"{node.op.name}'s attr {name}"

    def _lower_and_run(self, pool: Pool, program: Program) -> Reply | Lost:
        lowered = pool.submit(self._request(program, "tpu-lowered")).result()
        if isinstance(lowered, Lost) or lowered.lowered is None:
            return lowered
        if not program.outputs:
            return Reply(not_run="lowered for the TPU, but it has no outputs to compare")
        job = self._python.job(program, "lowered-on-cpu") | {"lowered": lowered.lowered, "has_state": False}
        reply = self._on_cpu.submit(json.dumps(job)).result()
        if isinstance(reply, Reply) and not reply.not_run:
            return reply
        cause = reply.reason if isinstance(reply, Lost) else brief(Error(0, reply.not_run))
        return Reply(not_run=f"lowered for the TPU, but the CPU cannot run the result: {cause}")

    def _request(self, program: Program, step: str) -> str:
        job = self._python.job(program, step)
        job["has_state"] = job["has_state"] and step == "tpu"  # The other steps make no resource eagerly.
        return json.dumps(job | {"modules": {"ops": self._python.language.package_name}})

    def _pool(self, device: Device) -> Pool:
        if not self._pools:
            # That environment has neither opdoc nor its dependencies, and must not see this one's TensorFlow.
            write_folder(self._folder, dict(self._python.language.project()))
            (self._folder / "opdoc").symlink_to(Path(opdoc.__file__).parent)
        if device not in self._pools:
            command = [
                str(self._build.python),
                "-m",
                "opdoc.conformance.worker",
                *["--tpu"] * device.needs_tpu_hardware,
            ]
            environment = {"PYTHONPATH": str(self._folder), "TPU_SKIP_MDS_QUERY": "1"}
            environment |= {} if device.needs_tpu_hardware else {"TPU_LOAD_LIBRARY": "0"}
            # One process at a time can hold a TPU, and it maps much of the host's memory.
            limits = replace(self._limits, workers=1, memory=0) if device.needs_tpu_hardware else self._limits
            self._pools[device] = self._stack.enter_context(Pool(Launch(command, environment), limits))
        return self._pools[device]
