"""Files that hold one protobuf message: binary or text, plain or gzipped."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.message import DecodeError, EncodeError

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, decode, read_bytes
from opdoc.registry.protos import Message, message_class

MAX_OP_LIST_BYTES = 64 * MEGABYTE
MAX_TEXT_BYTES = 256 * MEGABYTE  # Text takes a hundred times as long to parse.
MAX_NESTING = 100  # Protobuf's own limit for binary messages, which TensorFlow shares.

# The text format escapes control characters, and the binary one is full of them.
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_GZIP_MAGIC = b"\x1f\x8b"
_PLAUSIBLE_OP = re.compile(r"[ -~]+")


def _is_graph(graph: Message) -> bool:
    first = graph.node[:20] or [node for function in graph.library.function[:5] for node in function.node_def[:4]]
    return bool(first) and all(_PLAUSIBLE_OP.fullmatch(node.op) for node in first)


def _is_op_list(op_list: Message) -> bool:
    return bool(op_list.op) and all(arg.name for op in op_list.op[:20] for arg in (*op.input_arg, *op.output_arg))


# Binary messages do not say what they are, and one kind often parses as another. These tell them apart.
_LOOKS_RIGHT: dict[str, Callable[[Message], bool]] = {
    "SavedModel": lambda model: any(_is_graph(meta.graph_def) for meta in model.meta_graphs),
    "MetaGraphDef": lambda meta: _is_graph(meta.graph_def),
    "GraphDef": _is_graph,
    "OpList": _is_op_list,
}
_TEXT_OPENINGS = {
    "SavedModel": r"saved_model_schema_version|meta_graphs",
    "MetaGraphDef": r"meta_info_def|graph_def",
    "GraphDef": r"node|library|versions?",
    "ApiDef file": r"op[\s:]*[{<]\s*graph_op_name",
    "OpList": r"op",
}


@dataclass(frozen=True)
class MessageFile:
    path: Path
    data: bytes  # Decompressed.
    message: Message
    is_text: bool

    def place(self, *patterns: str) -> str:
        """`path:line`, where the last of `patterns` is found after the others; the path alone for a binary file."""
        position = 0
        for pattern in patterns if self.is_text else ():
            if match := re.compile(pattern.encode()).search(self.data, position):
                position = match.end()
        line = self.data.count(b"\n", 0, position) + 1
        return f"{self.path}:{line}" if position else str(self.path)


def field_pattern(name: str, field: str = "name") -> str:
    """A pattern for `field: "name"` in text, for `MessageFile.place`."""
    closing = "" if name[400:] else "[\"']"
    return rf"""\b{field}\s*:\s*["']{re.escape(name[:400])}{closing}"""


def read_message(path: Path, kinds: Sequence[str], limit: int) -> MessageFile:
    """The message in `path`, which is of one of `kinds` (such as "OpList") and has at most `limit` bytes."""
    wanted = " or ".join(map(_with_article, kinds[:2]))
    try:
        data = decompressed(read_bytes(path, wanted, limit), limit)
    except ValueError as error:
        raise OpdocError(f"{path}: {error}. Give the path of {wanted}.") from None
    is_text = not _CONTROL_BYTE.search(data) or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if is_text and len(data) > MAX_TEXT_BYTES:
        raise OpdocError(f"{path}: larger than {MAX_TEXT_BYTES // MEGABYTE} MB, the limit for text. Save it in binary.")
    if is_text:
        data = with_plain_newlines(data)
        text = decode(data, path)
        kind = kind_of_text(text) or kinds[0]
        message = parse_text(text, kind, path, _with_article(kind)) if kind in kinds else None
    else:
        kind, message = _parse_binary(data, path, wanted)
    if kind not in kinds:
        raise OpdocError(f"{path}: this is {_with_article(kind)}, not {wanted}. Give the path of {wanted}.")
    return MessageFile(path, data, message, is_text)


def with_plain_newlines(data: bytes) -> bytes:
    """Protobuf ends a comment only at a line feed, so a lone carriage return would hide the rest of the file."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decompressed(data: bytes, limit: int) -> bytes:
    if not data.startswith(_GZIP_MAGIC):
        return data
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        data = stream.decompress(data, limit + 1)
    except zlib.error:
        raise ValueError("the gzip data is damaged") from None
    if len(data) > limit:
        raise ValueError(f"it unpacks to more than {limit // MEGABYTE} MB, the limit")
    if not stream.eof or stream.unused_data:
        raise ValueError("the gzip data is cut short, or followed by something else")
    return data


def parse_text(text: str, kind: str, path: Path, wanted: str) -> Message:
    from google.protobuf import text_format

    message = message_class(kind)()
    try:
        text_format.Parse(text, message)
        return message.FromString(message.SerializeToString())  # Which applies the limit on nesting.
    except text_format.ParseError as error:
        # The message quotes the whole line, which may be the whole file.
        line = error.GetLine() or text.count("\n") + 1
        cause = re.sub(r"^(\d+:\d+ : )?('.*?': (?=[A-Z]))?", "", str(error), flags=re.DOTALL)[:160].rstrip(".")
        problem = f"{path}:{line}: not {wanted}, or cut short: {ascii(cause)[1:-1]}"
    except (ValueError, TypeError, OverflowError) as error:
        problem = f"{path}: not {wanted}: {ascii(str(error))[1:-1][:160]}"
    except (RecursionError, DecodeError, EncodeError):
        problem = f"{path}: nested more than {MAX_NESTING} levels deep, the limit"
    raise OpdocError(f"{problem}. Correct the file, or make it again.")


def kind_of_text(text: str) -> str | None:
    opening = re.sub(r"#.*", "", text[: 1 << 16]).lstrip()
    return next((kind for kind, pattern in _TEXT_OPENINGS.items() if re.match(rf"(?:{pattern})\b", opening)), None)


def _parse_binary(data: bytes, path: Path, wanted: str) -> tuple[str, Message]:
    for kind, looks_right in _LOOKS_RIGHT.items():
        try:
            message = message_class(kind).FromString(data)
            if looks_right(message):
                return kind, message
        except (DecodeError, UnicodeDecodeError):
            continue
    raise OpdocError(
        f"{path}: not {wanted}, or cut short, or nested more than {MAX_NESTING} levels deep."
        " Check the path, or make the file again."
    )


def _with_article(kind: str) -> str:
    return f"{'an' if kind[0] in 'AO' else 'a'} {kind}"
