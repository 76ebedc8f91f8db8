"""Reading the files that users name."""

from pathlib import Path

from opdoc.errors import OpdocError

MEGABYTE = 1 << 20


def read_at_most(path: Path, count: int) -> bytes:
    """`file.read(count)` would reserve `count` bytes, however small the file."""
    pieces = []
    with path.open("rb") as file:
        piece_size = max(path.stat().st_size, MEGABYTE)  # A pipe has no size.
        while piece := file.read(min(count, piece_size)):
            pieces.append(piece)
            count, piece_size = count - len(piece), MEGABYTE
    return b"".join(pieces)


def read_bytes(path: Path, kind: str, limit: int) -> bytes:
    """The content of `path`, which should hold `kind` (such as "an OpList") in at most `limit` bytes."""
    try:
        too_large = path.stat().st_size > limit
        data = b"" if too_large else read_at_most(path, limit + 1)
    except OSError as error:
        raise OpdocError(f"{path}: {error.strerror}. Give the path of {kind}.") from None
    if too_large or len(data) > limit:
        raise OpdocError(f"{path}: larger than {limit // MEGABYTE} MB, the limit for {kind}. Check the path.")
    if not data.strip():
        raise OpdocError(f"{path}: the file is empty. Give the path of {kind}.")
    return data


def decode(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise OpdocError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None


def read_text(path: Path, kind: str, limit: int) -> str:
    return decode(read_bytes(path, kind, limit), path)
