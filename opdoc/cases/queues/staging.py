"""Staging areas, which nodes share by name. No case takes more than is there, since that would block."""

from typing import Any

from opdoc.cases.kit import Array, Builder, case

_AREA: dict[str, Any] = {"dtypes": ["float32"], "shared_name": "area"}


def _stage_two(g: Builder) -> list[Array]:
    items = [g.sample(2), g.sample(3)]
    for item in items:
        g.Stage([item], shared_name="area")
    return items


@case("Stage", "Unstage")
def first_in_first_out(g: Builder) -> None:
    for item in _stage_two(g):
        g.expect(g.Unstage(**_AREA), [item])


@case("StagePeek")
def leaves_the_element_there(g: Builder) -> None:
    items = _stage_two(g)
    g.expect(g.op(1, **_AREA), [items[1]])
    g.expect(g.StageSize(**_AREA), 2)


@case("StageSize", "StageClear")
def before_and_after_clearing(g: Builder) -> None:
    _stage_two(g)
    g.expect(g.StageSize(**_AREA), 2)
    g.StageClear(**_AREA)
    g.expect(g.StageSize(**_AREA), 0)


@case("Stage", refused="Attempted to insert tensors with combined size of '12' bytes")
def over_the_memory_limit(g: Builder) -> None:
    g.op([g.sample(3)], capacity=1, memory_limit=8, shared_name="area")


def _maps(*actions: str) -> dict[str, str]:
    """The ops of both kinds of map, each with the prefix of its kind."""
    return {kind + action: kind for kind in ("Map", "OrderedMap") for action in actions}


def _stage_by_key(g: Builder, kind: str, *keys: int) -> dict[int, Array]:
    entries = {key: g.sample(2) for key in keys}
    for key, value in entries.items():
        g.call(f"{kind}Stage", key, [0], [value], **_AREA)
    return entries


@case(_maps("Stage", "Unstage"))
def taken_by_its_key(g: Builder, kind: str) -> None:
    entries = _stage_by_key(g, kind, 7, 3)
    g.expect(g.call(f"{kind}Unstage", 3, [0], **_AREA), [entries[3]])
    g.expect(g.call(f"{kind}Size", **_AREA), 1)


@case(_maps("Peek"))
def leaves_the_entry_there(g: Builder, kind: str) -> None:
    entries = _stage_by_key(g, kind, 7, 3)
    g.expect(g.op(3, [0], **_AREA), [entries[3]])
    g.expect(g.call(f"{kind}Size", **_AREA), 2)


@case("MapUnstageNoKey")
def the_only_entry(g: Builder) -> None:
    entries = _stage_by_key(g, "Map", 7)
    g.expect(g.op([0], **_AREA), [7, [entries[7]]])


@case("OrderedMapUnstageNoKey")
def smallest_key_first(g: Builder) -> None:
    entries = _stage_by_key(g, "OrderedMap", 7, 3, 5)
    g.expect(g.op([0], **_AREA), [3, [entries[3]]])


@case(_maps("Size", "Clear"))
def map_before_and_after_clearing(g: Builder, kind: str) -> None:
    _stage_by_key(g, kind, 7, 3)
    g.expect(g.call(f"{kind}Size", **_AREA), 2)
    g.call(f"{kind}Clear", **_AREA)
    g.expect(g.call(f"{kind}Size", **_AREA), 0)


@case(_maps("IncompleteSize"))
def until_the_second_component_arrives(g: Builder, kind: str) -> None:
    pairs: dict[str, Any] = _AREA | {"dtypes": ["float32", "float32"]}
    for component, incomplete in enumerate([1, 0]):
        g.call(f"{kind}Stage", 7, [component], [g.sample(2)], **pairs)
        g.expect(g.op(**pairs), incomplete)


@case(_maps("Stage"), refused="Attempted to insert tensors with combined size of '12' bytes")
def entry_over_the_memory_limit(g: Builder, kind: str) -> None:
    g.op(7, [0], [g.sample(3)], capacity=1, memory_limit=8, **_AREA)
