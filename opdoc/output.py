"""Writing files without ever losing one of the user's.

A generated folder keeps a manifest of the files that opdoc wrote and their digests. Only those are replaced or
removed, and one that was edited since is set aside first. The path that the user names may be a symbolic link; no
link below it is followed.
"""

import codecs
import contextlib
import errno
import hashlib
import itertools
import json
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePath, PurePosixPath

from filelock import FileLock

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_at_most
from opdoc.progress import status

MANIFEST = ".opdoc-manifest"
_LOCK = ".opdoc-lock"
_PARTIAL = ".opdoc-partial"
_ENOUGH_TO_RECOGNISE = 64 * MEGABYTE

Files = Mapping[str, str | bytes]  # By POSIX path.
Manifest = dict[str, list[str]]  # The `_digests` of each file; of both versions while a run is replacing it.


def write_folder(root: Path, files: Files) -> int:
    """Makes `files` the generated content of `root`. Returns how many changed."""
    wanted = {name: _digests(_encoded(data)) for name, data in files.items()}
    check_folder(root, files)
    with explaining(root):
        root.mkdir(parents=True, exist_ok=True)
        with _lock(root):
            on_disk = _files_on_disk(root, files)
            owned = _read_manifest(root)
            _refuse_foreign(root, files, on_disk - owned.keys())
            stale = [name for name in owned if name not in files and _is_plain_file(root, name)]
            changed = [
                name
                for name, data in files.items()
                if name not in on_disk or not _is_current((root / name).read_bytes(), _encoded(data), owned.get(name))
            ]

            # Claiming the new files first lets the next run finish what a killed one began.
            if changed:
                _write_manifest(root, owned | {name: [*owned.get(name, []), *wanted[name]] for name in changed})
            for name in [*stale, *on_disk.intersection(changed)]:
                _set_aside_if_edited(root / name, owned[name])
            for name in stale:
                _remove(root, name)
            for folder in {(root / name).parent for name in changed}:
                folder.mkdir(parents=True, exist_ok=True)
            for name in changed:
                _replace(root / name, _encoded(files[name]), root / _PARTIAL)
            if changed or wanted != owned:
                _write_manifest(root, wanted)
    return len(changed)


def check_folder(root: Path, files: Files) -> None:
    """Refuses now what `write_folder` would refuse, and writes nothing."""
    with explaining(root):
        _check_writable(root)
        # In this order no lock is needed, since a run claims its files before it writes them.
        on_disk = _files_on_disk(root, files)
        _refuse_foreign(root, files, on_disk - _read_manifest(root).keys())


def has_only_generated_files(root: Path) -> bool:
    """Whether nothing in `root` could be in the way, whatever is written there."""
    with explaining(root):
        _check_writable(root)
        ours = {MANIFEST, _LOCK, *_read_manifest(root)}
        ours |= _folders_of(ours)
        return all(not path.is_symlink() and path.relative_to(root).as_posix() in ours for path in root.rglob("*"))


def is_generated(root: Path, name: str) -> bool:
    return name in _read_manifest(root) and _is_plain_file(root, name)


def refuse_link(path: Path) -> None:
    """For a path that opdoc chose, inside a folder that the user named."""
    if path.is_symlink():
        raise OpdocError(f"{path} is a symbolic link, and opdoc does not write through one. Remove it, or move it.")


