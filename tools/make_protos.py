"""Writes the declarations of the messages that opdoc uses, from the installed TensorFlow."""

import importlib
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from opdoc.cases.helpers import messages
from opdoc.registry import protos

# Two files, so that no command waits for what only cases need.
_MODULES = {
    protos.DESCRIPTORS: (
        "core.framework.api_def",
        "core.framework.graph",
        "core.framework.kernel_def",
        "core.protobuf.saved_model",
    ),
    messages.DESCRIPTORS: (
        "compiler.xla.xla_data",
        "core.example.example",
        "core.framework.dataset_options",
        "core.framework.graph",
        "core.protobuf.composite_tensor_variant",
        "core.protobuf.tpu.compilation_result",
        "core.protobuf.tpu.tpu_embedding_configuration",
        "core.util.event",
    ),
}


def _with_dependencies(file: Any) -> list[bytes]:
    return [*(item for dependency in file.dependencies for item in _with_dependencies(dependency)), file.serialized_pb]


if __name__ == "__main__":
    for path, modules in _MODULES.items():
        roots = [importlib.import_module(f"tensorflow.{module}_pb2").DESCRIPTOR for module in modules]
        files = dict.fromkeys(file for root in roots for file in _with_dependencies(root))
        path.write_bytes(FileDescriptorSet(file=map(FileDescriptorProto.FromString, files)).SerializeToString())
