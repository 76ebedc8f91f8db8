"""What a sample must give, and which elements of a result are not that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from opdoc.cases.generated.sample import Sample, widened
from opdoc.cases.generated.values import flushed, is_inexact, limits
from opdoc.cases.kit import Array, CaseError, Partial, Refused, array, wide
from opdoc.cases.kit.arrays import as_dtype
from opdoc.model import DType

Convert = Callable[[str, Any], Any]

# In units of the last place, by a number's width in bits. A float64 reference is itself a few units off.
_ALLOWANCE = {64: 64, 32: 16, 16: 3}
_FLUSHED_TERMS = 1024  # How many subnormals may go missing from a result.


@dataclass(frozen=True)
class Mismatch:
    output: int
    expected: Array
    actual: Array
    wrong: Array | None  # Which elements; None if the shapes differ.


class Expectation:
    """`convert` makes each entry into what the reference is given. `looseness` is a device's own relative error."""

    def __init__(self, sample: Sample, convert: Convert = widened) -> None:
        self._sample, self._spec, self._convert = sample, sample.spec, convert
        self.must_be_refused = False
        try:
            self.values = self._evaluate(self._spec.reference, convert) if self._spec.reference else []
        except Refused:
            self.values, self.must_be_refused = [], True

    @property
    def evidence(self) -> str:
        """What a result that meets it has shown. Empty if the spec says nothing of any element."""
        if self.must_be_refused:
            return "built"
        is_silent = self.values and all(np.all(part.undefined | part.unspecified) for part in self.values)
        return "" if is_silent else self._spec.evidence

    def mismatches(self, outputs: Sequence[Array], looseness: float = 0) -> list[Mismatch]:
        """Against the reference, or else against what `observe` claims."""
        seen = self._seen(outputs)
        if not self._spec.reference:
            truths = [Partial(np.ones(actual.shape, bool)) for actual in seen] if self._spec.observe else []
            return list(self._compare(truths, seen, outputs, looseness))
        if len(self.values) != len(seen):
            raise CaseError(f"the reference gives {len(self.values)} values for {len(seen)} outputs. Give a flat tuple")
        masked = [Partial(part.value, undefined=part.undefined | part.unspecified) for part in self.values]
        return list(self._compare(masked, seen, outputs, looseness))

    def differences(self, outputs: Sequence[Array], baseline: Sequence[Array], looseness: float = 0) -> list[Mismatch]:
        """Against another run, wherever the reference has nothing to say."""
        if not self._spec.reference:
            if self._spec.observe:
                return []
            return list(self._compare(list(map(Partial, baseline)), outputs, outputs, looseness, is_second_run=True))
        if self._spec.signed_zeros != "devices" and not any(np.any(part.unspecified) for part in self.values):
            return []
        others = []
        for part, other in zip(self.values, self._seen(baseline), strict=True):
            is_zero = self._spec.signed_zeros == "devices" and other.shape == part.value.shape and part.value == 0
            others.append(Partial(other, undefined=part.undefined | ~(part.unspecified | is_zero)))
        return list(self._compare(others, self._seen(outputs), outputs, looseness, is_second_run=True))

    def with_subnormals_flushed(self) -> "Expectation":
        return Expectation(self._sample, lambda name, value: widened(name, _mapped(flushed, value)))

    def _seen(self, outputs: Sequence[Array]) -> Sequence[Array]:
        if not self._spec.observe:
            return outputs
        return [part.value for part in self._evaluate(self._spec.observe, widened, outputs=list(map(wide, outputs)))]

    def _evaluate(self, function: Callable[..., Any], convert: Convert, **extra: Any) -> list[Partial]:
        with np.errstate(all="ignore"):
            result = self._sample.call(function, convert, **extra)
        return list(map(_as_partial, result if isinstance(result, tuple) else [result]))

    def _compare(
        self,
        wanted: Sequence[Partial],
        seen: Sequence[Array],
        outputs: Sequence[Array],
        looseness: float,
        is_second_run: bool = False,
    ) -> Iterator[Mismatch]:
        for position, (part, actual) in enumerate(zip(wanted, seen, strict=False)):
            expected = part.value
            if expected.shape != actual.shape:
                if not np.all(part.undefined):
                    yield Mismatch(position, expected, actual, None)
                continue
            dtype = as_dtype(actual.dtype)
            if is_inexact(dtype) and self._spec.observe:
                dtype = _coarsest([as_dtype(output.dtype) for output in outputs], self._sample.subject.dtype)
            with np.errstate(all="ignore"):
                if is_inexact(dtype):
                    wrong = self._far(position, part, wide(actual), dtype, looseness, is_second_run)
                else:
                    wrong = _unequal(expected, actual, self._spec.accuracy.steps) & ~np.asarray(part.undefined)
            if wrong.any():
                yield Mismatch(position, expected, actual, wrong)

    def _far(
        self, position: int, part: Partial, actual: Array, dtype: DType, looseness: float, is_second_run: bool
    ) -> Array:
        accuracy, info = self._spec.accuracy, limits(dtype)
        expected = part.value.astype(np.complex128 if "c" in (part.value.dtype.kind, actual.dtype.kind) else float)
        rounded = wide(array(expected, dtype)) if expected.dtype.kind != "c" or dtype.is_complex else expected
        is_right = (rounded == actual) | (np.isnan(rounded) & np.isnan(actual)) | part.undefined
        if expected.dtype.kind == "c":  # Libraries differ over which parts are infinite and which are NaN.
            is_right |= ~np.isfinite(rounded) & ~np.isfinite(actual)
        if accuracy.scale != "copied" and dtype is not DType.float16:  # TensorFlow computes with subnormals as zero.
            is_right |= np.maximum(abs(actual), abs(expected)) < float(info.tiny)
        if not is_right.all() and (looseness or not accuracy.is_exact):
            allowance = accuracy.factor * _ALLOWANCE.get(info.bits, 1) * float(info.eps)
            relative = max(allowance, accuracy.at_least, looseness) * (1 + is_second_run)
            scale = self._scale(position, expected, relative, dtype)
            is_half = dtype is DType.float16
            bound = relative * scale + (allowance if is_half else _FLUSHED_TERMS) * float(info.tiny)
            is_right |= np.isfinite(expected) & (abs(actual - expected) <= bound)
            # A result may overflow if it is within its error of the largest number, or if its terms do.
            overflows = np.isfinite(expected) & ~(np.fmax(scale, abs(expected) + bound) < float(info.max))
            is_right |= overflows & (np.isinf(actual) if accuracy.scale == "element" else ~np.isfinite(actual))
            if accuracy.scale not in ("element", "conditioned") and self._has_only_finite_inputs:
                is_right |= ~np.isfinite(rounded) & ~np.isfinite(actual)  # Which terms overflow first is left open.
                is_right |= ~np.isfinite(expected) & (info.bits == 64) & self._has_huge_inputs  # Or in the reference.
            if accuracy.scale == "largest" and not np.isfinite(rounded).all() and not np.isfinite(actual).all():
                is_right |= True  # How far a NaN spreads depends on the algorithm.
        if self._spec.signed_zeros == ("devices" if is_second_run else "reference") and dtype.is_floating:
            is_right &= ~((expected == 0) & (actual == 0) & (np.signbit(expected) != np.signbit(actual)))
        return np.asarray(~(is_right | part.undefined))

    def _scale(self, position: int, expected: Array, relative: float, dtype: DType) -> Array:
        scale, magnitude = self._spec.accuracy.scale, abs(expected)
        if callable(scale):
            scales = self._evaluate(scale, self._convert)
            return np.asarray(np.fmax(magnitude, abs(scales[min(position, len(scales) - 1)].value)))
        if scale == "largest" or (scale in ("terms", "conditioned") and not self._spec.reference):
            return np.full(expected.shape, np.max(magnitude, where=np.isfinite(magnitude), initial=0))
        if scale == "terms":
            # Adding one term at a time errs like a random walk. The half types are expected to add in float32.
            growth = 1 if limits(dtype).bits <= 16 else max(1, np.sqrt(max(self._sample.sizes.values(), default=1)) / 8)
            return np.asarray(np.fmax(magnitude, abs(self._of_magnitudes[position].value)) * growth)
        if scale == "conditioned":
            step = max(relative / 4, float(limits(dtype).eps))
            return np.asarray(magnitude + self._sensitivity(position, expected, step) / relative)
        return np.asarray(magnitude)

    @cached_property
    def _has_huge_inputs(self) -> bool:
        return any(
            (abs(wide(values)) > 1e150).any() for _, values in self._sample.tensors.values() if _is_inexact(values)
        )

    @cached_property
    def _has_only_finite_inputs(self) -> bool:
        return all(
            np.isfinite(wide(values)).all() for _, values in self._sample.tensors.values() if _is_inexact(values)
        )

    @cached_property
    def _of_magnitudes(self) -> list[Partial]:
        assert self._spec.reference
        return self._evaluate(self._spec.reference, lambda name, value: _mapped(abs, self._convert(name, value)))

    def _sensitivity(self, position: int, expected: Array, step: float) -> Array:
        """How far the result moves when each input in turn is off by the relative error `step`."""
        assert self._spec.reference
        total = np.zeros(expected.shape)
        for moved in [name for name, value in self._sample.entries.items() if _is_inexact(value)]:
            shifts = np.zeros(expected.shape)
            for factor in (1 - step, 1 + step):

                def convert(name: str, value: Any, moved: str = moved, factor: float = factor) -> Any:
                    value = self._convert(name, value)
                    return _mapped(lambda x: x * factor, value) if name == moved else value

                shift = abs(self._evaluate(self._spec.reference, convert)[position].value - expected)
                shifts = np.maximum(shifts, np.where(np.isfinite(shift), shift, 0))
            total += shifts
        return total


