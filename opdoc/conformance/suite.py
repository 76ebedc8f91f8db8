"""The cases as pytest tests, one for each case, or class of generated inputs, and device.

Run them with `pytest --pyargs opdoc.conformance.suite`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pytest

from opdoc.conformance.eligibility import is_meant_for
from opdoc.conformance.limits import Limits
from opdoc.conformance.plan import OpPlan, Selection, plan
from opdoc.conformance.results import EVIDENCE
from opdoc.conformance.runner import Runner, Settings
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.model import DType
from opdoc.model.devices import DEVICES
from opdoc.registry import Registry, Source, load_registry


def _registry(config: pytest.Config) -> Registry:
    return load_registry(Source(libraries=tuple(config.getoption("opdoc_library"))))


def _listed(config: pytest.Config, option: str, choices: list[str]) -> list[str]:
    given = [name for name in config.getoption(f"opdoc_{option}").split(",") if name]
    for name in set(given) - {*choices, "all"}:
        pytest.exit(f"--opdoc-{option}: {name!r} is unknown. Choose from {', '.join(choices)}.", 2)
    return choices if "all" in given else given


def _tests(config: pytest.Config) -> Iterator[Any]:
    selection = Selection(
        config.getoption("opdoc_cases"),
        dtypes=_listed(config, "dtypes", [dtype.name for dtype in DType]),
        is_thorough=config.getoption("opdoc_thorough"),
        seed=config.getoption("opdoc_seed"),
    )
    devices = _listed(config, "device", list(DEVICES))
    for op_plan in plan(_registry(config), selection):
        written = replace(op_plan, generated=None, gradients=None)
        for device in devices:
            cases = [case for case in op_plan.cases if is_meant_for(case, DEVICES[device])]
            for case in cases:
                yield pytest.param(replace(written, cases=[case]), device, id=f"{case.id}-{device}")
            if not cases:
                yield pytest.param(written, device, id=f"{op_plan.op}-{device}")
            for inputs, generated in op_plan.generated.by_class() if op_plan.generated else ():
                one_class = replace(op_plan, cases=[], generated=generated)
                yield pytest.param(one_class, device, id=f"{op_plan.op}/{inputs}-{device}")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    try:
        metafunc.parametrize(("op_plan", "device"), list(_tests(metafunc.config)))
    except OpdocError as error:
        pytest.exit(f"opdoc: {error}", 2)


@pytest.fixture(scope="session")
def runner(pytestconfig: pytest.Config) -> Iterator[Runner]:
    """One supervised worker for each pytest process, so that a crash fails one test rather than pytest."""
    settings = Settings(
        devices=_listed(pytestconfig, "device", list(DEVICES)),
        limits=Limits(workers=1),
        known_faults=pytestconfig.getoption("opdoc_known_faults"),
        shows_progress=False,
        tpu_python=pytestconfig.getoption("opdoc_tpu_python"),
    )
    with Runner(Context(_registry(pytestconfig)), settings) as started:
        yield started


def test_op(runner: Runner, op_plan: OpPlan, device: str, record_property: Any) -> None:
    results = list(runner.run([op_plan], only_device=device))
    if findings := [f"{row.case}: {row.status}: {row.reason}" for row in results if row.is_finding]:
        pytest.fail("\n".join(findings), pytrace=False)
    if known := [row.reason for row in results if row.status == "known-fault"]:
        pytest.xfail(known[0])
    if not (evidence := [row.evidence for row in results if row.status == "passed"]):
        pytest.skip(f"{results[0].status}: {results[0].reason}" if results else "no such input runs on this device")
    record_property("evidence", max(evidence, key=EVIDENCE.index))
