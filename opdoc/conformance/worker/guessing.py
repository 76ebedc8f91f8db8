"""Getting ready for a job that tries a guess, before its time starts to count."""

import contextlib

import tensorflow as tf

from opdoc.conformance import offline
from opdoc.conformance.protocol import GuessSetup

_loaded: set[str] = set()


def prepare(setup: GuessSetup) -> None:
    """Loading comes first, since a library may look for a network as it loads without any op being to blame."""
    for library in setup["libraries"]:
        if library not in _loaded:
            _loaded.add(library)
            with contextlib.suppress(tf.errors.OpError):  # The job will meet the error, and report it.
                tf.load_library(library)
    if setup["dies_at_sockets"]:
        offline.die_at_internet_sockets()
