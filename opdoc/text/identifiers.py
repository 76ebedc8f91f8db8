"""Turning OpDef names into identifiers that do not collide."""

import itertools
import re
from collections.abc import Collection, Iterable


def identifier(name: str) -> str:
    """An op's name as an identifier: `Acme>Resample` gives `Acme_Resample`."""
    return name.replace(">", "_")


def camel_case(name: str) -> str:
    """`max_batch_size` gives `maxBatchSize`. Letters that follow no underscore keep their case."""
    return re.sub(r"(?<=[^_])_+(.)", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    """`MatMul` gives `mat_mul`, `RGBToHSV` `rgb_to_hsv`, and `Conv2DBackprop` `conv2d_backprop`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", identifier(name)).lower()


def library_class_name(library: str) -> str:
    """The class for custom ops, from the name of their file or folder: `libzero_out.so` gives `ZeroOutOps`."""
    return "".join(word[0].upper() + word[1:] for word in _library_words(library))


def library_package_name(library: str) -> str:
    """Likewise, their Python package: `zero_out_ops`."""
    return "_".join(_library_words(library)).lower()


def _library_words(library: str) -> list[str]:
    stem = library.removeprefix("lib") if "." in library else library  # A folder may be called `libraries`.
    words = re.findall("[A-Za-z0-9]+", re.sub(r"(?:(?<![A-Za-z])ops|Ops)$", "", stem.partition(".")[0]))
    return [*([] if words and words[0][0].isalpha() else ["custom"]), *words, "ops"]


def op_identifiers(ops: Iterable[str], reserved: Collection[str], *, ignore_case: bool = False) -> dict[str, str]:
    """A distinct identifier for each op. `A_B` keeps its name, and `A>B` gives way to it."""
    ordered = sorted(ops, key=lambda name: ">" in name)
    return dict(zip(ordered, unique_names(map(identifier, ordered), reserved, ignore_case=ignore_case), strict=True))


def unique_names(wanted: Iterable[str], reserved: Collection[str] = (), *, ignore_case: bool = False) -> list[str]:
    """A distinct name for each of `wanted`, none of them in `reserved`.

    The first to want a free name keeps it, so that a suffix (`_`, `_2`, `_3`...) never displaces a name that is
    fine as it is.
    """
    fold = str.lower if ignore_case else str
    names = list(wanted)
    barred = set(map(fold, reserved)) if ignore_case else reserved
    taken: set[str] = set()
    clashes = []
    for position, name in enumerate(names):
        if fold(name) in taken or fold(name) in barred:
            clashes.append(position)
        taken.add(fold(name))
    for position in clashes:
        suffixes = itertools.chain(["_"], (f"_{number}" for number in itertools.count(2)))
        longer = (names[position] + suffix for suffix in suffixes)
        names[position] = next(name for name in longer if fold(name) not in taken and fold(name) not in barred)
        taken.add(fold(names[position]))
    return names
