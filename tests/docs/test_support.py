"""From results and kernels to marks."""

import pytest

from opdoc.conformance.results import Result, Results
from opdoc.docs import build_site
from opdoc.docs.support import Support
from opdoc.languages.base import Context
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels
from tests.docs.support import marks, read, text_of


def row(status="passed", evidence="reference", *, device="cpu", language="python", case="one", **others):
    evidence = evidence if status == "passed" else ""
    return Result("Abs", case, device, language, status, evidence, dtypes={"T": "float32"}, **others)


def support_of(*runs):
    results = [Results("2.22.1", rows) for rows in runs]
    return Support(results, {"cpu": installed_kernels()}).of(installed_registry()["Abs"])


@pytest.mark.parametrize(
    ("rows", "state"),
    [
        ([], "registered"),
        ([row()], "proven"),
        ([row(evidence="built")], "registered"),
        ([row("skipped")], "registered"),
        ([row(refusal=True)], "registered"),
        ([row("unsupported")], "unsupported"),
        ([row("crashed")], "failing"),
        ([row("known-fault")], "failing"),
        ([row(), row("failed", case="two")], "mixed"),
        ([row(), row("failed", language="java")], "proven"),
    ],
)
def test_only_an_executed_pass_proves_a_dtype(rows, state):
    support = support_of(rows)
    states = {dtype.name: one.marks[0].state for one in support.rows for dtype in one.dtypes}
    assert (states["float32"], states["float64"]) == (state, "registered")


def test_a_later_run_replaces_the_cases_that_it_repeats():
    assert support_of([row("failed")], [row()]).overall["cpu"].state == "proven"
    assert support_of([row("failed")], [row(case="two")]).overall["cpu"].state == "mixed"


def test_a_failure_in_one_binding_is_shown_as_that_bindings():
    bindings = support_of([row(), row("failed", language="java")]).bindings
    assert (bindings["python"].state, bindings["java"].state) == ("proven", "failing")


def test_lowering_is_never_shown_as_a_run_on_hardware(tmp_path):
    rows = [row(device="tpu-lowered"), row("failed", device="xla", reason="<b>wrong</b>")]
    build_site(Context(installed_registry().select(["Abs"])), tmp_path, [Results("2.22.1", rows, "2.20.0")])
    assert marks(read(tmp_path, "ops/Abs.html"), "float32") == ["registered", "failing", "lowered"]
    for page in ("ops/Abs.html", "conformance.html"):
        text = text_of(read(tmp_path, page))
        assert text.count("TPU hardware") == text.count("not a run on TPU hardware") == 1
        assert "<b>wrong</b>" in text
    assert "lowered for the TPU, and checked on the CPU" in read(tmp_path, "index.html")
