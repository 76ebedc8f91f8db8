"""State and memory in a graph and in an eager session, on the real TensorFlow."""

import pytest

from tests.java.support import FIXED_HEAP

pytestmark = pytest.mark.slow

IN_A_GRAPH = {
    "unnamed variables": "1.0",
    "named variables": "2.0",
    "imported twice": "1.0",
    "written after a feed, viewed first: true": "[99.0, 2.0] [1.0, 2.0] [1.0, 2.0] [1.0, 2.0]",
    "written after a feed, viewed first: false": "[99.0, 2.0] [1.0, 2.0] [1.0, 2.0] [1.0, 2.0]",
    "refilled in place": "1 [0.0, 1.0, 2.0]",
    "fetched before an update": "1.0",
    "fed to a dense table": "[[-1], [-1], [-1], [-1]]",
    "resource fed back": "5.0",
    "lock outlives its session": "VARIANT",
    "every type and shape": "[] true",
    "empty arrays": "[[0], [0, 0], [2, 0], [0], [], [0]]",
}
EAGERLY = {
    "several outputs": "[3.0, 2.0] [1, 2] [2] INT32",
    "primitive classes": "1.0 2",
    "training": "3.000",
    "two variables": "1.0 2.0",
    "two tables": "1 0",
    "named variables": "7.0",
    "results never change": "1.0 2.0 4.0 6.0",
    "dense table": "[[-1], [-1], [-1], [-1]]",
    "functions of one name": "-3 9",
    "dataset": "[1, 4, 9, 1, 4, 9]",
    "after an error": "INVALID_ARGUMENT -1",
    "async": "-1",
    "tensor outlives its session": "-1",
    "used long after": '"text" [] [-8, 7] true [[1.0, 2.0]] [[3.0, 4.0]] [0, 3] 5.0',
    "passed between threads": "4",
    "threads": "8",
    "closed during calls": "[refused]",
    "closed while blocked": "[refused]",
}
MOST_GROWTH = 150  # Megabytes. Each loop would take 400 or more if nothing were freed.


@pytest.fixture(scope="module")
def in_a_graph(observe):
    return observe("State", options=FIXED_HEAP)


@pytest.fixture(scope="module")
def eagerly(observe):
    return observe("Eager", options=FIXED_HEAP)


@pytest.mark.parametrize("name", IN_A_GRAPH)
def test_in_a_graph(in_a_graph, name):
    assert in_a_graph[name] == IN_A_GRAPH[name]


@pytest.mark.parametrize("name", EAGERLY)
def test_eagerly(eagerly, name):
    assert eagerly[name] == EAGERLY[name]


@pytest.mark.parametrize("kind", ["strings", "views"])
def test_memory_is_level_though_no_fetched_tensor_is_closed(in_a_graph, kind):
    assert int(in_a_graph[f"growth: {kind}"]) < MOST_GROWTH


@pytest.mark.parametrize("kind", ["small", "large", "strings", "constants", "variables"])
def test_memory_is_level_over_eager_calls(eagerly, kind):
    assert int(eagerly[f"growth: {kind}"]) < MOST_GROWTH
