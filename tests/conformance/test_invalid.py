"""Spoiled inputs: a crash and a dropped check are found and shown, and a lack of time or memory is no verdict."""

import sys

import pytest

from tests.conformance.test_thorough import conform, script_in
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    ops = ["QueueDequeueManyV2", "Gather", "Range", "TensorListResize", "MapPeek", "While"]
    return conform(tmp_path_factory.mktemp("invalid"), *ops, "--case", "invalid", "--device", "cpu,xla").rows


def test_a_crash_comes_with_a_script_that_crashes(rows):
    row = rows["QueueDequeueManyV2", "invalid", "cpu"]
    assert (row.status, row.kind) == ("known-fault", "crash")
    assert "Must have a one element tensor" in run(sys.executable, "-I", "-c", script_in(row.reason), status=-6).stderr


def test_xla_is_held_to_what_the_cpu_refuses(rows):
    row = rows["Gather", "invalid", "xla"]
    assert (row.status, row.kind) == ("known-fault", "invalid input accepted")
    assert "is not in [0," in row.reason
    assert rows["Gather", "invalid", "cpu"].status == "passed"


@pytest.mark.parametrize("op", ["Range", "TensorListResize", "MapPeek"])
def test_a_size_too_large_for_memory_or_a_wait_for_ever_is_no_finding(rows, op):
    assert rows[op, "invalid", "cpu"].status == "passed"


def test_a_loop_that_never_ends_is_not_its_kernels_hang(rows):
    assert not any(row.is_finding for row in rows.values() if row.op == "While")
