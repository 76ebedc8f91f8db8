"""However a command ends, status 1 means a finding."""

import json
import os
import shlex
import sys

import pytest

from opdoc.conformance.results import Result, Results, write_results
from tests.support import AWKWARD, DATA, opdoc, run

OPDOC = shlex.join([sys.executable, "-m", "opdoc"])


def shell(line, **options):
    return run("bash", "-c", line.replace("opdoc", OPDOC), **options)


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("raise KeyError('planted')", 3, "internal error"),
        ("raise EOFError", 3, "internal error"),
        ("raise GeneratorExit", 3, "internal error"),
        ("sys.exit('planted')", 3, "internal error: planted"),
        ("raise MemoryError", 2, "out of memory"),
        ("raise click.FileError('planted')", 2, "planted"),
        ("raise KeyboardInterrupt", 130, "interrupted"),
    ],
)
def test_a_fault_inside_a_command_is_no_finding(fault, status, message):
    script = f"""import sys, click, opdoc.cli, opdoc.cli.commands.library_path as module
def fail(**options): {fault}
module.command.callback = fail
opdoc.cli.main()"""
    assert message in run(sys.executable, "-c", script, "library-path", status=status).stderr.splitlines()[-1]


def test_a_broken_installation_is_no_finding():
    script = "import sys; sys.modules['click'] = None; from opdoc.cli import main; main()"
    assert "ModuleNotFoundError" in run(sys.executable, "-c", script, "list", status=3).stderr


@pytest.mark.linux
@pytest.mark.parametrize("command", ["list --ops 2.15", "--version", "diff 2.14 2.15 --only 'Top*'"])
@pytest.mark.parametrize(("redirection", "cause"), [(">&-", "Bad file descriptor"), (">/dev/full", "No space left")])
def test_a_result_that_cannot_be_printed_gets_one_message(command, redirection, cause):
    [said] = shell(f"opdoc {command} {redirection}", status=2).stderr.splitlines()
    assert f"cannot write to stdout: {cause}" in said


@pytest.mark.linux
def test_a_result_that_is_cut_short_is_noticed_when_python_does_not_buffer(tmp_path):
    shell("ulimit -f 1; opdoc list --ops 2.15 >names", status=2, cwd=tmp_path, env={"PYTHONUNBUFFERED": "1"})


@pytest.mark.linux
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- >&- 2>&-"])
def test_work_goes_on_without_the_streams_that_it_does_not_need(tmp_path, redirection):
    assert shell(f"opdoc list Absent --ops 2.15 {redirection}", status=2).stdout == ""
    shell(f"opdoc bindings --lang python --ops 2.15 --only Neg -o . {redirection}", cwd=tmp_path)
    assert (tmp_path / "python/pyproject.toml").exists()


@pytest.mark.linux
@pytest.mark.parametrize(("command", "status"), [("list --ops 2.15", 0), ("diff 2.22 2.12 --fail-on graphs", 1)])
def test_a_reader_that_stops_early_changes_no_status(command, status):
    reading, writing = os.pipe()
    os.close(reading)
    assert shell(f"opdoc {command} >&{writing}", status=status, pass_fds=[writing]).stderr == ""
    os.close(writing)


@pytest.mark.linux
@pytest.mark.parametrize("model", ["graph.pbtxt", "<(gzip <graph.pbtxt)"])
def test_a_small_model_needs_little_memory(model):
    assert "means the same" in shell(f"ulimit -v 2000000; opdoc check {model} --against 2.22", cwd=DATA).stdout


@pytest.mark.linux
def test_too_little_memory_to_judge_a_model_is_no_finding():
    assert "not enough memory" in shell("ulimit -v 500000; opdoc check graph.pbtxt", status=2, cwd=DATA).stderr


@pytest.mark.linux
def test_too_little_memory_for_numpy_is_no_finding():
    assert "out of memory" in shell("ulimit -v 100000; opdoc conform Neg", status=2).stderr


@pytest.mark.linux
@pytest.mark.slow
def test_a_worker_that_meets_the_users_memory_limit_is_no_finding(tmp_path):
    (tmp_path / "big.py").write_text(
        "from opdoc.cases.kit import case\n"
        "@case('Fill')\n"
        "def of_64_gb(g): g.fetch(g.Sum(g.op(g.array([2**17] * 2, 'int32'), 1.0), [0, 1]))"
    )
    done = shell("ulimit -v 16000000; opdoc conform Fill --cases big.py --case of_64_gb -j 1", status=2, cwd=tmp_path)
    assert "out of memory while running Fill" in done.stderr


def test_lists_add_up_and_a_second_single_value_is_refused():
    shown = opdoc("show", "Search", "--ops", AWKWARD, "--lang", "java", "--lang", "vb,csharp").stdout
    assert shown == opdoc("show", "Search", "--ops", AWKWARD, "--lang", "csharp,vb,java").stdout
    done = opdoc("check", DATA / "graph.pbtxt", "--against", "2.12", "--against=2.22", status=2)
    assert "--against takes one value, and is given 2 times" in done.stderr


def test_a_results_file_or_snapshot_that_was_saved_again_is_still_ours(tmp_path):
    results, snapshot = tmp_path / "results.json", tmp_path / "ops.pbtxt"
    write_results(Results("1", [Result("Neg", "", "cpu", "python", "skipped")]), results)
    opdoc("snapshot", "--ops", "2.15", "--only", "Neg", "-o", snapshot)
    laid_out = "// Nightly\n" + json.dumps(json.loads(results.read_text()), indent=4)
    for path, text in ((results, laid_out), (snapshot, snapshot.read_text())):
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    write_results(Results("2", []), results)
    opdoc("snapshot", "--ops", "2.15", "--only", "Abs", "-o", snapshot)
    assert json.loads(results.read_text())["tensorflow"] == "2"
    assert opdoc("list", "--ops", snapshot).stdout == "Abs\n"
