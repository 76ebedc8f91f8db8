"""A maintainer's script, `python -m opdoc.registry.make_tpu_kernels TPU_PYTHON`, that remakes data/tpu-kernels.*."""

import gzip
import sys
from pathlib import Path

from opdoc.registry.kernels import TPU_KERNELS
from opdoc.registry.tpu_build import find_tpu_build

if __name__ == "__main__":
    build = find_tpu_build(Path(sys.argv[1]))
    kernel_list = build.kernels.kernel_list({op.name for op in build.registry.op_list.op})
    on_tpu = type(kernel_list)(kernel=[kernel for kernel in kernel_list.kernel if "TPU" in kernel.device_type])
    TPU_KERNELS.write_bytes(gzip.compress(on_tpu.SerializeToString(deterministic=True), mtime=0))
    print(f"{len(on_tpu.kernel):,} kernels of tensorflow-tpu {build.version} in {TPU_KERNELS}")
