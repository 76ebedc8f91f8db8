"""Which samples to draw from a spec, for each class of inputs and each dtype.

Sizes and choices are picked to cover the domain, and are the same for every seed. The op's main dtype gets them all,
and each other dtype a few, in turn. Compiling takes ten times as long as running, so a compiler gets the fewest.
"""

import contextlib
import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from opdoc.cases.generated import pairs
from opdoc.cases.generated.fills import FILLS, MIXTURES
from opdoc.cases.generated.sample import Recipe, Sample, Subject, TooLarge
from opdoc.cases.generated.values import is_inexact
from opdoc.cases.kit import CaseError, NotApplicable, Spec
from opdoc.model import AttrKind, DType, Op
from opdoc.model.devices import DEVICES
from opdoc.registry.kernels import Kernels

VALID_CLASSES = ("special", "extremes", "shapes", "large", "attrs")

_MAIN_DTYPES = (DType.float32, DType.int32, DType.int64, DType.complex64, DType.float64, DType.string)
_HALF_DTYPES = (DType.float16, DType.bfloat16)
_CANDIDATES = 48
_MOST_FILLED = 2000  # Elements of a tensor that is run again and again, with other special values.
# Primes, so that vectors and blocks leave a tail. A sum in float16 stops growing after 2,048 ones.
_LONG, _THREADED = 5003, 100_003
# XLA takes a third of a second or more for each call of these, and so is given about half as many.
_SLOW_TO_COMPILE = re.compile(
    r"Matrix(Inverse|Solve|TriangularSolve)|Qr|.*Svd|.*SelfAdjointEig.*|.*DynamicStitch"
    r"|NonMaxSuppression.*|Igamma.*|RandomGammaGrad|Unique.*|Conv3DBackprop.*|MaxPool.*Grad.*"
    r"|.*TruncatedNormal.*"
).fullmatch


@dataclass(frozen=True)
class Drawn:
    sample: Sample
    is_compiled: bool  # Whether it also goes to the devices that compile.


def subjects(spec: Spec, op: Op, kernels: Kernels, seed: int = 0) -> list[Subject]:
    """The spec for each dtype that has a kernel on some device, with its main dtype first."""
    swept = list(spec.sweep) or _main_type_attr(op, spec)
    if not swept:
        fixed = [arg.dtype for arg in (*op.inputs, *op.outputs) if arg.dtype and not arg.dtype.is_handle]
        return [Subject(spec, op, kernels, {}, fixed[0] if fixed else DType.float32, seed)]
    ranked = []
    for dtypes in itertools.product(*(_dtypes_of(op, name, spec) for name in swept)):
        chosen = dict(zip(swept, dtypes, strict=True))
        runs = [kernels.supports(op.name, device, chosen) for device in DEVICES]
        if any(runs):
            order = [_MAIN_DTYPES.index(dtype) if dtype in _MAIN_DTYPES else 99 + dtype.value for dtype in dtypes]
            ranked.append(((not runs[0], order), Subject(spec, op, kernels, chosen, dtypes[0], seed)))
    return [subject for _, subject in sorted(ranked, key=lambda entry: entry[0])]


def _main_type_attr(op: Op, spec: Spec) -> list[str]:
    names = [attr.name for attr in op.attrs if attr.kind is AttrKind.TYPE and not attr.is_list]
    names = [name for name in names if name not in spec.domain]
    by_position = [arg.type_attr for arg in (*op.inputs, *op.outputs)]
    return [name for name in ("dtype", "T", *by_position) if name in names][:1]


def _dtypes_of(op: Op, name: str, spec: Spec) -> list[DType]:
    if name not in op.attrs_by_name:
        raise CaseError(f"{op.name} has no attr {name} to sweep")
    allowed = op.attrs_by_name[name].allowed or [dtype for dtype in DType if dtype.is_ordinary]
    return [dtype for dtype in allowed if isinstance(dtype, DType) and not dtype.is_handle and spec.takes(dtype)]


