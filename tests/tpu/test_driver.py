"""When libtpu is loaded, and with which variables. A stub stands in for it, which records that and drives nothing."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from opdoc.cases import cases_by_op
from opdoc.conformance.limits import Limits
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.testees.tpu import TpuTestee
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.model.devices import DEVICES
from opdoc.registry import installed_registry
from opdoc.registry.tpu_build import TpuBuild, find_tpu_build
from opdoc.registry.tpu_driver import with_driver, without_driver
from tests.support import opdoc, require, run

STUB = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
extern char **environ;
__attribute__((constructor)) static void start(void) {
    FILE *record = fopen(RECORD, "a");
    for (char **variable = environ; *variable; variable++) fprintf(record, "%s\n", *variable);
    fclose(record);
    fputs("The stub's first line.\nIts second, which has the cause.\nIts last.\n", stderr);
    _exit(1);
}
"""
PLUG_IN = "TF_PLUGGABLE_DEVICE_LIBRARY_PATH"


@pytest.fixture(autouse=True)
def no_tpu_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("TPU_", "PJRT_", "NEXT_PLUG", PLUG_IN))]:
        monkeypatch.delenv(name)


@pytest.fixture
def stub(tpu_python, tmp_path):
    library, record = tmp_path / "libtpu.so", f'-DRECORD="{tmp_path / "loaded"}"'
    run(require(shutil.which("gcc"), "gcc"), "-shared", "-fPIC", record, "-xc", "-", "-o", library, input=STUB)
    return library


@pytest.mark.slow
def test_neither_the_probe_nor_lowering_loads_the_driver(tpu_python, stub, tmp_path):
    pointers = {"TPU_LIBRARY_PATH": str(stub), PLUG_IN: str(stub), "LD_LIBRARY_PATH": str(tmp_path)}
    options = ["--device", "tpu-lowered", "--tpu-python", tpu_python, "-j", 1]
    opdoc("conform", "Abs", *options, env=pointers | {"OPDOC_CACHE": str(tmp_path / "cache")})
    assert not (tmp_path / "loaded").exists()


@pytest.mark.slow
def test_a_failed_start_shows_all_that_the_driver_said(tpu_python, stub, tmp_path, monkeypatch):
    (tmp_path / "vfio").mkdir()
    (tmp_path / "vfio/0").touch()
    monkeypatch.setenv("TPU_ACCELERATOR_TYPE", "v5litepod-4")
    registry, build = installed_registry(), replace(find_tpu_build(Path(tpu_python)), driver=stub)
    case = cases_by_op(registry.select(["Abs"]))["Abs"][0]
    python = PythonTestee(Context(registry), tmp_path, Limits())
    with TpuTestee(build, python, tmp_path / "tpu", Limits(), tmp_path) as testee, pytest.raises(OpdocError) as raised:
        testee.ask(Request(case.build(registry).program, DEVICES["tpu"], case=case))
    assert "The stub's first line.\nIts second, which has the cause.\nIts last.\n" in str(raised.value)
    assert "TPU_WORKER_HOSTNAMES" in str(raised.value)
    assert set((tmp_path / "loaded").read_text().splitlines()) >= {
        "TPU_ACCELERATOR_TYPE=v5litepod-4",
        "TPU_SKIP_MDS_QUERY=1",
        "NEXT_PLUGGABLE_DEVICE_USE_C_API=true",
        "PJRT_DEVICE=TPU",
        f"{PLUG_IN}={stub}",
    }


def test_the_users_variables_stand(monkeypatch):
    monkeypatch.setenv("NEXT_PLUGGABLE_DEVICE_USE_C_API", "false")
    monkeypatch.setenv("TPU_SKIP_MDS_QUERY", "0")
    environment = with_driver(Path("libtpu.so"), is_plug_in=True)
    assert environment["NEXT_PLUGGABLE_DEVICE_USE_C_API"] == "false"
    assert "TPU_SKIP_MDS_QUERY" not in environment


def test_an_older_tpu_gets_no_plug_in():
    assert PLUG_IN not in with_driver(Path("libtpu.so"), is_plug_in=False)


def test_another_devices_plug_in_is_left_alone(monkeypatch):
    monkeypatch.setenv(PLUG_IN, "libacme.so")
    assert without_driver()[PLUG_IN] == "libacme.so"


@pytest.mark.parametrize("asked", ["libtpu~=0.0.14", "libtpu>=0.0.14", "libtpu==0.0.14"])
def test_the_driver_is_the_one_that_the_wheel_was_built_against(asked):
    build = TpuBuild(Path(), None, "2.20.0", ("numpy>=1.26", "libclang>=13", asked), None)
    assert build.wanted(with_driver=True) == ["numpy>=1.26", "libtpu==0.0.14"]
    assert build.wanted(with_driver=False) == ["numpy>=1.26"]
