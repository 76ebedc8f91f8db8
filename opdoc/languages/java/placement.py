"""The package, class and methods of each op. The original API's names come first, and the rest give way to them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from opdoc.languages.java import names
from opdoc.languages.java.original import CORE, Place, original_classes, original_places
from opdoc.text.identifiers import op_identifiers, unique_names

Places = Mapping[str, Sequence[Place]]

# The original kept the families that are missing here, such as arrays and variables, in `Ops` itself.
_FAMILY_GROUPS = {
    "convolution-and-pooling": "nn",
    "datasets": "data",
    "distribution": "collective",
    "files": "io",
    "images": "image",
    "linear-algebra": "linalg",
    "math": "math",
    "neural-networks": "nn",
    "optimizers": "train",
    "parsing": "io",
    "quantization": "quantization",
    "queues": "io",
    "ragged-tensors": "ragged",
    "random": "random",
    "reductions": "math",
    "risc": "risc",
    "signals-and-audio": "signal",
    "sparse-tensors": "sparse",
    "strings": "strings",
    "summaries-and-debugging": "summary",
    "tpu": "tpu",
    "tpu-embeddings": "tpu",
    "xla": "xla",
}
GROUPS = sorted({*_FAMILY_GROUPS.values(), "audio", "bitwise", "dtypes"})
_RESERVED_METHODS = names.RESERVED_METHODS | set(GROUPS)
# What the original left out, while giving its name to another op, is that op's first version.
_OLDER = "V1"


@dataclass(frozen=True)
class Method:
    """A method of `Ops`, or of one of its groups."""

    group: str
    name: str

    def __str__(self) -> str:
        return f"{self.group}.{self.name}".lstrip(".")


def group_class(group: str) -> str:
    return f"{group.title()}Ops"


def place_standard_ops(ops: Collection[str]) -> Places:
    listed = original_places()
    taken = {name.lower() for name in original_classes(in_core=True)}
    older = [op for op in ops if op not in listed and op.lower() in taken]
    classes = _identifiers([op for op in ops if op not in listed and op not in older], taken)
    reserved = {*taken, *classes.values()}
    classes |= zip(older, unique_names((op + _OLDER for op in older), reserved, ignore_case=True), strict=True)
    return {op: listed.get(op) or (Place(op, CORE, classes[op]),) for op in ops}


def place_custom_ops(ops: Collection[str], facade: str) -> Places:
    """They may share `op.core` with the standard ops."""
    classes = _identifiers(ops, {*original_classes(in_core=True), facade})
    return {op: (Place(op, CORE, name),) for op, name in classes.items()}


def methods_of(places: Places, families: Mapping[str, str]) -> dict[Place, list[Method]]:
    """The methods that make each class, the one to teach first. An op with no family's slug gets no further group."""
    every = [place for found in places.values() for place in found]
    given = {
        Method("" if place.package == CORE else place.package, _small_first(place.name)): place
        for place in every
        if place.had_method or place.package != CORE
    }
    given |= _in_groups([place for place in every if place.package == CORE and not place.had_method], families, given)
    registered = _identifiers(places, ())
    stems = unique_names(map(_stem, registered.values()), _RESERVED_METHODS)
    flat = {Method("", stem): places[op][0] for op, stem in zip(registered, stems, strict=True)}
    displaced = [place for method, place in flat.items() if given.setdefault(method, place) != place]
    taken = {method.name for method in given if not method.group}
    for place, name in zip(displaced, unique_names((_stem(one.op) + _OLDER for one in displaced), taken), strict=True):
        given[Method("", name)] = place
    older = {place.op for place in displaced}
    for place in every:
        # The original spelled a method as its class: `rGBToHSV`.
        for name in (registered[place.op], *[place.name] * (place.package == CORE)):
            if _small_first(name) not in _RESERVED_METHODS and place.op not in older:
                given.setdefault(Method("", _small_first(name)), place)
    methods: dict[Place, list[Method]] = {}
    for method, place in given.items():
        methods.setdefault(place, []).append(method)
    return methods


def _in_groups(places: list[Place], families: Mapping[str, str], given: Collection[Method]) -> dict[Method, Place]:
    """An op goes beside its other versions, or else with its family."""
    listed = (found[0] for found in original_places().values())
    beside = {_unversioned(place.op): place.package for place in listed if place.package != CORE}
    members = defaultdict(list)
    for place in places:
        if place.op in families:
            members[beside.get(_unversioned(place.op)) or _FAMILY_GROUPS.get(families[place.op], "")].append(place)
    methods: dict[Method, Place] = {}
    for group in filter(None, members):
        taken = {method.name.lower() for method in given if method.group == group}
        wanted = (_stem(place.name) + _OLDER * (place.name.lower() in taken) for place in members[group])
        chosen = unique_names(wanted, taken | _RESERVED_METHODS, ignore_case=True)
        methods |= {Method(group, name): place for name, place in zip(chosen, members[group], strict=True)}
    return methods


def _identifiers(ops: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Some file systems ignore case, so no two classes differ by that alone."""
    return op_identifiers(ops, {*names.RESERVED_CLASSES, *map(group_class, GROUPS), *taken}, ignore_case=True)


def _stem(name: str) -> str:
    """`RGBToHSV` gives `rgbToHSV`."""
    return re.sub(r"^[A-Z]+(?![a-z])|^.", lambda match: match[0].lower(), name)


def _small_first(name: str) -> str:
    return name[0].lower() + name[1:]


def _unversioned(op: str) -> str:
    return re.sub(r"[Vv]\d+$", "", op)
