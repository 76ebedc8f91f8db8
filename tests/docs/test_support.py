"""From results and kernels to marks."""

from dataclasses import replace

import pytest

from opdoc.cases import cases_by_op
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.results import Result, Results
from opdoc.docs import build_site
from opdoc.docs.data_types import data_attr
from opdoc.docs.faults import listed_faults
from opdoc.docs.site import Site
from opdoc.docs.support import Support
from opdoc.languages.base import Context
from opdoc.registry import Source, installed_registry, load_registry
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
        ([row()], "passed"),
        ([row(evidence="built")], "registered"),
        ([row("skipped")], "registered"),
        ([row(refusal=True)], "registered"),
        ([row("unsupported")], "registered"),
        ([row("unsupported"), replace(row(case="two"), dtypes={"T": "int32"})], "unsupported"),
        ([row("crashed")], "failing"),
        ([row("known-fault")], "faulty"),
        ([row(), row(case="special-float32", inputs="special")], "thorough"),
        ([row(case="invalid", evidence="built", inputs="invalid", refusal=True)], "registered"),
        ([row(), row("failed", case="two")], "mixed"),
        ([row(), row("failed", language="java")], "passed"),
    ],
)
def test_only_an_executed_pass_vouches_for_a_dtype(rows, state):
    support = support_of(rows)
    states = {dtype.name: one.marks[0].state for one in support.rows for dtype in one.dtypes}
    assert (states["float32"], states["float64"]) == (state, "registered")


def test_a_guess_is_called_one_and_its_crash_condemns_nothing():
    assert support_of([row(evidence="shape", guess="x=1")]).overall["cpu"] == ("passed", "guessed inputs")
    crash = row("skipped", guess="x=1", on_guess="crashed")
    assert support_of([crash]).overall["cpu"] == ("registered", "crashed on a guess")


def test_a_later_run_replaces_the_cases_that_it_repeats():
    assert support_of([row("failed")], [row()]).overall["cpu"].state == "passed"
    assert support_of([row("failed")], [row(case="two")]).overall["cpu"].state == "mixed"


def test_a_failure_in_one_binding_is_shown_as_that_bindings():
    bindings = support_of([row(), row("failed", language="java")]).bindings
    assert (bindings["python"].state, bindings["java"].state) == ("passed", "failing")


def test_lowering_is_never_shown_as_a_run_on_hardware(tmp_path):
    rows = [row(device="tpu-lowered"), row("failed", device="xla", reason="<b>wrong</b>")]
    build_site(Context(installed_registry().select(["Abs"])), tmp_path, [Results("2.22.1", rows, "2.20.0")])
    assert marks(read(tmp_path, "ops/Abs.html"), "float32") == ["registered", "failing", "lowered"]
    for page in ("ops/Abs.html", "conformance.html"):
        text = text_of(read(tmp_path, page))
        assert text.count("TPU hardware") == text.count("not a run on TPU hardware") == 1
    assert all("<b>wrong</b>" in text_of(read(tmp_path, page)) for page in ("ops/Abs.html", "faults.html"))
    assert "lowered for the TPU, and checked on the CPU" in read(tmp_path, "index.html")


@pytest.mark.parametrize(
    ("op", "attr"),
    [
        ("RandomUniform", "dtype"),
        ("RandomUniformInt", "Tout"),
        ("StatelessRandomNormal", "dtype"),
        ("StatefulUniform", "dtype"),
        ("GatherV2", "Tparams"),
        ("ArgMax", "T"),
        ("OneHot", "T"),
        ("BitwiseAnd", "T"),
        ("Cast", "SrcT"),
        ("UnicodeDecode", None),
    ],
)
def test_an_op_is_listed_under_the_type_of_its_data(op, attr):
    assert getattr(data_attr(installed_registry()[op]), "name", None) == attr


def test_what_works_or_was_never_tried_is_not_called_unsupported():
    registry = installed_registry()
    support = Site(Context(registry)).support
    for name in ("AccumulateNV2", "PyFunc", "PyFuncStateless", "EagerPyFunc", "Relayout"):
        own = support.of(registry[name])
        assert {own.overall["cpu"].state, *(one.marks[0].state for one in own.rows)} == {"unknown"}
    for_tpu = [
        name
        for name, cases in cases_by_op(registry).items()
        if any(case.needs == "tpu" or "TPU" in case.not_run for case in cases)
    ]
    assert "InfeedDequeue" in for_tpu
    assert [name for name in for_tpu if support.of(registry[name]).overall["tpu-lowered"].state == "unsupported"] == []
    assert support.of(registry["CudnnRNN"]).overall["cpu"] == ("unsupported", "GPU only")


def test_every_known_fault_is_shown_and_only_for_its_own_release():
    listed = listed_faults(installed_registry())
    shown = {why for one in listed.rows for why in one.faults} | {one.why for one in listed.unplaced}
    assert [fault.why for fault in KnownFaults("").all if fault.why not in shown] == []
    assert not listed_faults(load_registry(Source("2.15"))).rows
