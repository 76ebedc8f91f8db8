"""Values worth trying for an input or attr, likeliest first, going by its name and type alone.

All agree on three elements, or three rows of one, so that inputs chosen apart still fit together.
"""

import re
from functools import cache
from typing import Any

import numpy as np

from opdoc.cases.derived.words import is_plural
from opdoc.cases.kit import Array, array
from opdoc.model import Arg, Attr, AttrKind, DType

# The shapes that all of an op's plain data inputs take together. With None, each goes by its name.
Layout = tuple[int, ...] | None
LAYOUTS: tuple[Layout, ...] = (None, (3,), (3, 3), (), (3, 3, 3), (3, 3, 3, 3), (3, 3, 3, 3, 3))
_OTHER_SHAPES = ((), (3,), (3, 3), (3, 3, 3), (1,), (3, 1), (3, 2), (2,), (3, 3, 2), (3, 3, 3, 3), (0,), (0, 0))

# Each pattern is matched against the whole name, or against its last words.
_INTEGER_ROLES = {
    r"address(es)?|pointer|ptr": (0,),
    r"^(start|begin)": (0, [0], [0, 0], [0, 1, 2]),
    r"^(stop|end|limit)": (1, [1], [1, 1], [1, 2, 3]),
    r"(sample_)?rate(_in|_out)?": (44100, 16000, 1),
    r"(row_)?splits(_\w+)?": ([0, 1, 2, 3], [0, 3]),
    r"(begins?|starts?)(_offsets?|_indices)?": ([0, 1, 2], [0], 0, [0, 0]),
    r"(ends?|limits?|stops?)(_offsets?|_indices)?": ([1, 2, 3], [2], 3, [2, 2]),
    r"lengths|sizes|counts|num_nodes": ([1, 1, 1], [3, 3, 3], [3]),
    r"shape|dims": ([3], [-1, -1], [3, 3], [3, 1], [3, 3, 3], [3, 3, 3, 3]),
    r"axis|axes|dim|dimension": (0, 1, [0]),
    r"keys|columns": ([0, 1, 2],),
    r"partitions": ([0, 1, 0],),
    r"indices|ids|labels|perm(utation)?": ([0, 1, 2], [[0], [1], [2]], [[0, 0], [1, 1], [2, 2]], [1, 0], [0, 0, 0]),
    r"seeds?": ([1, 2], 1),
    r"paddings|crops": ([[1, 1]], [[1, 1], [1, 1]], [[0, 0], [0, 0]]),
    r"index|offset|partition": (0, 1),
    r"(num|max|min|n)_\w+|k|n|size|length|count|depth|width|height": (3, 1, 0, [2, 2]),
}
_FLOAT_ROLES = {
    r"min(_\w+)?|lower|low": (0.0,),
    r"max(_\w+)?|upper|high": (1.0,),
    r"alpha|beta\d?|gamma|rate|lr|epsilon|delta|scale|factor|threshold|momentum|rho|temperature|l[12]": (0.5,),
}
_TEXT_ROLES = {
    r"pattern|regex|separator|sep|delim(iter)?s?": (" ", ""),
    r"config|options|memory|compression(_type)?": ("",),
    r"metadata": ([],),
    r"name|column|component|field|key|dir(path|ectory)?|folder": ("a",),
    r"names|columns|components|fields|entries": (["a"], "a"),
    r"encoding|charset": ("UTF-8",),
    r"normalization_form": ("NFC",),
    r"padding": ("VALID", "SAME"),
}
_INT_ATTR_ROLES = {r"axis|dim|dimension": (0, -1, 1), r"char(acter)?|codepoint": (63,), r"bits(_\w+)?": (8,)}
_DATA = re.compile(r"(^|_)(input|data|value|tensor|image|[abxyz]|start|end)(_|\d*$)")

_SENTENCES = ("Hello world.", "a tall tree", "Déjà vu")


@cache
def input_guesses(arg: Arg, dtype: DType, layout: Layout) -> list[Array]:
    """As many for each dtype of a kind, and for each layout, so that a position means the same throughout."""
    layout = _likeliest_shape(arg, dtype) if layout is None else layout
    roles: dict[str, Any] = {}
    if dtype is DType.string:
        roles = _TEXT_ROLES
    elif dtype.is_integer or dtype.is_floating:
        roles = _INTEGER_ROLES if dtype.is_integer else _FLOAT_ROLES
    likely = list(_by_role(arg.name, roles))
    if dtype is DType.bool and not re.search(r"masks?|cond\w*|input\w*|values|^[xy]$|[^so]s$", arg.name):
        likely = [False, True]
    elements: Any = _SENTENCES if dtype is DType.string else (1, 0, 1) if dtype is DType.bool else (1, 2, 1, 1, 2)
    elements = (0.5, 0.25, 0.75, 1.0) if dtype.is_floating or dtype.is_complex else elements
    plain = [np.resize(array(elements, dtype), shape) for shape in (layout, *_OTHER_SHAPES)]
    others = [np.full(layout, text) for text in ("a", "", *_quoted(arg.description))] if dtype is DType.string else []
    others += [np.zeros(layout, int)] if dtype.is_integer else []
    return [array(values, dtype) for values in (*likely, *plain, *others)]


def _likeliest_shape(arg: Arg, dtype: DType) -> tuple[int, ...]:
    """A kernel that wants one element and gets three is likelier to crash than to refuse."""
    is_data = dtype is not DType.string and (not dtype.is_integer or _DATA.search(arg.name.lower()))
    return (3,) if is_data or is_plural(arg.name) else ()


def attr_guesses(attr: Attr) -> list[Any]:
    """For an attr that is neither a type nor a function."""
    if not attr.is_list:
        return _item_guesses(attr)
    least = attr.minimum or 0
    item = 1 if attr.kind is AttrKind.INT else _item_guesses(attr)[0]
    return [[item] * length for length in dict.fromkeys((max(least, 1), least, 2, 4, 3, 5)) if length >= least]


def _item_guesses(attr: Attr) -> list[Any]:
    match attr.kind:
        case AttrKind.INT:
            numbers = (*_by_role(attr.name, _INT_ATTR_ROLES), 2, 1, 3, 0, 8, attr.minimum or 0)
            return [n for n in dict.fromkeys(numbers) if attr.minimum is None or n >= attr.minimum]
        case AttrKind.STRING:
            likely = (text for text in _by_role(attr.name, _TEXT_ROLES) if isinstance(text, str))
            return list(attr.allowed[:8] or dict.fromkeys((*likely, *_quoted(attr.description), "a", "")))
        case AttrKind.FLOAT:
            return [*_by_role(attr.name, _FLOAT_ROLES), 0.25, 2.0]
        case AttrKind.BOOL:
            return [False, True]
        case AttrKind.SHAPE:
            # Rows of one fit the inputs whether a kernel takes those as vectors or as matrices.
            return [*[(1,)] * attr.name.startswith("value"), (3,), (), (None,), (3, 3), None]
    return [array([0.5, 0.25, 0.75], "float32"), np.int32(1)]


def _quoted(description: str) -> list[str]:
    return re.findall(r"""[`'"](\w[\w.-]{0,29})[`'"]""", description)[:4]


def _by_role(name: str, roles: dict[str, Any]) -> tuple[Any, ...]:
    return next((values for role, values in roles.items() if re.search(rf"(^|_)({role})$", name.lower())), ())
