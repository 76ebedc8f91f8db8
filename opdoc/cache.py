"""The user's cache. Nothing here may change a result: whatever is doubtful is made again."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from opdoc import __version__

_DIGEST_SIZE = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("OPDOC_CACHE") or platformdirs.user_cache_path("opdoc")).absolute()


def fingerprint(*files: Path) -> str:
    """A key that changes when opdoc or any of `files` is replaced."""
    # The change time exposes a file that was replaced by one of the same size and date, as reproducible builds make.
    stats = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file in files]
    return hashlib.sha256(ascii((__version__, stats)).encode()).hexdigest()[:24]


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    """The bytes stored under `key`, made and stored first if they are absent or damaged."""
    path = cache_folder() / key
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST_SIZE] == _digest(key, stored[_DIGEST_SIZE:]):
            return stored[_DIGEST_SIZE:]
    data = make()
    # The digest exposes a write that was cut short or raced, so no lock or rename is needed.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with path.open("xb") as file:  # This mode follows no link.
            file.write(_digest(key, data) + data)
    return data


def _digest(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
