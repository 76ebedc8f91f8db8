import subprocess
import sys

import pytest

from opdoc import __version__
from tests.support import AWKWARD, opdoc


def test_version_and_help():
    assert opdoc("--version").stdout == f"opdoc {__version__}\n"
    assert "opdoc build -o out" in opdoc("--help").stdout


def test_show_takes_many_ops_in_any_spelling():
    exact = opdoc("show", "MatMul", "Conv2D", "--lang", "csharp").stdout
    assert exact.startswith("public Operation MatMul(\n")
    assert "public Operation Conv2D(\n" in exact
    assert opdoc("show", "mat_mul", "conv2d", "--lang", "csharp").stdout == exact


def test_show_is_plain_when_piped_and_has_every_language():
    shown = opdoc("show", "Abs").stdout
    assert "\x1b" not in shown
    assert sum(line.startswith("Abs in ") for line in shown.splitlines()) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "MatMull"], "Did you mean MatMul"),
        (["show", "httpcode", "--ops", AWKWARD], "could be HTTPCode or HttpCode"),
        (["show", "Abs", "--lang", "cobol"], "Choose from csharp"),
        (["list", "Nothing*"], "no op matches 'Nothing*'"),
        (["bindings", "-o", "out", "--dialect", "emgu"], "cannot be called"),
        (["show", "Abs", "--templates", "nowhere"], "no such folder"),
    ],
)
def test_bad_input_gets_status_2_and_the_cause(arguments, message, tmp_path):
    assert message in opdoc(*arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_removed_op_points_to_its_replacement():
    assert "Use MatrixInverse" in opdoc("show", "BatchMatrixInverse", "--lang", "java").stderr


def test_list_takes_globs_in_any_casing():
    assert opdoc("list", "BatchMatMul*").stdout.split() == ["BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"]
    assert opdoc("list", "batch_mat_mul_v?").stdout.split() == ["BatchMatMulV2", "BatchMatMulV3"]


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [sys.executable, "-m", "opdoc", "list"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert run.stderr.read() == b""


def test_shell_completion_offers_ops_and_languages():
    def complete(words):
        asked = {"_OPDOC_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        return [line.partition(",")[2] for line in opdoc(env=asked).stdout.split()]

    assert complete("opdoc show BatchMatMulV") == ["BatchMatMulV2", "BatchMatMulV3"]
    assert complete("opdoc show Abs --lang java,c") == ["java,csharp", "java,cpp"]
