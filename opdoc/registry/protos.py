"""TensorFlow's message types without TensorFlow: importing its `_pb2` modules would import all of it.

data/protos.binpb is a FileDescriptorSet that `python -m tools.make_protos` makes from the installed wheel.
"""

from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

DATA = Path(__file__).with_name("data")
DESCRIPTORS = DATA / "protos.binpb"

# The classes are made at run time, so a type checker cannot know their fields.
Message = Any


def message_class(name: str) -> Any:
    """The class of a message in the `tensorflow` package, such as "OpList"."""
    return declared_class(DESCRIPTORS, f"tensorflow.{name}")


@cache
def declared_class(descriptors: Path, full_name: str) -> Any:
    return message_factory.GetMessageClass(_pool(descriptors).FindMessageTypeByName(full_name))


@cache
def _pool(descriptors: Path) -> Any:
    # A pool of our own cannot clash with TensorFlow's types when both are loaded.
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file:
        pool.Add(file)
    return pool
