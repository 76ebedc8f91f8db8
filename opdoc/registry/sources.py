"""Loading a registry from wherever the user points."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opdoc.cache import cached, fingerprint
from opdoc.errors import OpdocError
from opdoc.registry.catalog import Registry
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.opdefs import check_unique
from opdoc.registry.protos import message_class


@dataclass(frozen=True)
class Source:
    """The options that say which ops to work on."""

    ops: str | None = None  # A file or a version; None for the installed TensorFlow.
    libraries: tuple[Path, ...] = ()
    api_defs: Path | None = None
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def load_registry(source: Source) -> Registry:
    registry = installed_registry() if source.ops is None else read_registry(Path(source.ops))
    return registry.select(source.only, source.exclude)


@cache
def installed_registry() -> Registry:
    """The installed TensorFlow's public ops, with their prose."""
    tensorflow = installed_tensorflow()
    key = fingerprint(tensorflow.library, Path(__file__).with_name("wrappers.py"))
    op_list = message_class("OpList").FromString(cached(f"ops-{key}", _read_installed))
    return Registry(op_list, tensorflow=tensorflow.version, graph_version=tensorflow.graph_version, is_installed=True)


def _read_installed() -> bytes:
    from concurrent.futures import ThreadPoolExecutor

    from opdoc.registry.wrappers import attach_prose, read_wrappers

    tensorflow = installed_tensorflow()
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(tensorflow.ask, "ops")
        docstrings = {wrapper.op: wrapper.docstring for wrapper in read_wrappers(tensorflow.folder)}
    op_list = message_class("OpList").FromString(asked.result())
    bare = Registry(op_list)
    for name in docstrings.keys() & bare.keys():
        attach_prose(bare.op_def(name), bare[name], docstrings[name])
    return bytes(op_list.SerializeToString())


def read_registry(path: Path) -> Registry:
    """The ops of an OpList file, all checked at once so that a fault is reported with its file."""
    from opdoc.registry.files import MAX_OP_LIST_BYTES, read_message

    op_list = read_message(path, "OpList", MAX_OP_LIST_BYTES)
    registry = Registry(op_list)
    if not registry:
        raise OpdocError(f"{path}: no public op is defined here. Give the path of an OpList.")
    where = ""
    try:
        check_unique((op.name for op in op_list.op), "op")
        for name in registry:
            where = f"op {name[:80]!r}: "
            registry[name]
    except ValueError as error:
        raise OpdocError(f"{path}: {where}{error}. Correct the OpDef.") from None
    return registry