def check_replaceable(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    """Refuses `path` if a file is there that `is_ours` does not recognise. Call it before long work."""
    with explaining(path):
        existing = read_at_most(path, _ENOUGH_TO_RECOGNISE) if path.is_file() else b""
        if path.is_dir() or (existing and not is_ours(existing.removeprefix(codecs.BOM_UTF8))):
            raise OpdocError(f"{path} exists and opdoc did not write it. Move it, or choose another name.")
        if path.is_file() or not path.exists():
            _check_writable(Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent)


def write_file(path: Path, data: bytes, is_ours: Callable[[bytes], bool]) -> None:
    """Writes one file whole or not at all, over nothing but an earlier file of its kind."""
    check_replaceable(path, is_ours)
    with explaining(path):
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or a device, such as /dev/stdout.
        elif not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            target = Path(os.path.realpath(path))
            _replace(target, data, target.with_name(f"{_PARTIAL}-{os.getpid()}"))


@contextlib.contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OpdocError(
            f"cannot write {error.filename or path}: {error.strerror}. Fix that, or choose another place."
        ) from None


def _encoded(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _digests(data: bytes) -> list[str]:
    """Of the exact bytes first, then of what git and editors leave alone. Versions that share one are the same text."""
    if b"\0" in data:
        return [_digest(data)]
    unconverted = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    trimmed = b"\n".join(map(bytes.rstrip, unconverted.splitlines())).rstrip() + b"\n"
    return [_digest(form) for form, _ in itertools.groupby((data, unconverted, trimmed))]


def _is_same_text(present: bytes, digests: Collection[str]) -> bool:
    return any(digest in digests for digest in _digests(present))


def _is_current(present: bytes, wanted: bytes, recorded: list[str] | None) -> bool:
    """A file that was only converted or saved again stays as it is, until opdoc has something new for it."""
    if present == wanted:
        return True
    digests = _digests(wanted)
    return (recorded is None or digests[0] in recorded[:1]) and _is_same_text(present, digests)


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        code = errno.EACCES if nearest.is_dir() else errno.ENOTDIR
        raise OSError(code, os.strerror(code), str(nearest))


def _folders_of(names: Iterable[str]) -> set[str]:
    innermost = {name.rpartition("/")[0] for name in names} - {""}
    return innermost | _folders_of(innermost) if innermost else set()


def _files_on_disk(root: Path, names: Collection[str]) -> set[str]:
    """Those of `names` that exist. A link is refused, and so is a file where a folder must be, or the reverse."""
    for folder in sorted(_folders_of(names)):
        refuse_link(root / folder)
        if (root / folder).exists():
            _check_writable(root / folder)
    found = set()
    for name in names:
        with contextlib.suppress(FileNotFoundError):
            if not stat.S_ISREG((root / name).lstat().st_mode):
                refuse_link(root / name)
                raise _in_the_way(root, [name])
            found.add(name)
    for name in (MANIFEST, _LOCK, _PARTIAL):
        if (root / name).is_dir() and not (root / name).is_symlink():
            raise _in_the_way(root, [name])
    return found


def _is_plain_file(root: Path, name: str) -> bool:
    """Whether `name` is a regular file that is reached through no link."""
    path = root / name
    return os.path.isfile(path) and Path(os.path.realpath(path)) == Path(os.path.realpath(root), name)


def _refuse_foreign(root: Path, files: Files, unlisted: set[str]) -> None:
    """A file that the manifest does not list is in the way, unless it says just what opdoc would write."""
    foreign = []
    for name in sorted(unlisted):
        with contextlib.suppress(FileNotFoundError):
            if not _is_current((root / name).read_bytes(), _encoded(files[name]), None):
                foreign.append(name)
    if foreign:
        raise _in_the_way(root, foreign)


def _in_the_way(root: Path, names: list[str]) -> OpdocError:
    others = f" (nor {len(names) - 1} more that it would replace)" if names[1:] else ""
    return OpdocError(
        f"{root / names[0]} exists and opdoc did not write it{others}. Move it, or choose another folder."
    )


def _lock(root: Path) -> FileLock:
    # Taking a lock may empty its file, so that must not be another file under a second name.
    with contextlib.suppress(FileNotFoundError):
        found = (root / _LOCK).lstat()
        if not stat.S_ISREG(found.st_mode) or (found.st_nlink > 1 and found.st_size):
            (root / _LOCK).unlink()
    return FileLock(root / _LOCK)


def _read_manifest(root: Path) -> Manifest:
    """Owning nothing is the safe reading of a manifest that is damaged, or is a link to another folder's."""
    try:
        listed = json.loads((root / MANIFEST).read_bytes()) if _is_plain_file(root, MANIFEST) else {}
        return {name: list(map(str, digests)) for name, digests in listed.items() if _stays_inside(name)}
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}


def _stays_inside(name: str) -> bool:
    path = PurePath(name)
    return not path.anchor and ".." not in path.parts and path.as_posix() == name and name not in (MANIFEST, _LOCK)


def _write_manifest(root: Path, manifest: Manifest) -> None:
    _replace(root / MANIFEST, json.dumps(manifest, sort_keys=True).encode(), root / _PARTIAL)


def _set_aside_if_edited(path: Path, recorded: list[str]) -> None:
    present = path.read_bytes()
    if not _is_same_text(present, recorded):
        name = f"{path.name}.edited-{_digest(present)[:8]}"
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        kept = path.rename(next(free for free in map(path.with_name, names) if not os.path.lexists(free)))
        status(f"{path} was edited after opdoc wrote it. Your version is now {kept.name}.")


def _remove(root: Path, name: str) -> None:
    (root / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for folder in PurePosixPath(name).parents[:-1]:
            (root / folder).rmdir()


def _replace(path: Path, data: bytes, partial: Path) -> None:
    partial.unlink(missing_ok=True)
    try:
        with partial.open("xb") as file:  # This mode follows no link.
            file.write(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
