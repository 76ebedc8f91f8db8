"""Which kernels a TensorFlow build registers. A registered kernel is a claim; conformance tests it."""

import gzip
import re
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from pathlib import Path

from google.protobuf.message import DecodeError

from opdoc.errors import OpdocError
from opdoc.model import DType
from opdoc.model.devices import DEVICES, Device
from opdoc.registry.catalog import Registry
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.protos import DATA, Message, message_class
from opdoc.registry.snapshots import KERNELS_FIELD, extra_field
from opdoc.registry.values import read_dtype

TPU_KERNELS = DATA / "tpu-kernels.binpb.gz"

# One kernel: the dtypes it takes for each type attr that it restricts.
Kernel = Mapping[str, frozenset[DType]]

# Ops that may run although no kernel is listed for them: on which devices, and why.
_UNLISTED: Sequence[tuple[Callable[[Device], bool], str, str]] = (
    (lambda device: device.is_baseline, "^(Eager)?PyFunc", "its kernel comes with Python"),
    (lambda device: device.is_baseline, "^AccumulateNV2$", "a graph pass replaces it"),
    (lambda device: device.compiles, "^(Enter|Exit|LoopCond|Merge|NextIteration|Switch)$", "a graph pass replaces it"),
    (lambda device: device.compiles, "^MlirPassthroughOp$", "MLIR's compiler replaces it"),
    (lambda device: True, "^(DTensor(?!Set)|CopyToMesh|Relayout)", "DTensor replaces it"),
    (
        lambda device: device.uses_tpu_build,  # The driver brings more kernels, and the TPU bridge consumes some ops.
        "TPU|Tpu|Infeed|Outfeed|Prelinearize|Dedup|CooTensor|Minibatch|GlobalIterId|GlobalCoreArray"
        "|WorkerHeartbeat|^Xla(Sparse|HostCompute|RecvFromHost|SendToHost|ClusterOutput)",
        "needs TPU hardware",
    ),
)


def why_unlisted(op: str, device: str) -> str:
    """Empty if an op that has no kernel on the device cannot run there."""
    return next((why for is_on, pattern, why in _UNLISTED if is_on(DEVICES[device]) and re.search(pattern, op)), "")


class Kernels:
    def __init__(self, kernel_list: Message) -> None:
        self._all = kernel_list.kernel
        self._places: dict[str, list[int]] = defaultdict(list)  # Only by op, since `check` indexes every release.
        for place, kernel in enumerate(self._all):
            self._places[kernel.op].append(place)
        self._read: dict[tuple[str, str], list[Kernel]] = {}

    def of(self, op: str, device: str) -> list[Kernel]:
        if (op, device) not in self._read:
            self._read[op, device] = [
                {limit.name: frozenset(map(read_dtype, limit.allowed_values.list.type)) for limit in kernel.constraint}
                for device_type in DEVICES[device].kernel_types
                for kernel in self._defs(op, device_type)
            ]
        return self._read[op, device]

    def supports(self, op: str, device: str, dtypes: Mapping[str, DType] | None = None) -> bool:
        """Whether `op` has a kernel on `device` for these values of (some of) its type attrs."""
        return any(
            all(dtype in kernel[attr] for attr, dtype in (dtypes or {}).items() if attr in kernel)
            for kernel in self.of(op, device)
        )

    def is_only_on_gpu(self, op: str) -> bool:
        return {self._all[place].device_type for place in self._places.get(op, ())} == {"GPU"}

    def has_onednn(self, op: str) -> bool:
        """Whether oneDNN, when it is on, puts a kernel of its own in place of the op's."""
        return not self._places.keys().isdisjoint((f"_Mkl{op}", f"_MklNative{op}"))

    def kernel_list(self, ops: Container[str]) -> Message:
        """The kernels of `ops` on opdoc's devices, each once and in a fixed order."""
        device_types = {device_type for device in DEVICES.values() for device_type in device.kernel_types}
        kept = (self._defs(op, device_type) for op in self._places if op in ops for device_type in device_types)
        unique = {kernel.SerializeToString(deterministic=True): kernel for defs in kept for kernel in defs}
        return message_class("KernelList")(kernel=[unique[key] for key in sorted(unique)])

    def _defs(self, op: str, device_type: str) -> list[Message]:
        """Without the labelled kernels, which run only when a graph rewrite asks for them."""
        kernels = (self._all[place] for place in self._places.get(op, ()))
        return [kernel for kernel in kernels if kernel.device_type == device_type and not kernel.label]


def installed_kernels() -> Kernels:
    return _kernels_with(())


@cache
def tpu_kernels() -> Kernels:
    """The TPU kernels of tensorflow-tpu 2.20, since the ordinary wheel has none. make_tpu_kernels.py records them."""
    return Kernels(message_class("KernelList").FromString(gzip.decompress(TPU_KERNELS.read_bytes())))


def kernels_for(registry: Registry) -> Kernels:
    """The kernels that would run `registry`'s ops here: the installed TensorFlow's, and those of its libraries."""
    return _kernels_with(registry.libraries)


def recorded_kernels(registry: Registry) -> Kernels | None:
    """The kernels that a bundled release, or a snapshot made with --kernels, had in its own TensorFlow."""
    try:
        kernel_list = message_class("KernelList").FromString(extra_field(registry.op_list, KERNELS_FIELD))
    except DecodeError:
        raise OpdocError("the snapshot's kernels are damaged. Make the snapshot again.") from None
    return Kernels(kernel_list) if kernel_list.kernel else None


@cache
def _kernels_with(libraries: tuple[Path, ...]) -> Kernels:
    (serialized,) = installed_tensorflow().ask_cached("kernels", libraries)
    return Kernels(message_class("KernelList").FromString(serialized))
