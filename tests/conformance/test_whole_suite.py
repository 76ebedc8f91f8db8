"""Every case, on each device and through each binding, and how much passes."""

import os
from collections import Counter

import pytest

from opdoc.conformance.messages import NEEDS_ONEDNN
from opdoc.conformance.reports import strongest_evidence
from opdoc.conformance.results import read_results
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from tests.support import opdoc, readme_figure, require, require_tool

pytestmark = pytest.mark.slow


def conform(folder, *options):
    opdoc("conform", *options, "--json", folder / "results.json")
    return read_results(folder / "results.json").rows


def evidence_counts(rows, device=None):
    return Counter(strongest_evidence(row for row in rows if device in (None, row.device)).values())


def executed(counts):
    return counts.total() - counts["built"]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return conform(tmp_path_factory.mktemp("suite"), "--device", "cpu,xla")


def test_every_op_has_a_result_and_a_reason_if_it_did_not_run(rows):
    assert {(row.op, row.device) for row in rows} == {(op, on) for op in installed_registry() for on in ("cpu", "xla")}
    assert all(row.is_executed or row.reason for row in rows)


def test_every_op_that_is_not_removed_is_at_least_built(rows):
    tried = strongest_evidence(rows).keys() | {row.op for row in rows if row.status == "known-fault"}
    assert {name for name, op in installed_registry().items() if not op.is_removed} == tried


def test_as_much_passes_as_the_readme_says(rows):
    anywhere = evidence_counts(rows)
    without_onednn = len({row.op for row in rows if row.reason == NEEDS_ONEDNN})  # On some processors.
    assert executed(anywhere) + without_onednn >= readme_figure("executes")
    assert anywhere["reference"] + anywhere["property"] + without_onednn >= readme_figure("checks the values of")
    assert executed(evidence_counts(rows, "xla")) >= 430


def test_support_is_told_apart_by_dtype(tmp_path):
    swept = conform(tmp_path, "Cumsum", "Round", "--device", "cpu,xla", "--dtypes", "all")
    statuses = {(row.op, row.dtypes["T"], row.device): row.status for row in swept if not row.refusal}
    assert statuses["Cumsum", "int8", "cpu"] == "passed"
    assert statuses["Cumsum", "int8", "xla"] == "unsupported"
    assert statuses["Cumsum", "int32", "cpu"] == statuses["Cumsum", "int32", "xla"] == "passed"
    assert statuses["Round", "complex64", "cpu"] == "unsupported"


def test_every_case_that_passes_in_python_passes_through_every_binding(tmp_path):
    require_tool(find_sdk, "the .NET 10 SDK")
    require_tool(find_jdk, "JDK 22 or later")
    results = conform(tmp_path, "--lang", "all")
    passes = {
        language: {(r.op, r.case, r.is_executed) for r in results if r.language == language and r.status == "passed"}
        for language in ("python", "csharp", "vb", "fsharp", "java")
    }
    assert len(passes["python"]) > len(installed_registry())
    assert all(cases == passes["python"] for cases in passes.values())


def test_how_much_is_lowered_for_the_tpu(tmp_path):
    tpu_python = require(os.environ.get("OPDOC_TPU_PYTHON"), "OPDOC_TPU_PYTHON")
    counts = evidence_counts(conform(tmp_path, "--device", "tpu-lowered", "--tpu-python", tpu_python))
    assert counts.total() >= 490
    assert executed(counts) - counts["shape"] >= 450
