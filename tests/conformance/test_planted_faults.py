"""The tester's own tests: each kind of fault must be reported, and the run must go on."""

import functools
import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import psutil
import pytest

from opdoc.registry import installed_registry
from opdoc.shipped import TEMPLATES
from tests.support import opdoc

pytestmark = pytest.mark.slow
PLANTED = Path(__file__).with_name("planted_cases.py")
LISTED = {
    "planted_listed": "differs from the reference",
    "planted_listed_for_another_message": "some other message",
    "planted_listed_but_sound": "anything",
    "planted_long_gone": "anything",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    entries = (
        f'[[fault]]\ncase = "Cumsum/{case}"\ndevice = "cpu"\nmessage = "{message}"\nwhy = "Planted."\n'
        for case, message in LISTED.items()
    )
    (folder / "faults.toml").write_text(f'tensorflow = "{installed_registry().tensorflow}"\n{"".join(entries)}')
    options = "--case planted_* --known-faults faults.toml --timeout 10 --memory 1500 -j1 --json r.json --junit r.xml"
    done = opdoc("conform", "--cases", PLANTED, *options.split(), status=1, cwd=folder)
    rows = {row["case"].removeprefix("planted_"): row for row in json.loads((folder / "r.json").read_text())["results"]}
    return SimpleNamespace(rows=rows, folder=folder, stderr=done.stderr)


@pytest.mark.parametrize(
    ("case", "status", "reason"),
    [
        ("sound", "passed", ""),
        ("with_an_attr", "passed", ""),
        ("wrong_reference", "failed", "expected [4, 6], shape [2]\n  actual   [4., 5.], shape [2]"),
        ("false_property", "failed", "it does not hold that nothing changes"),
        ("accepted", "failed", "wrong inputs were accepted"),
        ("mistake", "failed", "the case itself is faulty, at planted_cases.py:"),
        ("crash", "crashed", "killed by SIGABRT: Abort_op intentional failure; planted"),
        ("hang", "timeout", "no answer in 10 s"),
        ("memory", "crashed", "memory cap of 1500 MB"),
        ("sees_an_empty_folder", "passed", ""),
        ("sees_an_empty_queue", "passed", ""),
        ("listed", "known-fault", "Planted."),
        ("listed_for_another_message", "failed", "differs from the reference"),
        ("listed_but_sound", "failed", "its status is now passed"),
        ("long_gone", "failed", "there is no such case"),
    ],
)
def test_each_is_reported(run, case, status, reason):
    assert run.rows[case]["status"] == status
    assert reason in run.rows[case]["reason"]


def test_junit_tells_the_same_story(run):
    (suite,) = ElementTree.parse(run.folder / "r.xml").getroot()
    counts = {key: int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")}
    assert counts == {"tests": len(run.rows), "failures": 7, "errors": 3, "skipped": 1}


def test_the_printed_command_reruns_just_that_case(run):
    line = next(line for line in run.stderr.splitlines() if "rerun:" in line and "wrong_reference" in line)
    again = opdoc(*shlex.split(line)[2:], status=1, cwd=run.folder)
    assert again.stderr.count("FAILED") == 1
    assert "FAILED Sub/planted_wrong_reference on cpu in python" in again.stderr


@pytest.mark.parametrize(
    ("sound", "faulty", "caught_by"),
    [
        ("in function.call_arguments", "in function.call_arguments | reverse", "Sub/planted_sound"),
        ("{{ argument }}", "{{ argument | replace(', reverse', ', None') }}", "Cumprod/planted_with_an_attr"),
    ],
    ids=["inputs swapped", "attr dropped"],
)
def test_a_fault_in_a_template_is_caught(tmp_path, sound, faulty, caught_by):
    template = (TEMPLATES / "python/module.jinja").read_text()
    assert sound in template
    (tmp_path / "python").mkdir()
    (tmp_path / "python/module.jinja").write_text(template.replace(sound, faulty))
    op, case = caught_by.split("/")
    done = opdoc("conform", op, "--cases", PLANTED, "--case", case, "--templates", tmp_path, "-j1", status=1)
    assert f"FAILED {caught_by} on cpu in python" in done.stderr
    assert "differs from the reference" in done.stderr


@pytest.mark.linux
def test_ctrl_c_keeps_the_results_and_leaves_no_process(tmp_path):
    options = "Sub Unstage --case planted_wrong_reference --case planted_hang --json r.json"
    command = [sys.executable, "-m", "opdoc", "conform", "--cases", PLANTED, *options.split()]
    # A shell's background job, as CI may be, inherits an ignored SIGINT.
    listen = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        next(line for line in process.stderr if "rerun:" in line)
        workers = process.children(recursive=True)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert workers
    assert not any(worker.is_running() for worker in workers)
    results = json.loads((tmp_path / "r.json").read_text())
    assert results["interrupted"]
    assert [row["case"] for row in results["results"]] == ["planted_wrong_reference"]


def test_pytest_runs_a_test_for_each_case(tmp_path):
    options = ["--opdoc-cases", PLANTED, "-k", "planted_sound or planted_wrong_reference", "-n", "2", "-rA"]
    command = [sys.executable, "-m", "pytest", "--pyargs", "opdoc.conformance.suite", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={"PATH": "", "HOME": Path.home()})
    assert "1 failed, 1 passed" in done.stdout
    assert "test_op[Sub/planted_sound-cpu]" in next(line for line in done.stdout.splitlines() if "PASSED" in line)
