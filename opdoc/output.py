"""Writing files without ever losing one of the user's.

A generated folder keeps a manifest of the files that opdoc wrote and their digests. Only those are replaced or
removed, and one that was edited since is set aside first.
"""

import contextlib
import errno
import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from filelock import FileLock

from opdoc.errors import OpdocError
from opdoc.progress import status

MANIFEST = ".opdoc-manifest"
_LOCK = ".opdoc-lock"
_PARTIAL = ".opdoc-partial"

# Each name has one digest, or two while a run is replacing the file.
Manifest = dict[str, list[str]]


def write_folder(root: Path, files: Mapping[str, str | bytes]) -> int:
    """Makes `files` (by POSIX path under `root`) the generated content of `root`. Returns how many changed."""
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    wanted = {name: _digest(data) for name, data in contents.items()}
    check_folder(root)
    with _explaining(root):
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / _LOCK):
            owned = _read_manifest(root)
            present = {name: _digest_on_disk(root / name) for name in owned.keys() | wanted.keys()}
            changed = [name for name in wanted if present[name] != wanted[name]]
            _refuse_foreign(root, [name for name in changed if present[name] and name not in owned])
            stale = [name for name in owned if name not in wanted and present[name]]

            # Claiming the new files first lets the next run finish what a killed one began.
            if changed:
                _write_manifest(root, owned | {name: [*owned.get(name, []), wanted[name]] for name in changed})
            for name in [*stale, *changed]:
                if present[name] and present[name] not in owned[name]:
                    _set_aside(root / name, present[name])
            for name in stale:
                _remove(root, name)
            for folder in {(root / name).parent for name in changed}:
                folder.mkdir(parents=True, exist_ok=True)
            for name in changed:
                _replace(root / name, contents[name], root / _PARTIAL)
            manifest = {name: [digest] for name, digest in wanted.items()}
            if changed or manifest != owned:
                _write_manifest(root, manifest)
    return len(changed)


def generated_files(root: Path) -> Collection[str]:
    """The POSIX paths of the files that opdoc wrote under `root`."""
    return _read_manifest(root).keys()


def check_folder(folder: Path, names: Collection[str] = ()) -> None:
    """Refuses a folder that cannot be made or written, or has a user's file among `names`. Call it before long work."""
    with _explaining(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            code = errno.EACCES if nearest.is_dir() else errno.ENOTDIR
            raise OSError(code, os.strerror(code), str(nearest))
        if present := [name for name in names if (folder / name).exists()]:
            owned = _read_manifest(folder)
            _refuse_foreign(folder, [name for name in present if name not in owned])


def check_replaceable(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    """Refuses `path` if a file is there that `is_ours` does not recognise. Call it before long work."""
    with _explaining(path):
        if path.is_dir() or (path.is_file() and (existing := path.read_bytes()) and not is_ours(existing)):
            raise OpdocError(f"{path} exists and opdoc did not write it. Move it, or choose another name.")
        if not path.exists():
            check_folder(path.parent)


def write_file(path: Path, data: bytes, is_ours: Callable[[bytes], bool]) -> None:
    """Writes one file whole or not at all, over nothing but an earlier file of its kind."""
    check_replaceable(path, is_ours)
    with _explaining(path):
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or a device, such as /dev/stdout.
        elif not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            _replace(path.resolve(), data, path.resolve().with_name(f"{_PARTIAL}-{os.getpid()}"))


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OpdocError(
            f"cannot write {error.filename or path}: {error.strerror}. Fix that, or choose another place."
        ) from None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _digest_on_disk(path: Path) -> str:
    try:
        return _digest(path.read_bytes())
    except FileNotFoundError:
        return ""


def _read_manifest(root: Path) -> Manifest:
    try:
        listed = json.loads((root / MANIFEST).read_bytes())
        return {name: list(digests) for name, digests in listed.items() if _stays_inside(name)}
    except (FileNotFoundError, ValueError, AttributeError, TypeError):
        return {}  # Owning nothing is the safe reading of a damaged manifest.


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


def _write_manifest(root: Path, manifest: Manifest) -> None:
    _replace(root / MANIFEST, json.dumps(manifest, sort_keys=True).encode(), root / _PARTIAL)


def _refuse_foreign(root: Path, names: list[str]) -> None:
    if names:
        others = f" (nor {len(names) - 1} more that it would replace)" if names[1:] else ""
        raise OpdocError(
            f"{root / names[0]} exists and opdoc did not write it{others}. Move it, or choose another folder."
        )


def _set_aside(path: Path, digest: str) -> None:
    kept = path.rename(path.with_name(f"{path.name}.edited-{digest[:8]}"))
    status(f"{path} was edited after opdoc wrote it. Your version is now {kept.name}.")


def _remove(root: Path, name: str) -> None:
    (root / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for folder in PurePosixPath(name).parents[:-1]:
            (root / folder).rmdir()


def _replace(path: Path, data: bytes, partial: Path) -> None:
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
