"""A script that inspects TensorFlow in a process of its own, and writes the answer to stdout.

    probe.py ctypes LIBRARY QUESTION [CUSTOM_LIBRARY]...    through the C API
    probe.py import FOLDER QUESTION [CUSTOM_LIBRARY]...     by importing the package, ten times slower

The answer is ANSWER, then a marshalled list of bytes. For `ops` it holds TensorFlow's OpList, or one for each custom
library; for `kernels`, a KernelList; for `versions`, the release and its GraphDef version. stderr gets a line that
starts with STEP before each library is loaded, so that the parent knows which one failed or crashed, and one that
starts with FAILED if there is an error to report.

For `judge`, stdin holds GraphDefs and a checkpoint's prefix, marshalled, and the answer a marshalled `Judgement`.
For `stablehlo` it holds modules, each with some versions, and the answer a `Rewritten` for each.
"""

import ctypes
import importlib
import importlib.util
import marshal
import os
import sys

# Why it cannot be read, or ""; each tensor's dtype and shape; and the serialized graph of objects, if there is one.
Checkpoint = tuple[str, dict[str, tuple[int, list[int]]], bytes]
# Why each graph cannot be imported, or ""; and the checkpoint, if one was asked for.
Judgement = tuple[list[str], Checkpoint | None]
# The installed StableHLO's version, or "" if there is none; and a module as each version would hold it: a digest of
# its bytes and the names of its ops, or None if it cannot be read or so written.
Rewritten = tuple[str, dict[str, tuple[bytes, list[str]] | None]]

INPUT = "the input"  # The step in which a model is read.
STEP = "opdoc is loading "
FAILED = "opdoc failed: "
ANSWER = b"opdoc answers: "  # A sitecustomize module may have printed before it.

# XLA registers its kernels on the first compile, or when XlaOpRegistry::RegisterCompilationKernels() is called.
_REGISTER_XLA_KERNELS = "_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv"
_STRING = 7  # Its number in DataType.
_OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("length", ctypes.c_size_t), ("deallocator", ctypes.c_void_p))

    def content(self) -> bytes:
        return ctypes.string_at(self.data, self.length)


def _opened_lazily(library: str) -> int | None:
    """ctypes would bind every function at once, which is a third of the time. None leaves the opening to it."""
    if sys.platform != "linux" or not (dlopen := getattr(ctypes.CDLL(None), "dlopen", None)):
        return None
    dlopen.restype = ctypes.c_void_p
    handle: int | None = dlopen(os.fsencode(library), os.RTLD_LAZY)
    return handle


