"""The files that a program needs in order to load TensorFlow's C API, on a machine that has no Python."""

import os
import re
import subprocess
import sys
from pathlib import Path

from opdoc.errors import OpdocError

# What the file with the C API is called, in a wheel and then elsewhere. The runtimes look for the same names.
LIBRARY_NAMES = {
    "win32": ("_pywrap_tensorflow_common.dll", "_pywrap_tensorflow_internal.pyd", "tensorflow.dll"),
    "darwin": ("libtensorflow_cc.2.dylib", "libtensorflow.2.dylib", "libtensorflow.dylib"),
}.get(sys.platform, ("libtensorflow_cc.so.2", "libtensorflow.so.2", "libtensorflow.so"))

_LINUX_SYSTEM_FOLDER = re.compile(r"(/usr)?/lib(64)?(/[\w-]+-linux-\w+)?")
_PART_OF_WINDOWS = re.compile(r"(?i)(api|ext)-ms-|ucrtbase")
_VISUAL_C_RUNTIME = re.compile(r"(?i)msvcp|vcruntime|vcomp|concrt")  # In System32, but not every Windows has it.


def library_in(folder: Path) -> Path | None:
    """`folder` holds the library, or is a wheel's package or an installation's prefix."""
    files = (folder / inner / name for inner in ("", "python", "lib") for name in LIBRARY_NAMES)
    return next((file for file in files if file.is_file()), None)


def needed_files(library: Path) -> list[Path]:
    """`library`, then all that it loads and the system does not supply, each under the name by which it is sought."""
    if sys.platform == "win32":
        return _with_imported_dlls(library)
    if sys.platform == "darwin":
        return [library, *library.parent.glob("libtensorflow_framework.2.dylib")]
    return [library, *_shared_objects(library)]


def _shared_objects(library: Path) -> list[Path]:
    done = subprocess.run(["ldd", library], capture_output=True, env=os.environ | {"LC_ALL": "C"})
    if done.returncode:
        raise OpdocError(f"{library}: not a library for this machine. Give the file that has TensorFlow's C API.")
    found = dict(re.findall(r"(?m)^\t(\S+) => (.+?)(?: \(0x\w+\))?$", os.fsdecode(done.stdout)))
    if missing := [name for name, place in found.items() if place == "not found"]:
        raise OpdocError(f"{library} needs {', '.join(missing)}, which the loader does not find. Reinstall it.")
    return [
        Path(place)
        for name, place in found.items()
        if name.startswith("libtensorflow") or not _LINUX_SYSTEM_FOLDER.fullmatch(os.path.dirname(place))
    ]


def _with_imported_dlls(library: Path) -> list[Path]:
    import pefile

    folders = [library.parent, Path(sys.base_prefix), Path(sys.base_prefix, "Library", "bin")]
    system = Path(os.environ["SYSTEMROOT"], "System32")
    files = [library]
    for file in files:
        try:
            with pefile.PE(file, fast_load=True) as image:
                image.parse_data_directories(pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"], False, True)
                names = [entry.dll.decode() for entry in getattr(image, "DIRECTORY_ENTRY_IMPORT", ())]
        except pefile.PEFormatError:
            raise OpdocError(f"{file}: not a DLL. Give the file that has TensorFlow's C API.") from None
        for name in (name for name in names if not _PART_OF_WINDOWS.match(name)):
            found = next((folder / name for folder in (*folders, system) if (folder / name).is_file()), None)
            if found is None:
                raise OpdocError(f"{file} needs {name}, which is not beside it, or beside Python, or in {system}.")
            if found not in files and (found.parent != system or _VISUAL_C_RUNTIME.match(name)):
                files.append(found)
    return files
