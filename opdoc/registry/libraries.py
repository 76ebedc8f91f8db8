"""The ops that custom-op libraries add to the installed TensorFlow."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.inputs import read_at_most
from opdoc.progress import status
from opdoc.registry.catalog import Registry
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.probing import BadLibrary
from opdoc.registry.protos import message_class
from opdoc.registry.summaries import with_whole_first_sentence

_LIBRARY_NAME = re.compile(r".*\.(so(\.\d+)*|dylib|dll)")
_SYMBOL_TABLE_BYTES = 8 << 20  # Exported names come near the start of a shared library.


def library_registry(paths: Sequence[Path]) -> Registry:
    """The ops of the libraries at `paths`, loaded in that order. A folder stands for the op libraries under it."""
    # Links are resolved so that one library under two names is loaded once.
    libraries = list(
        {library.resolve(): library.absolute() for path in paths for library in _libraries_at(path)}.values()
    )
    named = {path.resolve() for path in paths}
    tensorflow = installed_tensorflow()
    op_list = message_class("OpList")()
    origins = {}
    for library, serialized in _op_lists(libraries, named).items():
        for op_def in op_list.FromString(serialized).op:
            op_def.summary, op_def.description = with_whole_first_sentence(op_def.summary, op_def.description)
            op_list.op.append(op_def)
            origins[op_def.name] = library
    kept = [library for library in libraries if library.resolve() in named or library in origins.values()]
    registry = Registry(
        op_list,
        tensorflow=tensorflow.version,
        graph_version=tensorflow.graph_version,
        dtypes=tensorflow.dtypes,
        libraries=kept,
        libraries_name=kept[0].name if len(kept) == 1 else _sole_name(paths),
        origins=origins,
        is_installed=True,
    )
    if not registry:
        raise OpdocError(
            f"{', '.join(map(str, paths))}: no public op is registered when it loads, apart from any that TensorFlow"
            " has already. Give the library that holds the REGISTER_OP calls."
        )
    # TensorFlow passes over an op that is registered twice, and then cannot choose between its kernels.
    without_ops = [library for library in registry.libraries if library not in origins.values()]
    if without_ops and (repeated := _ops_with_repeated_kernels(registry)):
        raise OpdocError(
            f"{without_ops[0]}: it adds no op, and repeats a kernel of {repeated[0]}. Give only one copy of it."
        )
    for name in registry:
        try:
            registry[name]
        except ValueError as error:
            raise OpdocError(f"{origins[name]}: op {name!r}: {error}. Correct its REGISTER_OP call.") from None
    return registry


def _op_lists(libraries: Sequence[Path], named: Collection[Path]) -> dict[Path, bytes]:
    """One that was only found in a folder may fail to load: wheels ship test programs, and builds for other systems."""
    left = list(libraries)
    while left:
        try:
            return dict(zip(left, installed_tensorflow().ask_cached("ops", left), strict=True))
        except BadLibrary as error:
            if error.library.resolve() in named or len(left) == 1:
                raise
            status(f"opdoc: left out {error}")
            left.remove(error.library)
    return {}


def _sole_name(paths: Sequence[Path]) -> str:
    """The name of the one file or folder given; empty if there are several. A link is not followed, and `.` is."""
    names = {os.path.basename(os.path.abspath(path)) for path in paths}
    return names.pop() if len(names) == 1 else ""


def _ops_with_repeated_kernels(registry: Registry) -> list[str]:
    (serialized,) = installed_tensorflow().ask_cached("kernels", registry.libraries)
    kernels = (kernel for kernel in message_class("KernelList").FromString(serialized).kernel if kernel.op in registry)
    counts = Counter((kernel.op, kernel.SerializeToString()) for kernel in kernels)
    return sorted(op for (op, _), count in counts.items() if count > 1)


def is_library(path: Path) -> bool:
    return bool(_LIBRARY_NAME.fullmatch(path.name))


def holds_code(path: Path) -> bool:
    """Whether `path` is meant as a library or a folder of them, rather than as a snapshot of their ops."""
    return is_library(path) or os.path.isdir(path) or (os.path.isfile(path) and is_library(path.resolve()))


def _is_python_extension(file: Path) -> bool:
    """Wheels keep these beside their op libraries, and they load only where Python is."""
    return f"PyInit_{file.name.partition('.')[0]}".encode() in read_at_most(file, _SYMBOL_TABLE_BYTES)


def _libraries_at(path: Path) -> Iterator[Path]:
    try:
        if not path.is_dir():
            path.open("rb").close()
            yield path
        elif found := [file for file in sorted(path.rglob("*")) if is_library(file)]:
            yield from (file for file in found if file.is_file() and not _is_python_extension(file))
        else:
            raise OpdocError(f"{path}: no shared library is in this folder. Give the path of a custom-op library.")
    except OSError as error:
        raise OpdocError(f"{path}: {error.strerror}. Give the path of a custom-op library.") from None