class _Native:
    def __init__(self, library: str) -> None:
        self.api = api = ctypes.CDLL(library, handle=_opened_lazily(library))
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

    def refusal(self, graph_def: bytes) -> str:
        # Nothing is freed: that takes a third as long as importing, and the process is about to end.
        buffer = _Buffer(ctypes.cast(ctypes.c_char_p(graph_def), ctypes.c_void_p), len(graph_def))
        graph, options = self._pointer("TF_NewGraph"), self._pointer("TF_NewImportGraphDefOptions")
        self.api.TF_GraphImportGraphDef(graph, ctypes.byref(buffer), options, self.status)
        return self._error()

    def checkpoint(self, prefix: str) -> Checkpoint:
        api, tensors, objects = self.api, {}, b""
        api.TF_CheckpointReaderGetVariable.restype = ctypes.c_char_p
        api.TF_Dim.restype, api.TF_StringGetSize.restype = ctypes.c_int64, ctypes.c_size_t
        api.TF_SetStatus(self.status, 0, b"")
        reader = self._pointer("TF_NewCheckpointReader", os.fsencode(prefix), self.status)
        for index in range(0 if self._error() else api.TF_CheckpointReaderSize(reader)):
            key = api.TF_CheckpointReaderGetVariable(reader, index)
            tensor = self._pointer("TF_CheckpointReaderGetTensor", reader, key, self.status)  # This tests its checksum.
            if self._error():
                break
            name, shape = key.decode(errors="replace"), [api.TF_Dim(tensor, i) for i in range(api.TF_NumDims(tensor))]
            tensors[name] = api.TF_TensorType(tensor), shape
            if name == _OBJECT_GRAPH and tensors[name] == (_STRING, []):
                string = self._pointer("TF_TensorData", tensor)
                objects = ctypes.string_at(
                    self._pointer("TF_StringGetDataPointer", string), api.TF_StringGetSize(string)
                )
            api.TF_DeleteTensor(tensor)
        return self._error(), tensors, objects

    def _pointer(self, function: str, *arguments: object) -> ctypes.c_void_p:
        call = getattr(self.api, function)
        call.restype = ctypes.c_void_p
        return ctypes.c_void_p(call(*arguments))

    def _error(self) -> str:
        return (
            str(self.api.TF_Message(self.status).decode(errors="replace")) if self.api.TF_GetCode(self.status) else ""
        )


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

    def refusal(self, graph_def: bytes) -> str:
        try:
            with self.tf.Graph().as_default():
                self.tf.import_graph_def(self.tf.compat.v1.GraphDef.FromString(graph_def), name="")
        except (ValueError, self.tf.errors.OpError) as error:
            return str(error)
        return ""

    def checkpoint(self, prefix: str) -> Checkpoint:
        try:
            reader = self.tf.train.load_checkpoint(prefix)
            dtypes, shapes = reader.get_variable_to_dtype_map(), reader.get_variable_to_shape_map()
            for name in dtypes:
                if dtypes[name].is_numpy_compatible:
                    reader.get_tensor(name)
            objects = reader.get_tensor(_OBJECT_GRAPH) if _OBJECT_GRAPH in dtypes else b""
        except (ValueError, IndexError, RuntimeError, self.tf.errors.OpError) as error:
            return str(error), {}, b""
        return "", {name: (int(dtypes[name].as_datatype_enum), shapes[name]) for name in dtypes}, objects

    def versions(self) -> list[bytes]:
        return [self.tf.version.VERSION.encode(), b"%d" % self.tf.version.GRAPH_DEF_VERSION]


def _rewritten(folder: str, module: bytes, versions: list[str]) -> Rewritten:
    import glob
    import hashlib
    import re

    files = glob.glob(f"{glob.escape(folder)}/compiler/mlir/stablehlo/stablehlo_extension.*")
    if not files or not (spec := importlib.util.spec_from_file_location("stablehlo_extension", min(files))):
        return "", {}
    if not (api := sys.modules.get(spec.name)):
        api = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(api)  # type: ignore[union-attr]
    suffix = "_str" * hasattr(api, "serialize_portable_artifact_str")
    read, write = (getattr(api, f"{verb}_portable_artifact{suffix}") for verb in ("deserialize", "serialize"))
    found: dict[str, tuple[bytes, list[str]] | None] = {}
    for version in versions:
        try:
            data = write(read(module), version)
        except (ValueError, SystemError):  # 2.16 raises the second.
            found[version] = None
        else:
            names = sorted({name.decode() for name in re.findall(rb"(?<=\0)[a-z_]{1,60}_v\d(?=\0)", data)})
            found[version] = hashlib.sha256(data.replace(f"_v{version}".encode(), b"", 1)).digest(), names
    return api.get_current_version(), found


def _answer(way: str, location: str, question: str, *libraries: str) -> list[bytes]:
    tensorflow = _Native(location) if way == "ctypes" else _Imported(location)
    op_lists = []
    for index, library in enumerate(libraries):
        os.write(2, f"\n{STEP}{index}\n".encode())
        op_lists.append(tensorflow.load(library))
    os.write(2, f"\n{STEP}nothing\n".encode())
    if question in ("judge", "stablehlo"):
        request = marshal.loads(sys.stdin.buffer.read())
        os.write(2, f"\n{STEP}{INPUT}\n".encode())
        if question == "stablehlo":
            # On Windows the library is in a folder of the package.
            folder = os.path.dirname(location).removesuffix(os.sep + "python") if way == "ctypes" else location
            return [marshal.dumps(_rewritten(folder, module, versions)) for module, versions in request]
        graphs, prefix = request
        refusals = list(map(tensorflow.refusal, graphs))
        return [marshal.dumps((refusals, tensorflow.checkpoint(prefix) if prefix else None))]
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