def _as_partial(result: Any) -> Partial:
    part = result if isinstance(result, Partial) else Partial(result, undefined=result is None)
    value = np.asarray(0 if part.value is None else part.value)
    if value.dtype.kind in "SU":  # NumPy's own strings drop trailing zero bytes.
        value = array(part.value, DType.string)
    return Partial(value, np.asarray(part.unspecified, bool), np.asarray(part.undefined, bool))


def _coarsest(dtypes: list[DType], otherwise: DType) -> DType:
    inexact = [dtype for dtype in dtypes if is_inexact(dtype)] or [
        otherwise if is_inexact(otherwise) else DType.float32
    ]
    return max(inexact, key=lambda dtype: float(limits(dtype).eps))


def _unequal(expected: Array, actual: Array, steps: int) -> Array:
    dtype = as_dtype(actual.dtype)
    if dtype is DType.string:
        return np.asarray(array(expected, dtype) != actual)
    if dtype is DType.bool:
        return np.asarray(expected != actual)
    if expected.dtype.kind in "iu":
        expected = wide(array(expected, dtype))  # Integer arithmetic wraps round.
    elif expected.dtype == object:
        info = limits(dtype)
        expected = np.asarray((expected - int(info.min)) % 2 ** int(info.bits) + int(info.min), object)
    if not steps:
        return np.asarray(expected != wide(actual), bool)
    return ~np.asarray(abs(np.asarray(expected, object) - wide(actual).astype(object)) <= steps, bool)


def _is_inexact(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and _is_inexact(value[0])
    return isinstance(value, np.ndarray) and is_inexact(as_dtype(value.dtype))


def _mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """`function` of a floating-point array, or of each in a list. Anything else stays as it is."""
    if not _is_inexact(value):
        return value
    return [_mapped(function, item) for item in value] if isinstance(value, list) else np.asarray(function(value))
