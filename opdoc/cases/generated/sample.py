"""One set of inputs and attrs, drawn from a spec's domain."""

import inspect
import math
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from opdoc.cases.generated import values
from opdoc.cases.generated.fills import Fill
from opdoc.cases.kit import Array, CaseError, Dims, Indices, NotApplicable, OneOf, Size, Spec, Tensor, array, wide
from opdoc.cases.kit.arrays import as_dtype
from opdoc.cases.kit.domains import Pattern
from opdoc.model import Arg, Attr, AttrKind, DType, Op, Shape
from opdoc.model.devices import BASELINE
from opdoc.registry.kernels import Kernels

_PREDECLARED = {"dims": Dims(), "batch": Dims(max_rank=3, usual_rank=1)}
_IS_SIZE = re.compile(r"[a-z]\d?").fullmatch
_SIZES = {"plain": (2, 3, 4, 5), "edge": (0, 1, 1, 2, 3, 3), "vector": (9, 11, 17, 19), "block": (37, 67, 131)}
_RANKS = {"plain": (1, 2, 2, 3), "edge": (0, 1, 2, 3, 4, 5, 6, 7), "vector": (1, 2), "block": (2, 3)}


class TooLarge(NotApplicable):
    """A tensor would have more elements than the recipe allows."""


@dataclass(frozen=True)
class Recipe:
    """All that decides a sample. Only ordinary values depend on the run's seed."""

    inputs: str  # The class that it is reported under.
    style: Literal["plain", "edge", "vector", "block"] = "plain"  # How sizes are chosen.
    number: int = 0  # Seeds the sizes and choices. Number 0 takes the plainest option of every choice.
    pins: Mapping[str, int] = field(default_factory=dict)  # Sizes, and positions of options, by key.
    given: Mapping[str, Any] = field(default_factory=dict)  # Shapes and tensors, by key.
    fill: Fill | None = None
    target: str = ""  # The key of the one tensor that the fill goes into; by default it goes into all.
    is_one_signed: bool = False  # Ordinary values are positive where they may be, so that long sums grow.
    constant: str = ""  # An input that is part of the program, though it is an array.
    most_elements: int = 30_000


@dataclass(frozen=True, eq=False)
class Subject:
    """A spec with values for its swept type attrs."""

    spec: Spec
    op: Op
    kernels: Kernels
    dtypes: Mapping[str, DType]
    dtype: DType  # The first of those, or else the dtype of the op's data.
    seed: int
    dtype_options: dict[str, list[DType]] = field(default_factory=dict)  # By attr, once they are worked out.
    # The latest ordinary values of each tensor, and what they were drawn for. Each fill starts from the same ones.
    latest: dict[str, tuple[Any, Array]] = field(default_factory=dict)

    @property
    def swept(self) -> list[DType]:
        return list(self.dtypes.values())


