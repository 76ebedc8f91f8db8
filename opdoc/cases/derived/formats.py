"""A small valid sample of the format that an op's name mentions, for ops that decode or read one."""

import io
import tarfile
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from opdoc.cases.derived.words import op_words


@dataclass(frozen=True)
class Sample:
    """Whatever has names, such as a column, has one called `a`."""

    file_name: str
    content: bytes


_TEXT = Sample("sample.txt", b"Hello world.\na tall tree\nthe end\n")
_AVRO_SCHEMA = b'{"type": "record", "name": "row", "fields": [{"name": "a", "type": "float"}]}'


def schemas_for(op_name: str, parameter: str) -> list[bytes]:
    """That of the sample, if it has one and the parameter is for one."""
    return [_AVRO_SCHEMA] if "avro" in op_words(op_name) and "schema" in parameter else []


def sample_for(op_name: str) -> Sample:
    """Lines of text, if the name mentions no format that is known here."""
    samples = (_sample(word) for word in op_words(op_name) if word in _WRITERS)
    return next(filter(None, samples), _TEXT)


def mentions_format(op_name: str) -> bool:
    return sample_for(op_name) is not _TEXT


@cache
def _sample(word: str) -> Sample | None:
    suffix, write = _WRITERS[word]
    file = io.BytesIO()
    try:
        write(file)
    except (KeyError, OSError):  # This build of Pillow lacks the codec.
        return None
    return Sample(f"sample.{suffix}", file.getvalue())


def _picture(pillow_format: str, file: io.BytesIO) -> None:
    from PIL import Image

    Image.fromarray(np.arange(0, 240, 20, dtype=np.uint8).reshape(2, 2, 3)).save(file, pillow_format)


def _sound(file: io.BytesIO) -> None:
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16000, 3, "NONE", ""))
        sound.writeframes(np.array([0, 1000, -1000], "<i2").tobytes())


def _archive(file: io.BytesIO) -> None:
    member = tarfile.TarInfo("a")
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(member)
    file.truncate(3 * tarfile.BLOCKSIZE)  # The rest is padding.


def _array(file: io.BytesIO) -> None:
    np.save(file, np.array([0.5, 0.25, 0.75], np.float32))


def _avro(file: io.BytesIO) -> None:
    def sized(data: bytes) -> bytes:
        zigzag = 2 * len(data)
        return bytes([zigzag] if zigzag < 128 else [zigzag & 127 | 128, zigzag >> 7]) + data

    marker, records = bytes(16), np.array([0.5, 0.25, 0.75], "<f4").tobytes()
    file.write(b"Obj\1\2" + sized(b"avro.schema") + sized(_AVRO_SCHEMA) + b"\0" + marker)
    file.write(b"\6" + sized(records) + marker)


def _literal(content: bytes) -> Callable[[io.BytesIO], object]:
    return lambda file: file.write(content)


_PICTURES = {name: name for name in ("avif", "bmp", "gif", "jpeg", "png", "tiff", "webp")}
_PICTURES |= {"image": "png", "jpeg2k": "jpeg2000", "jpeg2000": "jpeg2000", "pnm": "ppm", "ppm": "ppm", "web": "webp"}
_WRITERS: dict[str, tuple[str, Callable[[io.BytesIO], object]]] = {
    **{word: (name, partial(_picture, name)) for word, name in _PICTURES.items()},
    **dict.fromkeys(("audio", "wav"), ("wav", _sound)),
    **dict.fromkeys(("archive", "tar"), ("tar", _archive)),
    **dict.fromkeys(("npy", "numpy"), ("npy", _array)),
    "avro": ("avro", _avro),
    "csv": ("csv", _literal(b"a,b\n1,0.5\n2,0.25\n3,0.75\n")),
    "json": ("json", _literal(b'{"a": 0.5}\n')),
    "libsvm": ("libsvm", _literal(b"1 0:0.5 1:0.25")),
}
