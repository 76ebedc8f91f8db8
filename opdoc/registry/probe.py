"""A script that inspects TensorFlow in a process of its own, and writes the answer to stdout.

    probe.py ctypes LIBRARY QUESTION [CUSTOM_LIBRARY]...    through the C API
    probe.py import FOLDER QUESTION [CUSTOM_LIBRARY]...     by importing the package, ten times slower

The answer is ANSWER, then a marshalled list of bytes. For `ops` it holds TensorFlow's OpList, or one for each custom
library; for `kernels`, a KernelList; for `versions`, the release and its GraphDef version. stderr gets a line that
starts with STEP before each library is loaded, so that the parent knows which one failed or crashed, and one that
starts with FAILED if there is an error to report.
"""

import ctypes
import importlib
import marshal
import os
import sys

STEP = "opdoc is loading "
FAILED = "opdoc failed: "
ANSWER = b"opdoc answers: "  # A sitecustomize module may have printed before it.

# XLA registers its kernels on the first compile, or when XlaOpRegistry::RegisterCompilationKernels() is called.
_REGISTER_XLA_KERNELS = "_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv"


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("length", ctypes.c_size_t), ("deallocator", ctypes.c_void_p))

    def content(self) -> bytes:
        return ctypes.string_at(self.data, self.length)


class _Native:
    def __init__(self, library: str) -> None:
        self.api = api = ctypes.CDLL(library)
        api.TF_NewStatus.restype = api.TF_LoadLibrary.restype = ctypes.c_void_p
        api.TF_GetAllOpList.restype = api.TF_GetAllRegisteredKernels.restype = ctypes.POINTER(_Buffer)
        api.TF_GetOpList.restype = _Buffer
        api.TF_Message.restype = ctypes.c_char_p
        self.status = ctypes.c_void_p(api.TF_NewStatus())

    def load(self, path: str) -> bytes:
        handle = self.api.TF_LoadLibrary(os.fsencode(path), self.status)
        if self.api.TF_GetCode(self.status):
            raise OSError(os.fsdecode(self.api.TF_Message(self.status)))
        return bytes(self.api.TF_GetOpList(ctypes.c_void_p(handle)).content())

    def ops(self) -> list[bytes]:
        return [self.api.TF_GetAllOpList().contents.content()]

    def kernels(self) -> list[bytes]:
        self.api[_REGISTER_XLA_KERNELS]()
        return [self.api.TF_GetAllRegisteredKernels(self.status).contents.content()]


class _Imported:
    def __init__(self, folder: str) -> None:
        sys.path.insert(0, os.path.dirname(folder))
        self.tf = importlib.import_module("tensorflow")
        self.api = importlib.import_module("tensorflow.python.client.pywrap_tf_session")

    def load(self, path: str) -> bytes:
        return bytes(self.api.TF_GetOpList(self.api.TF_LoadLibrary(path)))

    def ops(self) -> list[bytes]:
        return [self.api.TF_GetBuffer(self.api.TF_GetAllOpList())]

    def kernels(self) -> list[bytes]:
        try:
            self.tf.function(self.tf.abs, jit_compile=True, autograph=False)(self.tf.constant(1.0))
        except self.tf.errors.OpError:
            print("This build has no XLA.", file=sys.stderr)
        return [self.api.TF_GetBuffer(self.api.TF_GetAllRegisteredKernels())]

    def versions(self) -> list[bytes]:
        return [self.tf.version.VERSION.encode(), b"%d" % self.tf.version.GRAPH_DEF_VERSION]


def _answer(way: str, location: str, question: str, *libraries: str) -> list[bytes]:
    tensorflow = _Native(location) if way == "ctypes" else _Imported(location)
    op_lists = []
    for index, library in enumerate(libraries):
        os.write(2, f"\n{STEP}{index}\n".encode())
        op_lists.append(tensorflow.load(library))
    os.write(2, f"\n{STEP}nothing\n".encode())
    return op_lists if libraries and question == "ops" else getattr(tensorflow, question)()


if __name__ == "__main__":
    with open(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # A library may print as it loads.
        try:
            output.write(ANSWER + marshal.dumps(_answer(*sys.argv[1:])))
            output.flush()
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            os.write(2, f"\n{FAILED}{cause}\n".encode(errors="replace"))
            os._exit(1)
    os._exit(0)  # Unloading the library takes longer than the question did.
