"""Finding and reading a stored model."""

import math
from dataclasses import dataclass
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE
from opdoc.model import DType
from opdoc.registry.files import MessageFile, read_message
from opdoc.registry.protos import Message

MAX_MODEL_BYTES = 2047 * MEGABYTE  # No protobuf message can be larger.

_FILE_NAMES = ("saved_model.pb", "saved_model.pbtxt")
_OTHER_FORMATS = {".keras": "a Keras archive", ".h5": "a Keras HDF5 file", ".hdf5": "a Keras HDF5 file"}
_OTHER_FORMATS |= {".tflite": "a TensorFlow Lite model", ".onnx": "an ONNX model"}
_ELEMENT_BYTES = {dtype.value: math.ceil(dtype.bits / 8) for dtype in DType if dtype.is_ordinary and dtype.bits}
_FLOATS = {dtype.value for dtype in DType if dtype.is_floating}


@dataclass(frozen=True)
class Model:
    path: Path  # As the user gave it, and then the version's folder if there is one.
    file: MessageFile
    metas: list[Message]  # MetaGraphDefs. A bare GraphDef has None.
    folder: Path | None  # Where a SavedModel keeps its variables and assets.

    def graph_def(self, meta: Message) -> Message:
        return self.file.message if meta is None else meta.graph_def


def read_model(path: Path) -> Model:
    """A SavedModel (its file, its folder, or a folder of numbered versions), a GraphDef or a MetaGraphDef."""
    if path.suffix in _OTHER_FORMATS and path.is_file():
        raise OpdocError(f"{path}: this is {_OTHER_FORMATS[path.suffix]}. Export a SavedModel, and check that.")
    if path.is_dir() and not _file_in(path):
        # TensorFlow Serving takes the largest number, whether or not there is a model in it.
        versions = [one for one in path.iterdir() if one.name.isascii() and one.name.isdigit() and one.is_dir()]
        path = max(versions, key=lambda one: int(one.name), default=path)
    if not (found := _file_in(path) if path.is_dir() else path):
        raise OpdocError(f"{path}: no saved_model.pb is in this folder. Give a SavedModel or a GraphDef.")
    file = read_message(found, ["GraphDef", "SavedModel", "MetaGraphDef"], MAX_MODEL_BYTES)
    kind = file.message.DESCRIPTOR.name
    if kind == "SavedModel":
        model = Model(path, file, list(file.message.meta_graphs), found.parent)
    else:
        model = Model(path, file, [None if kind == "GraphDef" else file.message], None)
    graphs = list(map(model.graph_def, model.metas))
    if not any(graph.node or any(function.node_def for function in graph.library.function) for graph in graphs):
        raise OpdocError(f"{found}: the model has no nodes. Give a SavedModel or a GraphDef.")
    for graph in graphs if len(file.data) > 32 * MEGABYTE else ():
        _drop_weights(graph)
    return model


def fills_its_shape(tensor: Message) -> bool:
    """Whether a TensorProto that holds raw bytes has as many as it needs."""
    if not (size := len(tensor.tensor_content)) or tensor.dtype not in _ELEMENT_BYTES:
        return True
    return bool(size == math.prod(dim.size for dim in tensor.tensor_shape.dim) * _ELEMENT_BYTES[tensor.dtype])


def _file_in(folder: Path) -> Path | None:
    return next((folder / name for name in _FILE_NAMES if (folder / name).exists()), None)


def _drop_weights(graph: Message) -> None:
    """A frozen graph is mostly weights, which no verdict depends on and which would be copied several times."""
    for node in graph.node:
        if node.op == "Const" and "value" in node.attr:
            tensor = node.attr["value"].tensor
            if tensor.dtype in _FLOATS and len(tensor.tensor_content) > 4096 and fills_its_shape(tensor):
                tensor.ClearField("tensor_content")
