"""Which kernels a TensorFlow build registers. A registered kernel is a claim; conformance gives the proof."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from opdoc.cache import cached, fingerprint
from opdoc.model import DType
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.protos import Message, message_class
from opdoc.registry.values import read_dtype

# opdoc's device names, and the device types whose kernels serve them.
_DEVICE_TYPES = {"cpu": ("CPU", "DEFAULT"), "xla": ("XLA_CPU_JIT",), "tpu": ("XLA_TPU_JIT", "TPU", "TPU_SYSTEM")}

# One kernel: the dtypes it takes for each type attr that it restricts.
Kernel = Mapping[str, frozenset[DType]]


class Kernels:
    def __init__(self, kernel_list: Message) -> None:
        self._defs: dict[tuple[str, str], list[Message]] = defaultdict(list)
        for kernel in kernel_list.kernel:
            if not kernel.label:  # A labelled kernel runs only when a graph rewrite asks for it.
                self._defs[kernel.op, kernel.device_type].append(kernel)

    def of(self, op: str, device: str) -> list[Kernel]:
        return [
            {limit.name: frozenset(map(read_dtype, limit.allowed_values.list.type)) for limit in kernel.constraint}
            for device_type in _DEVICE_TYPES[device]
            for kernel in self._defs.get((op, device_type), ())
        ]

    def supports(self, op: str, device: str, dtypes: Mapping[str, DType] | None = None) -> bool:
        """Whether `op` has a kernel on `device` for these values of (some of) its type attrs."""
        return any(
            all(dtype in kernel[attr] for attr, dtype in (dtypes or {}).items() if attr in kernel)
            for kernel in self.of(op, device)
        )


@cache
def installed_kernels() -> Kernels:
    tensorflow = installed_tensorflow()
    serialized = cached(f"kernels-{fingerprint(tensorflow.library)}", lambda: tensorflow.ask("kernels"))
    return Kernels(message_class("KernelList").FromString(serialized))
