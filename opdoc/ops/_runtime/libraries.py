"""Loading the custom-op libraries that register an op and its kernels."""

import os
from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf

SEARCH_PATH = "TENSORFLOW_OP_LIBRARY_PATH"


def load_libraries(generated_from: Sequence[str], op_type: str) -> None:
    """All are found before any is loaded: once the op is registered, nothing would look for its kernels again."""
    for path in [_find(library, op_type) for library in generated_from]:
        tf.load_library(str(path.absolute()))


def _find(generated_from: str, op_type: str) -> Path:
    """Looks in the folders of SEARCH_PATH, then in this package, then where the library was at generation."""
    original = Path(generated_from)
    folders = [*filter(None, os.environ.get(SEARCH_PATH, "").split(os.pathsep)), str(Path(__file__).parents[1])]
    for path in (*(Path(folder, original.name) for folder in folders), original):
        if path.is_file():
            return path
    raise tf.errors.NotFoundError(
        None,
        None,
        f"{op_type} is defined in {original.name}, which is not loaded and was not found. Put it in {folders[-1]},"
        f" name its folder in {SEARCH_PATH}, or call tf.load_op_library first.",
    )
