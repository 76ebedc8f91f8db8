"""What is drawn from a spec, without running any of it."""

import itertools
import math

import numpy as np
import pytest

from opdoc.cases.generated.expectation import Expectation
from opdoc.cases.generated.generators import VALID_CLASSES, Generator, subjects
from opdoc.cases.generated.programs import call_of
from opdoc.cases.kit import Accuracy, CaseError, Dims, OneOf, Spec, Tensor, array, axis, wide
from opdoc.model import DType
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels

ADD = Spec("AddV2", {"x": Tensor("~dims"), "y": Tensor("~dims")}, np.add, elementwise=True)
CUMSUM = Spec("Cumsum", {"x": Tensor(), "dims": Dims(min_rank=1), "axis": lambda dims: axis(len(dims))})
SUM = Spec("Sum", {"input": Tensor("n"), "reduction_indices": 0, "keep_dims": False}, lambda x: x.sum())


def samples(spec, inputs, dtype="float32", seed=0):
    every = subjects(spec, installed_registry()[spec.op], installed_kernels(), seed)
    (subject,) = (subject for subject in every if subject.dtype is DType[dtype])
    return [drawn.sample for drawn in Generator(every[0]).draw(subject, inputs)]


def test_every_dtype_with_a_kernel_gets_every_class():
    every = subjects(CUMSUM, installed_registry()["Cumsum"], installed_kernels())
    assert {subject.dtype.name for subject in every} >= {"float16", "bfloat16", "int8", "uint64", "complex128"}
    generator = Generator(every[0])
    assert all(generator.draw(subject, inputs) for subject in every for inputs in VALID_CLASSES)


def test_special_values_meet_each_other_on_both_sides():
    pairs = set()
    for sample in samples(ADD, "special"):
        sides = np.broadcast_arrays(sample.arguments["x"], sample.arguments["y"])
        pairs.update(zip(*(map(str, side.flat) for side in sides), strict=True))
    assert pairs >= set(itertools.product(["nan", "inf", "-inf", "0.0", "-0.0", "1e-45", "0.5"], repeat=2))


def test_a_binary_op_meets_the_constants_that_compilers_rewrite():
    constants = [sample for sample in samples(ADD, "special") if sample.recipe.constant]
    assert {0, 1, 0.5} <= {sample.arguments["y"].item() for sample in constants}
    assert all(len(call_of(sample, installed_registry()).feeds) == 1 for sample in constants)


def test_a_search_meets_numbers_that_only_their_last_bits_tell_apart():
    search = Spec("ArgMax", {"input": Tensor("n"), "dimension": 0}, np.argmax, accuracy=Accuracy("exact"))
    whole = [sample.arguments["input"] for sample in samples(search, "extremes", "int64")]
    assert any(len(set(x)) > 1 and len(set(x.astype(float))) == 1 for x in whole)
    ends = {-math.inf, float(np.finfo(np.float32).min)}
    assert any(set(sample.arguments["input"].tolist()) == ends for sample in samples(search, "extremes"))


def test_extremes_hold_the_ends_of_an_integer_type():
    assert {-128, 127} <= {
        int(value) for each in samples(ADD, "extremes", "int8") for value in each.arguments["y"].flat
    }


def test_shapes_hold_scalars_empty_tensors_broadcasts_and_high_ranks():
    shapes = [(sample.arguments["x"].shape, sample.arguments["y"].shape) for sample in samples(ADD, "shapes")]
    assert ((), ()) in shapes
    assert any(0 in x for x, _ in shapes)
    assert any(x != y for x, y in shapes)
    assert max(len(x) for x, _ in shapes) >= 6


def test_attrs_come_in_combination():
    drawn = [(each.entry("exclusive"), each.entry("reverse"), each.entry("axis")) for each in samples(CUMSUM, "attrs")]
    assert {flags[:2] for flags in drawn} == set(itertools.product([False, True], repeat=2))
    assert min(number for *_, number in drawn) < 0


def test_a_half_type_gets_a_sum_that_is_too_long_for_it():
    assert any(wide(sample.arguments["input"]).sum() > 4096 for sample in samples(SUM, "large", "float16"))


def test_the_seed_changes_ordinary_values_and_nothing_else():
    first, again, other = ([each.arguments["x"] for each in samples(CUMSUM, "attrs", seed=seed)] for seed in (1, 1, 2))
    assert all(np.array_equal(one, two, equal_nan=True) for one, two in zip(first, again, strict=True))
    assert [x.shape for x in first] == [x.shape for x in other]
    assert not np.array_equal(first[-1], other[-1])


def test_a_narrowed_domain_is_kept_to():
    spec = Spec("Log", {"x": Tensor(low=1, high=2, special="in range")}, elementwise=True)
    drawn = [sample.arguments["x"].ravel() for inputs in VALID_CLASSES for sample in samples(spec, inputs)]
    assert (np.concatenate(drawn).min(), np.concatenate(drawn).max()) == (1, 2)


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ({}, "says nothing of the input x"),
        ({"x": Tensor("rows")}, "rows is not in the domain"),
        ({"x": lambda y: y, "y": OneOf(lambda x: x)}, "goes in a circle: x needs y needs x"),
    ],
)
def test_mistakes_in_a_domain_are_named(domain, message):
    with pytest.raises(CaseError, match=message):
        samples(Spec("Neg", domain), "shapes")


@pytest.mark.parametrize(
    ("dtype", "scale", "values", "actual", "is_right"),
    [
        ("bfloat16", "element", [0.04], 0, False),
        ("bfloat16", "element", [0.04], 0.0405, True),
        ("float32", "element", [1e-20], 1.01e-20, False),
        ("float32", "element", [1e4, -1e4, 1e-3], 0, False),
        ("float32", "terms", [1e4, -1e4, 1e-3], 0, True),
        ("float32", "terms", [1e4, 1e4, 1e-3], 2.001e4, False),
        ("float32", "terms", [1, math.nan], 1, False),
        ("float32", "terms", [1, math.inf], math.nan, False),
        ("float32", "exact", [1e-40], 0, True),
        ("float32", "copied", [1e-40], 0, False),
        ("int32", "terms", [2**31 - 1, 1], -(2**31), True),
    ],
)
def test_the_error_allowed_is_relative_to_the_scale(dtype, scale, values, actual, is_right):
    spec = Spec("Sum", SUM.domain, SUM.reference, accuracy=Accuracy(scale))
    sample = samples(spec, "shapes", dtype)[0].varied(pins={"n": len(values)}, given={"input": np.array(values)})
    assert (not Expectation(sample).mismatches([array(actual, dtype)])) == is_right
