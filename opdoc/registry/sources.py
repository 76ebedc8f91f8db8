"""Loading a registry from wherever the user points."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opdoc.cache import cached
from opdoc.errors import OpdocError
from opdoc.registry.catalog import Registry
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.protos import message_class

INSTALLED = "installed"  # What users type for the installed TensorFlow, where a version or a file could stand.


@dataclass(frozen=True)
class Source:
    """The options that say which ops to work on."""

    ops: str | None = None  # A file or a version; None for the installed TensorFlow.
    libraries: tuple[Path, ...] = ()
    api_defs: tuple[Path, ...] = ()  # A later one wins.
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def load_registry(source: Source) -> Registry:
    if source.libraries:
        from opdoc.registry.libraries import library_registry

        if source.ops not in (None, INSTALLED):
            raise OpdocError(
                "--library is loaded by the installed TensorFlow, so it cannot go with --ops. Drop one;"
                " `opdoc --no-settings ...` drops one that [tool.opdoc] sets."
            )
        registry = library_registry(source.libraries)
    else:
        registry = named_registry(INSTALLED if source.ops is None else source.ops)
    for folder in source.api_defs:
        from opdoc.registry.api_defs import with_api_defs, with_prose_of

        if str(folder) == INSTALLED:
            registry = with_prose_of(registry, installed_registry())
        else:
            registry = with_api_defs(registry, folder)
    return registry.select(source.only, source.exclude)


def named_registry(name: str) -> Registry:
    """The registry that a user means by `installed`, a version such as `2.15`, or the path of an OpList."""
    if name == INSTALLED:
        return installed_registry()
    from opdoc.registry.bundled import release_of, release_registry
    from opdoc.registry.op_lists import read_registry

    release = release_of(name)
    return release_registry(release) if release else read_registry(Path(name))


def title_of(name: str, registry: Registry) -> str:
    """What to call `named_registry(name)` in a report."""
    from opdoc.registry.bundled import release_of

    return f"TensorFlow {registry.tensorflow}" if name == INSTALLED or release_of(name) else name


@cache
def installed_registry() -> Registry:
    """The installed TensorFlow's public ops, with their prose."""
    tensorflow = installed_tensorflow()
    return Registry(
        message_class("OpList").FromString(cached(f"ops-{tensorflow.key()}", _read_installed)),
        tensorflow=tensorflow.version,
        graph_version=tensorflow.graph_version,
        dtypes=tensorflow.dtypes,
        is_installed=True,
        prose_from=tensorflow.version,
    )


def _read_installed() -> bytes:
    from concurrent.futures import ThreadPoolExecutor

    from opdoc.registry.summaries import with_whole_first_sentence
    from opdoc.registry.wrappers import attach_prose, read_docstrings

    tensorflow = installed_tensorflow()
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(tensorflow.ask, "ops")
        docstrings = dict(read_docstrings(tensorflow.folder))
    op_list = message_class("OpList").FromString(asked.result()[0])
    bare = Registry(op_list)
    for name in docstrings.keys() & bare.keys():
        attach_prose(bare.op_def(name), bare[name], docstrings[name])
    for op_def in op_list.op:  # Some have prose of their own.
        op_def.summary, op_def.description = with_whole_first_sentence(op_def.summary, op_def.description)
    return bytes(op_list.SerializeToString())
