import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opdoc.text.identifiers import camel_case, library_class_name, library_package_name, snake_case, unique_names

NAMES = st.lists(st.text("aA_2", min_size=1, max_size=3), max_size=12)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("MatMul", "mat_mul"), ("RGBToHSV", "rgb_to_hsv"), ("Conv2DBackprop", "conv2d_backprop"), ("Lab>Cut", "lab_cut")],
)
def test_snake_case(name, expected):
    assert snake_case(name) == expected


def test_camel_case():
    assert [camel_case(name) for name in ("max_batch_size", "Tout", "x_1")] == ["maxBatchSize", "Tout", "x1"]


@pytest.mark.parametrize(
    ("library", "class_name", "package"),
    [
        ("libzero_out.so.1", "ZeroOutOps", "zero_out_ops"),
        ("_demo_ops.so", "DemoOps", "demo_ops"),
        ("loops.so", "LoopsOps", "loops_ops"),
        ("3d.so", "Custom3dOps", "custom_3d_ops"),
        ("libraries", "LibrariesOps", "libraries_ops"),
        ("ops", "CustomOps", "custom_ops"),
        ("", "CustomOps", "custom_ops"),
    ],
)
def test_every_language_names_a_library_alike(library, class_name, package):
    assert (library_class_name(library), library_package_name(library)) == (class_name, package)


def test_a_suffix_never_displaces_a_free_name():
    assert unique_names(["op", "op_", "op"], reserved={"op"}) == ["op_2", "op_", "op_3"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(NAMES, NAMES, st.booleans())
def test_names_never_collide(wanted, reserved, ignore_case):
    fold = str.lower if ignore_case else str
    names = unique_names(wanted, reserved, ignore_case=ignore_case)
    assert len({fold(name) for name in names} - {fold(name) for name in reserved}) == len(wanted)
    assert all(name.startswith(stem) for name, stem in zip(names, wanted, strict=True))