class Generator:
    def __init__(self, main: Subject) -> None:
        self._main = main
        self._is_copy = main.spec.accuracy.scale == "copied"
        self._is_slow = bool(_SLOW_TO_COMPILE(main.op.name))

    def draw(self, subject: Subject, inputs: str) -> list[Drawn]:
        """The samples of one class. `invalid` ones are made from programs instead: see `corruptions`."""
        if inputs in ("special", "extremes"):
            return list((self._paired if subject.spec.elementwise else self._filled)(subject, inputs))
        recipes = {"shapes": lambda: self._shapes, "attrs": lambda: self._attrs, "large": lambda: self._large}[inputs]()
        run, compiled = self._share(subject, inputs)
        if run < len(recipes):
            start = sum(dtype.value for dtype in subject.dtypes.values()) % len(recipes)
            recipes = recipes[start:] + recipes[:start]
        if inputs == "large" and subject is not self._main:
            recipes = [replace(recipe, is_one_signed=subject.dtype in _HALF_DTYPES) for recipe in recipes]
            recipes = [recipe for recipe in recipes if recipe.most_elements == Recipe.most_elements]
        samples = itertools.islice(_drawn(subject, recipes), run)
        return [Drawn(sample, position < compiled) for position, sample in enumerate(samples)]

    def needs_a_graph(self, sample: Sample) -> bool:
        """A graph runs the kernel that an eager call does, at ten times the cost. What it adds is shape inference."""
        return sample.subject is self._main or sample.recipe.inputs in ("shapes", "attrs") or not sample.spec.evidence

    def plainest(self) -> Sample:
        return self._plain[0]

    def unused_entries(self) -> list[str]:
        return [name for name in self._plain[0].domain if all(name not in sample.entries for sample in self._plain)]

    def _share(self, subject: Subject, inputs: str) -> tuple[int, int]:
        """How many samples of a class a dtype runs, and how many of them are compiled."""
        spec, every = subject.spec, _CANDIDATES
        if subject is self._main and self._is_slow:
            return every, {"shapes": 3, "attrs": 2, "large": 0}[inputs]
        if subject is self._main:
            compiled = {"shapes": 3 if spec.elementwise else 5, "attrs": 5, "large": 0 if spec.elementwise else 2}
            return every, compiled[inputs] * (2 if spec.needs == "xla" else 1)
        if self._is_copy:
            return 1, 0
        # Sums lose most in the half types, and only complex numbers show a missing conjugate.
        if inputs == "large" and subject.dtype in _HALF_DTYPES and not (spec.elementwise or spec.accuracy.is_exact):
            return every, 2 - self._is_slow
        if inputs == "attrs" and subject.dtype in (DType.complex64, DType.int32):
            return every, 2 - self._is_slow
        return (1 if inputs == "large" else 2), 0

    @cached_property
    def _plain(self) -> list[Sample]:
        samples = list(_drawn(self._main, (Recipe("attrs", number=number) for number in range(_CANDIDATES))))
        if not samples:
            raise NotApplicable(f"no inputs could be drawn: {_why_not(self._main)}")
        return samples

    @cached_property
    def _attrs(self) -> list[Recipe]:
        def choices(sample: Sample) -> set[Hashable]:
            return {(key, pick) for key, pick in sample.picks.items() if key.partition(".")[0] not in inputs}

        def combined(sample: Sample) -> set[Hashable]:
            return set(map(frozenset, itertools.combinations(choices(sample), 2)))

        inputs = {"dims", "batch", *(f"{arg.name}~" for arg in self._main.op.inputs)}
        chosen = _covering(self._plain, choices, 32)
        return [sample.recipe for sample in _covering(self._plain, combined, 12, chosen)]

    @cached_property
    def _shapes(self) -> list[Recipe]:
        def traits(sample: Sample) -> set[Hashable]:
            empty = frozenset(key for key, size in sample.sizes.items() if not size)
            if empty:  # Nothing else is put to the test then.
                return {(empty, position) for position in range(3)} if len(empty) == 1 else {"several are empty"}
            attrs = self._main.op.attrs_by_name
            picks = {(key, pick) for key, pick in sample.picks.items() if key.partition(".")[0] not in attrs}
            return picks | {key for key, size in sample.sizes.items() if size == 1}

        first = self._plain[0].varied(inputs="shapes")
        # Each size is empty, and then one, with every choice at its plainest.
        pinned = [replace(first.recipe, pins={key: size}) for size in (0, 1) for key in first.sizes]
        scalar = replace(first.recipe, pins={key: 0 for key in first.picks if key.endswith(".rank")})
        edges = [Recipe("shapes", "edge", number) for number in range(1, _CANDIDATES)]
        fixed = [first, *_drawn(self._main, [scalar] if scalar.pins else [])]
        return [sample.recipe for sample in _covering(_drawn(self._main, pinned + edges), traits, 16, fixed)]

    @cached_property
    def _large(self) -> list[Recipe]:
        def traits(sample: Sample) -> set[Hashable]:
            return {(*sample.recipe.pins, choice) for choice in (None, *sample.picks.items())}

        bases = [sample.varied(inputs="large") for sample in self._plain[:8]]
        long = (_fitted(base, [key], _LONG) for base in bases for key in base.sizes)
        first = [sample for key in bases[0].sizes if (sample := _fitted(bases[0], [key], _LONG))][:4]
        chosen = _covering(filter(None, long), traits, 2 if self._main.spec.elementwise else 7, first)
        roomy = [base.varied(most_elements=400_000) for base in bases[:2]]
        blocks = [_fitted(base, list(base.sizes), size) for base, size in zip(roomy, (131, 67), strict=False)]
        threaded = [_fitted(base, [key], _THREADED) for base in roomy[:1] for key in list(base.sizes)[:1]]
        return [sample.recipe for sample in (*chosen, *blocks, *threaded) if sample]

    @cached_property
    def _vectors(self) -> list[Recipe]:
        """With sizes that fill a vector register, where the tensors have room for them."""
        recipes = [Recipe("special", "vector", number) for number in range(8)]
        first = next(_drawn(self._main, recipes), None)
        if first and _elements(first) <= _MOST_FILLED:
            return recipes
        sample = self._plain[0]
        grown = {key: list(_drawn(self._main, [replace(sample.recipe, pins={key: 19})])) for key in sample.sizes}
        for key in sorted(grown, key=lambda key: -max(map(_longest_row, grown[key]), default=0)):
            larger = _drawn(self._main, [replace(sample.recipe, pins={**sample.recipe.pins, key: 19})])
            sample = next((each for each in larger if _elements(each) <= _MOST_FILLED), sample)
        return [sample.recipe]

    def _filled(self, subject: Subject, inputs: str) -> Iterator[Drawn]:
        """Each fill reuses a few structures, so that one compiled program serves them all."""
        is_main = subject is self._main
        vectors = [] if self._is_slow and self._is_copy and not is_main else self._vectors
        vector = next(_drawn(subject, (replace(recipe, inputs=inputs) for recipe in vectors)), None)
        others = [self._plain[0].recipe, *self._attrs[: 4 * is_main]] if is_main or not vector else []
        bases = [*filter(None, [vector]), *_drawn(subject, (replace(recipe, inputs=inputs) for recipe in others))]
        for position, base in enumerate(bases[: 1 if self._is_copy else None]):
            seen = {_fingerprint(base)}
            keys = [key for key, (tensor, _) in base.tensors.items() if tensor.special != "none"]
            is_whole = position == 0 or (is_main and position == 1)
            for fill in MIXTURES if self._is_copy else FILLS:
                if fill.inputs != inputs or not (fill.is_essential or is_whole):
                    continue
                if fill.is_for_exact_ops and not subject.spec.accuracy.is_exact:
                    continue
                if fill.is_for_floats and not any(is_inexact(dtype) for dtype in base.tensor_dtypes):
                    continue
                targets = keys[: 6 if is_main else 2] if fill.takes_turns else [""]
                for sample in _drawn(subject, (replace(base.recipe, fill=fill, target=key) for key in targets)):
                    if _fingerprint(sample) not in seen:
                        seen.add(_fingerprint(sample))
                        yield Drawn(sample, is_whole and not (position and self._is_slow))
        if inputs == "special" and bases:
            yield Drawn(bases[0], is_compiled=True)  # The special values' neighbours, on their own.

    def _paired(self, subject: Subject, inputs: str) -> Iterator[Drawn]:
        is_main = subject is self._main
        first = self._plain[0].recipe
        recipes = [first, *(recipe for recipe in self._attrs[: 4 if is_main else 1] if recipe != first)]
        for position, base in enumerate(_drawn(subject, (replace(recipe, inputs=inputs) for recipe in recipes))):
            yield from (Drawn(sample, position == 0 or is_main) for sample in _drawn(subject, pairs.at_once(base)))
            if position == 0 and is_inexact(subject.dtype) and inputs == "special":
                yield from (Drawn(sample, is_main) for sample in _drawn(subject, pairs.against_scalars(base)))
                yield from (Drawn(sample, False) for sample in _drawn(subject, pairs.in_short_vectors(base)))
                if is_main and not self._is_slow:
                    yield from (Drawn(sample, True) for sample in _drawn(subject, pairs.against_constants(base)))


