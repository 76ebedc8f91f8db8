"""A script, `probe.py LIBRARY ops|kernels`, that writes TensorFlow's OpList or KernelList to stdout."""

import ctypes
import os
import sys

# XLA registers its kernels on the first compile, or when XlaOpRegistry::RegisterCompilationKernels() is called.
_REGISTER_XLA_KERNELS = "_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv"


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("length", ctypes.c_size_t))


def _answer(library: ctypes.CDLL, question: str) -> bytes:
    library.TF_NewStatus.restype = ctypes.c_void_p
    library.TF_GetAllOpList.restype = library.TF_GetAllRegisteredKernels.restype = ctypes.POINTER(_Buffer)
    if question == "kernels":
        library[_REGISTER_XLA_KERNELS]()
        buffer = library.TF_GetAllRegisteredKernels(ctypes.c_void_p(library.TF_NewStatus()))
    else:
        buffer = library.TF_GetAllOpList()
    return ctypes.string_at(buffer.contents.data, buffer.contents.length)


if __name__ == "__main__":
    sys.stdout.buffer.write(_answer(ctypes.CDLL(sys.argv[1]), sys.argv[2]))
    sys.stdout.flush()
    os._exit(0)  # Unloading the library takes longer than the question did.