class Sample:
    """Entries are worked out when first asked for, each from a seed of its own, so pinning one leaves the rest."""

    def __init__(self, subject: Subject, recipe: Recipe, changes: Mapping[str | int, Any] | None = None) -> None:
        self.subject, self.recipe, self.spec, self.op = subject, recipe, subject.spec, subject.op
        self.changes = changes
        self.sizes: dict[str, int] = {}
        self.picks: dict[str, int] = {}
        self.tensors: dict[str, tuple[Tensor, Array]] = {}
        self._args = {arg.name: arg for arg in self.op.inputs}
        self.domain = {
            self.op.inputs[key].name if isinstance(key, int) else key: entry
            for key, entry in {**self.spec.domain, **(changes or {})}.items()
            if isinstance(key, str) or key < len(self.op.inputs)
        }
        self.entries: dict[str, Any] = {}  # Arrays are in their own dtypes here.
        self._open: list[str] = []
        with np.errstate(all="ignore"):
            self.arguments = self._arguments()
            for function in filter(None, (self.spec.build, self.spec.reference, self.spec.observe)):
                for name in _parameters(function):
                    if name in self.domain:
                        self.entry(name)

    def varied(self, **changes: Any) -> "Sample":
        return Sample(self.subject, replace(self.recipe, **changes), self.changes)

    @property
    def attrs(self) -> dict[str, Any]:
        return {name: value for name, value in self.arguments.items() if name not in self._args}

    @property
    def tensor_dtypes(self) -> list[DType]:
        return [as_dtype(drawn.dtype) for _, drawn in self.tensors.values()]

    def call(self, function: Callable[..., Any], convert: Callable[[str, Any], Any], **extra: Any) -> Any:
        """Calls one of the spec's functions. A parameter that names no entry takes the input at its position."""
        if isinstance(function, np.ufunc):
            return function(*(convert(arg.name, self.entry(arg.name)) for arg in self.op.inputs[: function.nin]))
        positional = []
        keywords: dict[str, Any] = {}
        for position, (name, parameter) in enumerate(_parameters(function).items()):
            if parameter.kind is parameter.VAR_KEYWORD:
                rest = (name for name in self._parameter_names() if name not in _parameters(function))
                keywords |= {name: convert(name, self.entry(name)) for name in rest}
                continue
            is_known = name in self.entries or name in ("dtype", "op", "attrs", "random") or self._declares(name)
            if name in extra:
                value = extra[name]
            elif is_known and parameter.kind is not parameter.POSITIONAL_ONLY:
                value = convert(name, self.entry(name))
            elif parameter.default is not parameter.empty:
                continue
            elif position < len(self.op.inputs):
                value = convert(self.op.inputs[position].name, self.entry(self.op.inputs[position].name))
            else:
                raise CaseError(f"{name} is neither a parameter of {self.op.name} nor in its domain")
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                keywords[name] = value
        return function(*positional, **keywords)

    def entry(self, name: str) -> Any:
        if name == "random":
            return self._generator(self._open[-1] if self._open else "")
        if name not in self.entries:
            if name in self._open:
                raise CaseError(f"the domain goes in a circle: {' needs '.join([*self._open, name])}")
            self._open.append(name)
            self.entries[name] = self._work_out(name)
            self._open.pop()
        return self.entries[name]

    def _declares(self, name: str) -> bool:
        return name in self.domain or name in self._args or name in self.op.attrs_by_name

    def _parameter_names(self) -> list[str]:
        """Those that have a value. A spec that builds its own graph supplies the other ones itself."""
        return [
            member.name
            for member in self.op.signature.parameters
            if not self.spec.build or member.name in self.domain or (isinstance(member, Attr) and _is_implied(member))
        ]

    def _arguments(self) -> dict[str, Any]:
        arguments = {name: self.entry(name) for name in self._parameter_names()}
        optional = {attr.name: attr for attr in self.op.signature.optional}
        return {
            name: value
            for name, value in arguments.items()
            if name not in optional or not _is_same(value, _plain(optional[name].default))
        }

    def _work_out(self, name: str) -> Any:
        attr = self.op.attrs_by_name.get(name)
        if name in self.recipe.given and name not in self._args and not isinstance(self.recipe.given[name], np.ndarray):
            return self.recipe.given[name]
        if name in self.subject.dtypes:
            return self.subject.dtypes[name]
        if name in self._args:
            if name not in self.domain:
                raise CaseError(f"the domain says nothing of the input {name}")
            return self._as_input(self._resolve(self.domain[name], name), self._args[name])
        if name in self.domain:
            value = self._resolve(self.domain[name], name)
            is_dtype = attr and attr.kind is AttrKind.TYPE and not attr.is_list
            return as_dtype(value) if is_dtype else value
        if attr:
            return self._resolve(self._implied(attr), name)
        if name in ("dtype", "op", "attrs"):
            return self.subject.dtype if name == "dtype" else self.op.name if name == "op" else self.attrs
        if name in _PREDECLARED or _IS_SIZE(name):
            return self._resolve(_PREDECLARED.get(name, Size()), name)
        raise CaseError(f"{name} is not in the domain. Only `dims`, `batch` and single letters need no entry")

    def _implied(self, attr: Attr) -> Any:
        """The domain that an attr's own declaration gives."""
        if not _is_implied(attr):
            raise CaseError(f"the domain says nothing of the attr {attr.name}")
        options: list[Any] = [] if attr.default is None else [attr.default]
        if attr.is_list:
            return _plain(attr.default)
        if attr.kind is AttrKind.TYPE:
            if attr.name not in self.subject.dtype_options:
                self.subject.dtype_options[attr.name] = _dtype_options(self.subject, attr)
            return OneOf(*self.subject.dtype_options[attr.name])
        options += [False, True] if attr.kind is AttrKind.BOOL else attr.allowed
        return OneOf(*map(_plain, dict.fromkeys(options)))

    def _resolve(self, entry: Any, key: str) -> Any:
        match entry:
            case Tensor():
                return self._tensor(entry, key)
            case Indices():
                return self._indices(entry, key)
            case Size():
                return self._size(entry, key, _SIZES[self.recipe.style])
            case Dims():
                return self._dims(entry, key)
            case OneOf(options=options):
                return self._resolve(options[self._pick(key, len(options))], f"{key}.")
            case list() | tuple():
                items = [self._resolve(item, f"{key}.{position}") for position, item in enumerate(entry)]
                return items if isinstance(entry, list) else tuple(items)
            case _ if inspect.isfunction(entry):
                wanted = [
                    name
                    for name, parameter in _parameters(entry).items()
                    if parameter.default is parameter.empty or self._declares(name)
                ]
                return self._resolve(entry(**{name: widened(name, self.entry(name)) for name in wanted}), key)
        return entry

    def _number(self, key: str) -> int:
        text = f"{self.op.name}/{self.recipe.style}/{self.recipe.number}/{key}"
        # A CRC is linear, so related keys would choose alike unless it is stirred.
        return (zlib.crc32(text.encode()) * 0x9E3779B97F4A7C15 >> 32) % 2**32

    def _generator(self, key: str, *seeds: int) -> np.random.Generator:
        return np.random.default_rng([self._number(key), *seeds])

    def _pick(self, key: str, count: int, usual: int = 0) -> int:
        if not count:
            raise NotApplicable(f"there is nothing to choose for {key}")
        if count > 1:
            self.picks[key] = self.recipe.pins.get(key, self._number(key) if self.recipe.number else usual) % count
        return self.picks.get(key, 0)

    def _size(self, size: Size, key: str, options: tuple[int, ...]) -> int:
        chosen = max(self.recipe.pins.get(key, options[self._number(key) % len(options)]), size.low)
        self.sizes[key] = chosen if size.high is None else min(chosen, size.high)
        return self.sizes[key]

    def _dims(self, dims: Dims, key: str) -> tuple[int, ...]:
        ranks = _RANKS[self.recipe.style]
        rank = ranks[self._number(key) % len(ranks)] if self.recipe.number else dims.usual_rank
        rank = min(max(self.recipe.pins.get(f"{key}.rank", rank), dims.min_rank), dims.max_rank)
        self.picks[f"{key}.rank"] = rank
        options = (1, 2, 2, 3) if rank > 3 else _SIZES[self.recipe.style]
        return tuple(self._size(dims.size, f"{key}.{position}", options) for position in range(rank))

    def _shape(self, pattern: Pattern, key: str) -> tuple[int, ...]:
        shape: list[int] = []
        for word in pattern.split() if isinstance(pattern, str) else map(str, pattern):
            part = int(word) if word.lstrip("-").isdigit() else self.entry(word.removeprefix("~"))
            sizes = list(part) if isinstance(part, tuple | list) else [part]
            if word.startswith("~"):
                ones = [[1 if position % 2 == odd else size for position, size in enumerate(sizes)] for odd in (0, 1)]
                sizes = [sizes, [], sizes[1:], *ones][self._pick(f"{key}~", 5)]
            shape += map(int, sizes)
        if min(shape, default=0) < 0:
            raise NotApplicable(f"{key} would have a negative size")
        if math.prod(shape) > self.recipe.most_elements:
            raise TooLarge(f"{key} would be too large")
        return tuple(shape)

    def _dtype_of(self, arg: Arg | None) -> DType:
        dtype = arg and (arg.dtype or (arg.type_attr and self.entry(arg.type_attr)))
        return dtype if isinstance(dtype, DType) and not dtype.is_handle else self.subject.dtype

    def _tensor(self, tensor: Tensor, key: str) -> Array:
        recipe = self.recipe
        dtype = as_dtype(tensor.dtype) if tensor.dtype else self._dtype_of(self._args.get(key.partition(".")[0]))
        shape = self._shape(tensor.shape, key)
        if key in recipe.given:
            drawn = array(recipe.given[key], dtype)
        else:
            domain = tensor
            if recipe.is_one_signed and dtype.is_floating and tensor.low is None and tensor.high is None:
                domain = replace(tensor, low=0.5, high=1.5)
            drawn = self._ordinary(key, domain, shape, dtype)
            if recipe.fill and recipe.target in ("", key):
                drawn = recipe.fill.apply(drawn, tensor, dtype, self._generator(key))
        self.tensors[key] = tensor, drawn
        return drawn

    def _ordinary(self, key: str, tensor: Tensor, shape: tuple[int, ...], dtype: DType) -> Array:
        # Beside a special or an extreme value, a result can hang on the last bit of an ordinary one.
        seed = 0 if self.recipe.inputs in ("special", "extremes") else self.subject.seed
        wanted, latest = (self._number(key), seed, shape, dtype, repr(tensor)), self.subject.latest
        if key not in latest or latest[key][0] != wanted:
            latest[key] = wanted, values.ordinary(self._generator(key, seed), tensor, shape, dtype)
        return latest[key][1]

    def _indices(self, indices: Indices, key: str) -> Array:
        shape = self._shape(indices.shape, key)
        limit = self.entry(indices.limit) if isinstance(indices.limit, str) else indices.limit
        count, choices = math.prod(shape), max(limit - indices.low, 0)
        if count > choices and (indices.unique or not choices):
            raise NotApplicable(f"{key} has too few indices to choose from")
        drawn = self._generator(key).choice(choices or 1, count, replace=not indices.unique) + indices.low
        return (np.sort(drawn) if indices.ordered else drawn).reshape(shape)

    def _as_input(self, value: Any, arg: Arg) -> Any:
        """An array is fed and anything else is a constant, but both hold only what the input's dtype can."""
        if arg.is_list:
            return [self._as_input(item, replace(arg, number_attr="", type_list_attr="")) for item in value]
        is_array = isinstance(value, np.ndarray | np.generic)
        if not arg.dtype and not arg.type_attr:
            return np.asarray(value) if is_array else value
        dtype = self._dtype_of(arg)
        typed = array(value, dtype)
        is_whole = dtype.is_integer and np.asarray(value).dtype.kind in "iu"
        if is_whole and not np.array_equal(typed, value):
            raise NotApplicable(f"{arg.name} does not fit in {dtype.name}")
        return typed if is_array else wide(typed).tolist()

    def input_dtype(self, name: str) -> DType | None:
        arg = self._args[name]
        return None if arg.type_list_attr else self._dtype_of(arg)


