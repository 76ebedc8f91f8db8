"""Making a failing sample as small and as plain as it can be while it fails in the same way."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from opdoc.cases.generated import pairs
from opdoc.cases.generated.sample import Recipe, Sample
from opdoc.cases.generated.values import bounds
from opdoc.cases.kit import Array, NotApplicable, Tensor, array, wide
from opdoc.cases.kit.arrays import as_dtype
from opdoc.conformance.thorough.findings import Finding

# Runs the samples, and gives the finding of the first that fails as the original did.
Retry = Callable[[Sequence[Sample]], Finding | None]

_READABLE = 12  # Elements.
_PLACES, _MOST_WINDOWS = 4, 12  # Along an axis, and in all.


def shrunk(finding: Finding, retry: Retry, tries: int) -> Finding:
    """`tries` limits the changes of shape, each of which may cost a compile."""
    sample = _sample(finding)
    if sample.spec.elementwise and pairs.elementwise_keys(sample):
        return _first(_single_elements(finding), sample, retry) or finding
    settled: set[str] = set()
    while tries > 0 and (steps := list(_smaller(sample, settled))):
        key, recipe = steps[0]
        tries -= 1
        candidates = [each for drawn in _drawn(sample, [recipe]) for each in (*_cut_outs(sample, drawn), drawn)]
        if candidates and (smaller := retry(candidates)):
            finding, sample = smaller, _sample(smaller)
        else:
            settled.add(key)
    for key in list(sample.tensors)[:6]:
        candidates = _drawn(sample, _plainer(sample, key))
        if candidates and (plainer := retry(candidates)):
            finding, sample = plainer, _sample(plainer)
    return finding


def _sample(finding: Finding) -> Sample:
    assert isinstance(finding.subject, Sample)
    return finding.subject


def _drawn(sample: Sample, recipes: Iterator[Recipe] | Sequence[Recipe]) -> list[Sample]:
    drawn = []
    for recipe in recipes:
        with contextlib.suppress(NotApplicable):
            drawn.append(Sample(sample.subject, recipe, sample.changes))
    return drawn


def _first(recipes: Iterator[Recipe] | Sequence[Recipe], sample: Sample, retry: Retry) -> Finding | None:
    return next(filter(None, (retry([candidate]) for candidate in _drawn(sample, recipes))), None)


def _single_elements(finding: Finding) -> Iterator[Recipe]:
    """The first wrong element alone, and then repeated until it fills a vector register."""
    sample, mismatch = _sample(finding), finding.mismatch
    tensors = {key: sample.tensors[key][1] for key in pairs.elementwise_keys(sample)}
    shape = np.broadcast_shapes(*(values.shape for values in tensors.values()))
    count = math.prod(shape)
    if count <= 1:
        return
    flat = {key: np.broadcast_to(values, shape).ravel() for key, values in tensors.items()}
    if mismatch and mismatch.wrong is not None and mismatch.wrong.shape == shape:
        at = int(np.argmax(mismatch.wrong))
        parts = [np.full(length, at) for length in (1, 8, 32)]
    else:  # An error or a crash does not say which element it is for.
        parts = [np.array([at]) for at in range(min(count, 12))] + np.array_split(np.arange(count), min(count, 8))
    for part in parts:
        yield pairs.with_tensors(sample, {key: flat[key][part] if tensors[key].ndim else tensors[key] for key in flat})


def _smaller(sample: Sample, settled: set[str]) -> Iterator[tuple[str, Recipe]]:
    """Changes that have not been tried, the boldest first. Every other size and choice stays as it is."""
    pins = {**sample.sizes, **sample.picks}

    def step(**changes: int) -> Iterator[tuple[str, Recipe]]:
        if (key := str(changes)) not in settled and changes:
            settled.add(key)
            yield key, replace(sample.recipe, pins=pins | changes, given={})

    attempts = [
        {key: 2 for key, size in sample.sizes.items() if size > 2},
        {key: 0 for key, pick in sample.picks.items() if pick and not key.endswith(".rank")},
        *({key: 1} for key, rank in sample.picks.items() if key.endswith(".rank") and rank > 1),
    ]
    for key, size in sorted(sample.sizes.items(), key=lambda item: -item[1]):
        attempts += [{key: smaller} for smaller in (1, 2, 5, 17, size // 8, size // 2) if 0 < smaller < size]
    attempts += [{key: 0} for key, pick in sample.picks.items() if pick and not key.endswith(".rank")]
    for changes in attempts:
        for found in step(**changes):
            yield found
            return


def _cut_outs(larger: Sample, smaller: Sample) -> list[Sample]:
    """`smaller` with windows on the tensors of `larger`, since new values may not fail. They share one compile."""
    old = {key: larger.tensors[key][1] for key in smaller.tensors if key in larger.tensors}
    new = {key: smaller.tensors[key][1].shape for key in old}
    lost = {key: (1,) * (old[key].ndim - len(new[key])) for key in old}
    recipes = []
    for windows in [{key: lost[key] + new[key] for key in old}, {key: new[key] + lost[key] for key in old}]:
        if any(len(windows[key]) != old[key].ndim or np.greater(windows[key], old[key].shape).any() for key in old):
            continue
        # Axes of one length are cut alike, as they are likely to be the same axis.
        cuts = {key: list(zip(old[key].shape, windows[key], strict=True)) for key in old}
        axes = list(dict.fromkeys(itertools.chain(*cuts.values())))
        places = (np.unique(np.linspace(0, length - kept, _PLACES, dtype=int)) for length, kept in axes)
        for starts in itertools.islice(itertools.product(*places), _MOST_WINDOWS):
            parts = {axis: slice(start, start + axis[1]) for axis, start in zip(axes, starts, strict=True)}
            given = {key: _cut(old[key], [parts[axis] for axis in cuts[key]]).reshape(new[key]) for key in old}
            recipes.append(replace(smaller.recipe, given=given))
        if not any(lost.values()):
            break
    return _drawn(smaller, recipes if old else [])


def _cut(values: Array, parts: Sequence[slice]) -> Array:
    return values[tuple(parts)] if parts else values


def _plainer(sample: Sample, key: str) -> Iterator[Recipe]:
    """The tensor as one number, as small whole numbers beside one that is not ordinary, or repeating itself."""
    tensor, values = sample.tensors[key]
    if values.size and values.dtype != object and values.dtype != bool:
        with np.errstate(all="ignore"):
            candidates = [array(plain, values.dtype) for plain in _plain_values(tensor, values)]
        for plain in candidates:
            yield replace(sample.recipe, given={**sample.recipe.given, key: plain})


def _plain_values(tensor: Tensor, values: Array) -> Iterator[Array]:
    numbers = wide(values)
    low, high = bounds(tensor, as_dtype(values.dtype))
    is_ordinary = (numbers.real >= low) & (numbers.real <= high) & (abs(numbers) > 1e-3)
    if not (tensor.distinct or tensor.among or tensor.step):
        whole = np.round(numbers)
        is_allowed = (whole.real >= low) & (whole.real <= high) & ~np.isin(whole, tensor.excluding)
        rounded = np.where(is_ordinary & is_allowed, whole, numbers)
        if low <= 1 <= high and 1 not in tensor.excluding:
            yield np.ones(values.shape)
            if values.size > _READABLE:
                yield np.where(is_ordinary, 1, numbers)
        yield np.full(values.shape, numbers.flat[0])
        if values.size > _READABLE:
            yield from (np.resize(source.ravel()[:7], values.shape) for source in (rounded, numbers))
        yield rounded
        if high - low > 0.1 and numbers.dtype.kind in "fc":
            yield np.where(is_ordinary & (abs(numbers) > 0.01), np.round(numbers, 2), numbers)
