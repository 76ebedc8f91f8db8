"""For an elementwise op: every special or extreme value of one input against every one of another."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from opdoc.cases.generated import values
from opdoc.cases.generated.sample import Recipe, Sample
from opdoc.cases.kit import Array, array
from opdoc.cases.kit.arrays import as_dtype

_LENGTHS = (509, 1511, 4001)  # Few, so that both classes share a compiled program; and prime, to leave a tail.


def elementwise_keys(sample: Sample) -> list[str]:
    """The tensors that run alongside the result, as opposed to those of a fixed shape."""
    return [key for key, (tensor, _) in sample.tensors.items() if tensor.shape in ("dims", "~dims")]


def with_tensors(base: Sample, tensors: Mapping[str, Array]) -> Recipe:
    shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors.values()))
    return replace(base.recipe, given={"dims": shape, **tensors})


def at_once(base: Sample) -> Iterator[Recipe]:
    columns = _columns(base, is_short=False)
    if count := _length(columns):
        length = next((length for length in _LENGTHS if length >= count), count)
        yield with_tensors(base, {key: np.resize(column, length) for key, column in columns.items()})


def in_short_vectors(base: Sample) -> Iterator[Recipe]:
    """Too short for a vector register, so that a kernel's scalar code gets each value too."""
    keys = elementwise_keys(base)
    columns = _columns(base, is_short=True) if len(keys) <= 2 else {}
    for start in range(0, min(_length(columns), 51), 3):
        yield with_tensors(base, {key: np.resize(column[start:], 3) for key, column in columns.items()})


def against_scalars(base: Sample) -> Iterator[Recipe]:
    """Kernels have separate code for a scalar on either side."""
    for key, tables in _beside_a_scalar(base):
        for scalar in _table(base, key, is_short=True)[:7]:
            yield with_tensors(base, tables | {key: np.asarray(scalar)})


def against_constants(base: Sample) -> Iterator[Recipe]:
    """A compiler rewrites an op that has one of these for an operand: a power of a half becomes a root."""
    dtype = base.subject.dtype
    for key, tables in list(_beside_a_scalar(base))[-1:]:
        constants = array([0, 1, -1, 0.5, 3], dtype)
        for constant in constants[values.permitted(constants, base.tensors[key][0], dtype)]:
            yield replace(with_tensors(base, tables | {key: np.asarray(constant)}), constant=key)


def _beside_a_scalar(base: Sample) -> Iterator[tuple[str, dict[str, Array]]]:
    """Each input of a binary op that may be a scalar, and the tables of both."""
    tables = {key: _table(base, key, is_short=False) for key in elementwise_keys(base)}
    if len(tables) == 2 and all(map(len, tables.values())):
        yield from ((key, tables) for key in tables if base.tensors[key][0].shape == "~dims")


def _length(columns: Mapping[str, Array]) -> int:
    return len(next(iter(columns.values()), ()))


def _table(base: Sample, key: str, is_short: bool) -> Array:
    tensor, drawn = base.tensors[key]
    return values.table(base.recipe.inputs, tensor, as_dtype(drawn.dtype), is_short)


def _columns(base: Sample, is_short: bool) -> dict[str, Array]:
    """Blocks of rows. In each, one or two inputs run through their tables, and the rest hold ordinary values."""
    keys = elementwise_keys(base)
    is_short_in_pairs = is_short or len(keys) > 2 or (len(keys) == 2 and base.subject.dtype.is_complex)
    blocks = [] if is_short and len(keys) > 1 else [{key: _table(base, key, is_short)} for key in keys]
    for pair in itertools.combinations(keys, 2):
        grids = np.meshgrid(*(_table(base, key, is_short_in_pairs) for key in pair))
        blocks.append({key: grid.ravel() for key, grid in zip(pair, grids, strict=True)})
    if base.recipe.inputs == "extremes" and len(keys) == 1:
        tensor, drawn = base.tensors[keys[0]]
        blocks.append({keys[0]: values.every_magnitude(tensor, as_dtype(drawn.dtype))})
    return {
        key: np.concatenate([block.get(key, np.resize(base.tensors[key][1], _length(block))) for block in blocks])
        for key in keys
    }
