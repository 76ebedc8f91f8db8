"""Fixtures that tests in several folders share."""

import contextlib
import hashlib
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from opdoc.registry.installed import installed_tensorflow
from tests.support import REPOSITORY, require, run

BUILT_FOR_LINUX = {"awkward_library", "compiled", "custom_op_library", "kernel_library", "tpu_python"}  # Fixtures.


def pytest_runtest_setup(item):
    if sys.platform != "linux" and (item.get_closest_marker("linux") or BUILT_FOR_LINUX & set(item.fixturenames)):
        pytest.skip("needs Linux")


@pytest.fixture(scope="session")
def symbolic_links(tmp_path_factory):
    """Skips a test where none can be made, as on Windows outside its developer mode."""
    link = tmp_path_factory.mktemp("links") / "link"
    with contextlib.suppress(OSError):
        link.symlink_to(link.parent)
    if not link.is_symlink():
        pytest.skip("needs symbolic links")


@pytest.fixture(scope="session")
def custom_op_library():
    """The path of libdemo_ops.so, compiled from tests/custom/demo_ops.cc against the installed wheel's headers.

    AddScaled(x: T, y: T, scale: float = 2.0) -> sum: T
        x + scale * y, for tensors of one shape. T may be float32, float64 or int32, but float64 has no kernel.
        It alone has prose in its OpDef.
    SplitSigns(values: int32 vector) -> negative, others
        [3, -1, 0, -7] gives [-1, -7] and [3, 0].
    Demo>RepeatText(text: string, times: int >= 1) -> repeated: string
        Each element repeated: ["ab"] with times=2 gives ["abab"].

    Compiling is slow, so the library is kept between runs. TensorFlow cannot unload one: load it in a child process.
    """
    tensorflow = installed_tensorflow()
    source = REPOSITORY / "tests/custom/demo_ops.cc"
    key = hashlib.sha256(source.read_bytes() + f"{tensorflow.folder} {tensorflow.version}".encode()).hexdigest()[:16]
    library = REPOSITORY / ".custom_op_cache" / key / "libdemo_ops.so"
    library.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(library.with_suffix(".lock")):
        if not library.exists():
            # What tf.sysconfig gives, without the import. NDEBUG matches the wheel, which lacks the debug symbols.
            flags = ["-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=1", "-DEIGEN_MAX_ALIGN_BYTES=64", "-DNDEBUG", "-w"]
            flags += [f"-I{tensorflow.folder}/include", f"-L{tensorflow.folder}", "-l:libtensorflow_framework.so.2"]
            partial = library.with_suffix(".partial")
            compiler = require(shutil.which("g++"), "g++")
            subprocess.run([compiler, "-shared", "-fPIC", source, "-o", partial, *flags], check=True)
            partial.rename(library)
    return library


@pytest.fixture(scope="session")
def kernel_library(tmp_path_factory):
    """A library that registers no op, as one of kernels does not. It prints an observation when it is loaded."""
    source = r"""#include <stdio.h>
    __attribute__((constructor)) static void start(void) { puts("kernels\tloaded"); fflush(stdout); }"""
    library = tmp_path_factory.mktemp("kernels") / "libkernels.so"
    run(require(shutil.which("gcc"), "gcc"), "-shared", "-fPIC", "-xc", "-", "-o", library, input=source)
    return library
