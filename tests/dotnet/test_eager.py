"""Eager execution, as a program in each language uses it. Conformance runs each op."""

import pytest

from tests.dotnet.support import EAGER_PRINTS, observing, program
from tests.support import observations

pytestmark = pytest.mark.slow

EXPECTED = {
    "the common program": EAGER_PRINTS,
    "named outputs": "[0, 0, 1]",
    "lists in a tuple": "[7]",
    "by name": "Int32",
    "devices": "CPU",
    "placement": "-1 True -1",
    "beside a tensor": f"Int64:6 Float:0.5 Half:2 Int32:4 Double:0.25 Uint64:{2**64 - 1}",
    "where the op decides": "Float:2 Float:[0, 0.5] Double:[1.5, 1.5] Float:[0, 1] Int32:3 Half:1",
    "the sign of zero": "Float:Infinity Float:-Infinity",
    "collections": "Float:[1, 2, 3, 4] Float:[[1, 2.5], [3, 4]] Int32:[[7, -7], [0, 1]] "
    "Float:[[10, 2], [30, 4]] Int32:5",
    "changed by the type": "ArgumentException",
    "integers divide as in .NET": "[3, -3] [1, -1] [-7, 7] [False, True]",
    "text": 'sum: [14, -14] "ab"',
    "slices": "[3, 4] [2, 4] [[3]] [] [3, 1] [[1], [2]] 4",
    "past the end": "InvalidArgument InvalidArgument InvalidArgument",
    "rows": "[1, 2] [3, 4]",
    "operators in a graph": "yStridedSliceDouble:[4]",
    "variables": "1 2",
    "queues": "0 1",
    "writing, span first: False": "[99, 2] [1, 2] [1] [1, 2] [1, 2]",
    "writing, span first: True": "[99, 2] [1, 2] [1] [1, 2] [1, 2]",
    "a dense table's export": "0",
    "functions of one name": "10 15 20",
    "a dataset, twice": "2 4 6 2",
    "a dataset of slices": "[1, 2] 7 [3, 4] -7",
    "a dataset of lines": '"x" "y"',
    "a scope for each element": "6",
    "null": "ArgumentNullException ArgumentNullException",
    "disposed": "ObjectDisposedException",
    "an empty list": "True",
    "lists of two lengths": "InvalidArgument",
    "a negative length": "True",
    "no such type": "InvalidArgument",
    "a reference": "Unimplemented",
    "too few inputs": "InvalidOperationException",
    "a list for a tensor": "ArgumentException",
    "too few arguments": "ArgumentException",
    "no dataset": "InvalidOperationException",
    "late options": "InvalidOperationException",
    "after a failure": "InvalidArgument [2, 3]",
    "scopes": "disposed Tensor, [3, 4], disposed Tensor; disposed Tensor, [2, 3]",
    "threads": "20000",
    "disposing during use": "ObjectDisposedException",
}


@pytest.fixture(scope="module")
def seen(standard, compile_program, launch, tmp_path_factory):
    lines = tmp_path_factory.mktemp("eager") / "lines.txt"
    # How much garbage .NET lets pile up depends on the processor's cache.
    printed = launch(compile_program(standard("csharp"), observing("Eager.cs")), lines, DOTNET_GCgen0size="800000")
    return observations(printed)


@pytest.mark.parametrize("name", EXPECTED)
def test_csharp(seen, name):
    assert seen[name] == EXPECTED[name]


def test_a_refusal_names_its_cause(seen):
    assert "Int32 is needed here, and that type cannot hold 0.5" in seen["what a refusal says"]
    assert seen["tensors are not converted"].startswith("AddV2: input 'y': ")


@pytest.mark.parametrize("kind", ["disposed", "dropped", "in one scope", "constants"])
def test_memory_is_level_over_many_calls(seen, kind):
    # A small result takes over 400 bytes.
    assert int(seen[f"megabytes, {kind}"]) < 25


@pytest.mark.parametrize("kind", ["large", "variables"])
def test_memory_is_level_when_600_megabytes_are_not_disposed(seen, kind):
    assert int(seen[f"megabytes, {kind}"]) < 100


def test_vb(standard, compile_program, launch):
    assert launch(compile_program(standard("vb"), program("Eager.vb"))).splitlines() == [EAGER_PRINTS]
