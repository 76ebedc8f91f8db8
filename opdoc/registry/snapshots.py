"""The snapshot format: an OpList that any protobuf reader accepts, with a stamp that says where it came from.

Every later opdoc must open what this one writes. So keys may be added to the stamp and readers ignore those they do
not know; `format` rises only for a change that an older reader would misread.

Binary, optionally gzipped: field 1000 (the stamp, as JSON) comes first, then the ops, then optionally field 1001 (a
KernelList). Text: the stamp is a comment on the first line, each kernel is a comment after the ops, and another
comment ends the file.
"""

import gzip
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from google.protobuf import unknown_fields

from opdoc.registry.protos import Message, message_class

FORMAT = 1
STAMP_FIELD = 1000
KERNELS_FIELD = 1001

_HEADER = "# opdoc snapshot "
_KERNEL = "# opdoc kernel "
_TRAILER = "# end of opdoc snapshot"


@dataclass(frozen=True)
class Stamp:
    format: int = FORMAT
    tensorflow: str = ""
    graph_version: int | None = None
    prose_from: str = ""  # The TensorFlow whose prose the ops carry, and which must be credited.
    ops: int = 0
    dtypes: Sequence[int] = ()  # The numbers in that TensorFlow's DataType enum.


def encode(op_list: Message, stamp: Stamp, kernel_list: bytes = b"", *, as_text: bool, compressed: bool) -> bytes:
    label = json.dumps(asdict(stamp))
    if as_text:
        from google.protobuf import text_format

        text = text_format.MessageToString(op_list, as_utf8=False)
        for kernel in message_class("KernelList").FromString(kernel_list).kernel:
            text += f"{_KERNEL}{text_format.MessageToString(kernel, as_one_line=True, as_utf8=False)}\n"
        data = f"{_HEADER}{label}\n{text}{_TRAILER}\n".encode()
    else:
        data = _field(STAMP_FIELD, label.encode()) + op_list.SerializeToString(deterministic=True)
        data += _field(KERNELS_FIELD, kernel_list) if kernel_list else b""
    return gzip.compress(data, mtime=0) if compressed else data


def is_snapshot(data: bytes) -> bool:
    """Whether `data`, once decompressed, starts as opdoc's snapshots do."""
    return data.startswith((_HEADER.encode(), _tag(STAMP_FIELD)))


def read_stamp(op_list: Message, data: bytes) -> Stamp:
    """The stamp of the file `data`, which was parsed as `op_list`. A damaged snapshot raises ValueError."""
    label = extra_field(op_list, STAMP_FIELD)
    header = None if label else re.search(rf"(?m)^(?:\xef\xbb\xbf)?{_HEADER}(\{{.*)".encode(), data)
    if not label and not header:
        return Stamp()
    stamp = _parse_stamp(header[1] if header else label)
    # A program that edits a binary snapshot moves the stamp to the end, and may well have removed ops on purpose.
    if _TRAILER.encode() not in data if header else is_snapshot(data) and len(op_list.op) < stamp.ops:
        raise ValueError(f"the snapshot is cut short, after {len(op_list.op):,} of {stamp.ops:,} ops. Make it again")
    return stamp


def attach_kernels(op_list: Message, text: bytes) -> None:
    """Moves the kernels of a text snapshot to where a binary one has them. A damaged one raises ValueError."""
    from google.protobuf import text_format

    kernel_list = message_class("KernelList")()
    try:
        for line in re.findall(rf"(?m)^{_KERNEL}(.*)".encode(), text):
            text_format.Parse(line, kernel_list.kernel.add())
    except (text_format.ParseError, ValueError, RecursionError):
        raise ValueError("the snapshot's kernels are damaged. Make the snapshot again") from None
    if kernel_list.kernel:
        op_list.MergeFromString(_field(KERNELS_FIELD, kernel_list.SerializeToString()))


def extra_field(op_list: Message, number: int) -> bytes:
    unknown: Message = unknown_fields.UnknownFieldSet(op_list)
    found = (field.data for field in unknown if field.field_number == number)
    return next((data for data in found if isinstance(data, bytes)), b"")


def _parse_stamp(label: bytes) -> Stamp:
    try:
        given = json.loads(label)
        stamp = Stamp(**{field.name: given[field.name] for field in fields(Stamp) if field.name in given})
        if stamp.format <= FORMAT:
            numbers = (stamp.graph_version or 0, stamp.ops, *stamp.dtypes)
            versions = re.fullmatch(r"[\w.+-]{0,200}", stamp.tensorflow + stamp.prose_from, re.ASCII)
            if not versions or not all(isinstance(number, int) for number in numbers):
                raise ValueError
            return stamp
    except (ValueError, TypeError, RecursionError):
        raise ValueError("the snapshot's stamp is damaged. Make the snapshot again") from None
    raise ValueError(f"the snapshot has format {stamp.format}, and this opdoc reads up to {FORMAT}. Upgrade opdoc")


def _tag(number: int) -> bytes:
    return _field(number, b"x")[:2]


def _field(number: int, payload: bytes) -> bytes:
    """A length-delimited field with a two-byte tag, for which OpList's own class has no setter."""
    tag = number << 3 | 2
    with_length: bytes = message_class("AttrValue")(s=payload).SerializeToString()[1:]
    return bytes((tag & 0x7F | 0x80, tag >> 7)) + with_length
