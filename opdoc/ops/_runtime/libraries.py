"""Loading the custom-op library that defines an op."""

import os
from pathlib import Path

import tensorflow as tf

SEARCH_PATH = "TENSORFLOW_OP_LIBRARY_PATH"


def load_library(generated_from: str, op_type: str) -> None:
    """Looks in the folders of SEARCH_PATH, then in this package, then where the library was at generation."""
    original = Path(generated_from)
    folders = [*filter(None, os.environ.get(SEARCH_PATH, "").split(os.pathsep)), str(Path(__file__).parents[1])]
    for path in (*(Path(folder, original.name) for folder in folders), original):
        if path.is_file():
            tf.load_library(str(path.absolute()))
            return
    raise tf.errors.NotFoundError(
        None,
        None,
        f"{op_type} is defined in {original.name}, which is not loaded and was not found. Put it in {folders[-1]},"
        f" name its folder in {SEARCH_PATH}, or call tf.load_op_library first.",
    )
