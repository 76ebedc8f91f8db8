"""Which generation of an op is in use, what replaces a removed one, and the family that each is filed under."""

import re

import pytest

from opdoc.registry import installed_registry
from opdoc.registry.families import families_of
from opdoc.registry.generations import IN_USE, generations_of, in_use, stem_of
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.python_api import CALLS, installed_python_api
from opdoc.registry.wrappers import RAW_OP
from opdoc.text.facts import tooltip


@pytest.mark.parametrize(
    ("op", "said"),
    [
        ("Concat", "TensorFlow uses `ConcatV2` today."),
        ("ConcatV2", "TensorFlow uses this generation today, rather than `Concat`."),
        ("MaxPoolV2", "TensorFlow uses `MaxPool` today."),
        ("Add", "TensorFlow uses `AddV2` today, and this generation in some cases."),
        ("VariableV2", "TensorFlow uses `VarHandleOp` today."),
        ("ExperimentalMapDataset", "TensorFlow uses `MapDataset` today."),
        ("BlockLSTM", "The newest generation is `BlockLSTMV2`."),
    ],
)
def test_an_ides_summary_names_the_generation_in_use(op, said):
    assert tooltip(installed_registry()[op]).endswith(f". {said}")


def test_every_generation_that_python_was_seen_to_build_is_listed():
    registry = installed_registry()
    built = registry.keys() & CALLS.read_text().split()
    assert [op for op in built if len(generations_of(op, registry)) > 1 and op not in in_use(op, registry)] == []


@pytest.mark.slow
def test_every_listed_generation_is_called_by_tensorflows_python():
    sources = {file: file.read_text() for file in (installed_tensorflow().folder / "python").rglob("*.py")}
    wrappers = {op: name for file, text in sources.items() if "gen_" in file.name for op, name in RAW_OP.findall(text)}
    called = {
        name for file, text in sources.items() if "gen_" not in file.name for name in re.findall(r"\.(\w+)", text)
    }
    in_xla = {"XlaVariadicReduceV2"}  # Its caller is in tensorflow/compiler.
    exported = installed_python_api().names.keys() | in_xla
    assert [op for op in IN_USE if op not in exported and wrappers[op] not in called] == []


def test_a_removed_op_points_to_its_own_next_generation():
    registry = installed_registry()
    for op in registry.values():
        later = [name for name in generations_of(op.name, registry) if not registry[name].is_removed]
        if op.deprecation and later:
            assert op.deprecation.replacement in later, op.name
            assert set(re.findall(r"Use (\w+V\d)", op.summary + op.deprecation.explanation)) <= set(later)


def test_families_keep_like_ops_together():
    titles = {name: family.title for name, family in families_of(installed_registry()).items()}
    assert {titles[name] for name in titles if re.search(r"(?<!From)Dataset(V\d)?$", name)} == {"Datasets"}
    assert "Other ops" not in titles.values()
    assert all(titles[name] == titles.get(stem_of(name), titles[name]) for name in titles)
    assert all(titles[name] == titles.get(name.removesuffix("Grad"), titles[name]) for name in titles)
