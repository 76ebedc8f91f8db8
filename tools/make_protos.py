"""Makes opdoc/registry/data/protos.binpb from the installed TensorFlow."""

import importlib
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from opdoc.registry.protos import DESCRIPTORS

_MODULES = ("framework.api_def", "framework.graph", "framework.kernel_def", "protobuf.saved_model")


def _with_dependencies(file: Any) -> list[bytes]:
    return [*(item for dependency in file.dependencies for item in _with_dependencies(dependency)), file.serialized_pb]


if __name__ == "__main__":
    roots = [importlib.import_module(f"tensorflow.core.{module}_pb2").DESCRIPTOR for module in _MODULES]
    files = dict.fromkeys(file for root in roots for file in _with_dependencies(root))
    DESCRIPTORS.write_bytes(FileDescriptorSet(file=map(FileDescriptorProto.FromString, files)).SerializeToString())