def widened(name: str, value: Any) -> Any:
    """An entry as references and domains see it: arrays are in 64 bits."""
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        return [widened(name, item) for item in value]
    return wide(value) if isinstance(value, np.ndarray) else value


def _is_implied(attr: Attr) -> bool:
    has_few_values = attr.kind in (AttrKind.BOOL, AttrKind.TYPE) or bool(attr.allowed)
    return attr.is_optional or (has_few_values and not attr.is_list)


def _dtype_options(subject: Subject, attr: Attr) -> list[DType]:
    """For a type attr that is not swept: those with a kernel, the likeliest first."""
    likely = (attr.default, subject.dtype, DType.int32, DType.float32) if attr.allowed else (attr.default,)
    allowed = [dtype for dtype in dict.fromkeys((*likely, *attr.allowed)) if isinstance(dtype, DType)]
    allowed = [dtype for dtype in allowed if not attr.allowed or (dtype in attr.allowed and not dtype.is_handle)]
    device = "xla" if subject.spec.needs == "xla" else BASELINE.name
    supports = subject.kernels.supports
    running = [dtype for dtype in allowed if supports(subject.op.name, device, {**subject.dtypes, attr.name: dtype})]
    return running or allowed or [subject.dtype]


def _plain(value: Any) -> Any:
    """An attr's value as a spec would write it."""
    if isinstance(value, Shape):
        return None if value.dims is None else list(value.dims)
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


def _is_same(value: Any, default: Any) -> bool:
    return not isinstance(value, np.ndarray) and (list(value) if isinstance(value, tuple) else value) == default


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return {} if isinstance(function, np.ufunc) else _signature(function)


@lru_cache(4096)
def _signature(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters
