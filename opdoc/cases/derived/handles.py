"""Which of a library's ops supplies what another takes: a handle, or encoded bytes."""

from collections.abc import Iterable, Mapping

from opdoc.cases.derived.words import op_words, words
from opdoc.model import Arg, AttrKind, DType, Op

_MOST_MAKERS = 3
_SAYS_NOTHING = {"t", "type", "dtype", "default", "in", "out", "input", "output", "or"}


def own_makers(op: Op, arg: Arg, dtype: DType, siblings: Iterable[Op]) -> list[Op]:
    """The ops that names show to make the handle `arg`. Any other kind of handle may crash the kernel."""

    def closeness(maker: Op) -> tuple[bool, int]:
        shared = _shared_start(op_words(maker.name), op_words(op.name))
        return any(output.name == arg.name for output in maker.outputs) and shared > 0, shared

    makers = any_makers(dtype, siblings)
    best = max(map(closeness, makers), default=(False, 0))
    if not best[1]:
        return [maker for maker in makers if any(output.name == arg.name for output in maker.outputs)][:_MOST_MAKERS]
    return [maker for maker in makers if closeness(maker) == best][:_MOST_MAKERS]


def any_makers(dtype: DType, siblings: Iterable[Op]) -> list[Op]:
    return [
        op
        for op in siblings
        if any(output.dtype is dtype and not output.is_list for output in op.outputs) and not _takes_handle(op)
    ]


def encoder_of(op: Op, siblings: Iterable[Op]) -> Op | None:
    """`EncodeX` for `DecodeX`."""
    if "decode" not in op_words(op.name):
        return None
    wanted = sorted("encode" if word == "decode" else word for word in op_words(op.name))
    encoders = (other for other in siblings if sorted(op_words(other.name)) == wanted and not _takes_handle(other))
    return next((other for other in encoders if [out.dtype for out in other.outputs] == [DType.string]), None)


def type_links(op: Op, maker: Op) -> Mapping[str, str]:
    """For each of `op`'s type attrs that must equal one of the maker's, that one: `Tin`, of `keys`, is `key_dtype`."""
    theirs = _subjects(maker)
    links = {}
    for name, subjects in _subjects(op).items():
        alike = [other for other in theirs if other == name] or [other for other in theirs if theirs[other] & subjects]
        if alike:
            links[name] = alike[0]
    return links


def _takes_handle(op: Op) -> bool:
    """Such an op supplies nothing, so that no chain of suppliers leads back to its start."""
    attrs = [op.attrs_by_name[name] for arg in op.inputs if (name := arg.type_attr or arg.type_list_attr)]
    dtypes = [*(arg.dtype for arg in op.inputs), *(each for attr in attrs for each in (attr.default, *attr.allowed))]
    return any(isinstance(dtype, DType) and dtype.is_handle for dtype in dtypes)


def _subjects(op: Op) -> dict[str, set[str]]:
    """What each type attr is the type of, in words."""
    return {
        attr.name: {
            *words(attr.name.removeprefix("T")),
            *(word for arg in (*op.inputs, *op.outputs) if arg.type_attr == attr.name for word in words(arg.name)),
        }
        - _SAYS_NOTHING
        for attr in op.attrs
        if attr.kind is AttrKind.TYPE and not attr.is_list
    }


def _shared_start(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))
