"""Registries from OpList files, and back."""

import re
from collections import Counter
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.registry import snapshots
from opdoc.registry.catalog import Registry
from opdoc.registry.files import MAX_OP_LIST_BYTES, MessageFile, decompressed, field_pattern, read_message
from opdoc.registry.kernels import Kernels
from opdoc.registry.protos import message_class

MAX_OPS = 100_000


def read_registry(path: Path, *, is_trusted: bool = False) -> Registry:
    """The ops of an OpList file. Unless it is opdoc's own, all are checked now, so that a fault names its file."""
    file = read_message(path, ["OpList"], MAX_OP_LIST_BYTES)
    if len(file.message.op) > MAX_OPS:
        raise OpdocError(f"{path}: more than {MAX_OPS:,} ops, the limit for an OpList. Split the file.")
    try:
        stamp = snapshots.read_stamp(file.message, file.data)
        if file.is_text:
            snapshots.attach_kernels(file.message, file.data)
    except ValueError as error:
        raise OpdocError(f"{path}: {error}.") from None
    registry = Registry(
        file.message,
        tensorflow=stamp.tensorflow,
        graph_version=stamp.graph_version,
        dtypes=tuple(stamp.dtypes),
        prose_from=stamp.prose_from,
    )
    if not registry:
        raise OpdocError(f"{path}: no public op is defined here. Give the path of an OpList.")
    if not is_trusted:
        _check(registry, file)
    return registry


def _check(registry: Registry, file: MessageFile) -> None:
    for name, count in Counter(op.name for op in file.message.op).items():
        if count > 1:
            place = file.place(_op_pattern(name), _op_pattern(name))
            raise OpdocError(f"{place}: duplicate op {name[:80]!r}. Remove or rename one of them.")
    for name in registry:
        try:
            registry[name]
        except ValueError as error:
            member = re.search(r"'([^']+)'", str(error))
            within = [field_pattern(member[1])] * (1 + str(error).startswith("duplicate")) if member else []
            place = file.place(_op_pattern(name), *(within if member and member[1] != name else []))
            raise OpdocError(f"{place}: op {name[:80]!r}: {str(error)[:400]}. Correct the OpDef.") from None


def _op_pattern(name: str) -> str:
    return rf"\bop[\s:]*[{{<](?:\s|#.*+)*+{field_pattern(name)}"


def snapshot_bytes(registry: Registry, name: str, *, prose: bool = True, kernels: Kernels | None = None) -> bytes:
    """The selected ops in the form that the file `name` asks for. With `kernels`, the internal ops too."""
    op_defs = [registry.op_def(op) for op in registry]
    if kernels:
        op_defs += sorted((op for op in registry.op_list.op if op.name.startswith("_")), key=lambda op: op.name)
    op_list = message_class("OpList")(op=op_defs)
    for op in () if prose else op_list.op:
        op.ClearField("summary")
        for described in (op, *op.input_arg, *op.output_arg, *op.attr):
            described.ClearField("description")
    stamp = snapshots.Stamp(
        tensorflow=registry.tensorflow,
        graph_version=registry.graph_version,
        prose_from=registry.prose_from if prose else "",
        ops=len(op_defs),
        dtypes=registry.dtypes,
    )
    kernel_list = kernels.kernel_list({op.name for op in op_defs}).SerializeToString() if kernels else b""
    return snapshots.encode(op_list, stamp, kernel_list, as_text=is_text_name(name), compressed=name.endswith(".gz"))


def is_text_name(name: str) -> bool:
    return name.removesuffix(".gz").endswith((".pbtxt", ".txtpb", ".textproto", ".txt"))


def is_snapshot_file(data: bytes) -> bool:
    try:
        return snapshots.is_snapshot(decompressed(data, MAX_OP_LIST_BYTES))
    except ValueError:
        return False