def _drawn(subject: Subject, recipes: Iterable[Recipe]) -> Iterator[Sample]:
    for recipe in recipes:
        with contextlib.suppress(NotApplicable):
            yield Sample(subject, recipe)


def _elements(sample: Sample) -> int:
    return max((values.size for _, values in sample.tensors.values()), default=0)


def _longest_row(sample: Sample) -> int:
    return max((values.shape[-1] for _, values in sample.tensors.values() if values.ndim), default=0)


def _why_not(subject: Subject) -> str:
    try:
        Sample(subject, Recipe("attrs"))
    except NotApplicable as reason:
        return str(reason)
    return ""


def _fitted(base: Sample, keys: Sequence[str], size: int) -> Sample | None:
    """`base` with these sizes as near to `size` as its tensors have room for."""
    while size > 16:
        try:
            sample = base.varied(pins=dict.fromkeys(keys, size))
        except TooLarge:
            size = size * 2 // 3 | 1
        except NotApplicable:
            size = size // 3 | 1
        else:
            return sample if any(sample.sizes.get(key, 0) > 16 for key in keys) else None
    return None


def _covering(
    candidates: Iterable[Sample], traits: Callable[[Sample], set[Hashable]], most: int, chosen: Sequence[Sample] = ()
) -> list[Sample]:
    """`chosen`, and then each time the candidate that shows the most new traits."""
    picked, pool = list(chosen), [(sample, traits(sample)) for sample in candidates]
    seen = set().union(*map(traits, picked))
    while pool and len(picked) < most:
        sample, shown = max(pool, key=lambda entry: len(entry[1] - seen))
        if shown <= seen:
            break
        picked.append(sample)
        seen |= shown
    return picked


def _fingerprint(sample: Sample) -> tuple[Hashable, ...]:
    drawn = (values for _, values in sample.tensors.values())
    return tuple(tuple(values.flat) if values.dtype == object else values.tobytes() for values in drawn)
