"""Mistakes are named early, and never pass for success or for a finding."""

import json

import pytest

from opdoc.cases import cases_by_op
from opdoc.cases.kit.operands import CaseError
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.results import read_results
from opdoc.errors import OpdocError
from opdoc.registry import installed_registry
from tests.support import opdoc


@pytest.mark.parametrize(
    ("mine", "arguments", "message"),
    [
        ("site/index.html", "build -o .", "did not write it"),
        ("conformance.json", "build -o .", "did not write it"),
        ("site/ops/Neg.html", "build -o .", "did not write it"),
        ("site/_static", "build -o .", "Not a directory"),
        ("bindings/python/README.md", "build -o .", "did not write it"),
        ("python/README.md", "bindings -o .", "did not write it"),
        ("python", "bindings -o .", "Not a directory"),
        ("notes", "build -o . --lang java --namespace 1", "'1' is not a"),
        ("cases.py", "build -o . --cases cases.py", "Correct the file of cases"),
        ("site", "build -o .", "Not a directory"),
        ("logo.txt", "build -o . --logo logo.txt", "not an image"),
        ("notes", "bindings -o . --package class.x", "not a Java package"),
        ("notes", "conform --json notes/results.json", "Not a directory"),
        ("notes", "conform --json results --junit ./results", "its own file"),
    ],
)
def test_what_would_stop_the_last_step_is_refused_before_the_first(tmp_path, mine, arguments, message):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    *before, said = opdoc(*arguments.split(), "--only", "Neg", status=2, cwd=tmp_path).stderr.splitlines()
    assert all(line.startswith("[1/3]") for line in before)
    assert message in said
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / mine]


@pytest.mark.parametrize(("command", "template"), [("bindings", "python/module.jinja"), ("build", "site/op.html")])
def test_a_broken_template_is_refused_before_anything_is_written(tmp_path, command, template):
    (tmp_path / template).parent.mkdir()
    (tmp_path / template).write_text("{{ absent }}")
    done = opdoc(command, "-o", tmp_path / "out", "--only", "Neg", "--templates", tmp_path, status=2)
    assert f"{template}:1: 'absent' is undefined" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("command", "link"), [("bindings", "java"), ("build", "bindings"), ("build", "site"), ("build", "conformance.json")]
)
@pytest.mark.usefixtures("symbolic_links")
def test_a_link_in_the_output_folder_is_refused(tmp_path, command, link):
    (tmp_path / link).symlink_to(tmp_path / "elsewhere")
    assert f"{link} is a symbolic link" in opdoc(command, "-o", tmp_path, "--only", "Neg", status=2).stderr
    assert list(tmp_path.iterdir()) == [tmp_path / link]


@pytest.mark.parametrize("call", ["g.Neg(1.0, transposed=True)", "g.Negg(1.0)"])
def test_a_misspelling_in_a_users_case_is_a_mistake_and_not_a_skip(tmp_path, call):
    (tmp_path / "mine.py").write_text(f"from opdoc.cases.kit import case\n@case('Neg')\ndef mine(g): g.fetch({call})")
    registry = installed_registry()
    [mine] = [case for case in cases_by_op(registry, [tmp_path / "mine.py"])["Neg"] if case.name == "mine"]
    with pytest.raises(CaseError, match="Check the spelling"):
        mine.build(registry)


def test_a_script_given_as_cases_cannot_end_the_run_with_success(tmp_path):
    (tmp_path / "script.py").write_text("import sys\nsys.exit(0)")
    with pytest.raises(OpdocError, match=r"script\.py:2: SystemExit"):
        cases_by_op(installed_registry(), [tmp_path / "script.py"])


@pytest.mark.parametrize(
    ("table", "device", "message"), [("fault", "CPU", "unknown device 'CPU'"), ("faults", "cpu", r"\[\[fault\]\]")]
)
def test_a_misspelt_known_fault_is_refused(tmp_path, table, device, message):
    listing = f'tensorflow = "2.22.1"\n[[{table}]]\ncase = "Neg/*"\ndevice = "{device}"\nmessage = "m"\nwhy = "w"'
    (tmp_path / "faults.toml").write_text(listing)
    with pytest.raises(OpdocError, match=message):
        KnownFaults("2.22.1", [tmp_path / "faults.toml"])


def test_a_results_file_may_have_comment_lines(tmp_path):
    row = {"op": "Neg", "case": "", "device": "cpu", "language": "python", "status": "skipped", "reason": "\n# a // b"}
    text = f'// Nightly\r\n{{"format": 1, "results": [\r\n  # One row\r\n{json.dumps(row)}]}}'
    (tmp_path / "results.json").write_text(text, encoding="utf-8-sig")
    assert [row.reason for row in read_results(tmp_path / "results.json").rows] == ["\n# a // b"]


@pytest.mark.slow
def test_a_title_with_accents_survives_an_ascii_locale(tmp_path):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    opdoc("site", "--only", "Neg", "--title", "Größe", "-o", tmp_path, env=ascii_locale)
    assert "Größe" in (tmp_path / "index.html").read_text(encoding="utf-8")
