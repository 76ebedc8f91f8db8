import json
from dataclasses import replace

import pytest

from opdoc.conformance.results import Example, Result, Results, read_results, write_results
from opdoc.errors import OpdocError
from tests.support import DATA

ROW = {"op": "Abs", "case": "c", "device": "cpu", "language": "python", "status": "passed", "evidence": "shape"}

# Format 1 as first released. Users have stored such files, so this text must always load.
FORMAT_1 = """{"format": 1, "tensorflow": "2.22.1", "tpu_tensorflow": "2.20.0", "results": [
{"op": "Abs", "case": "c", "device": "cpu", "language": "python", "status": "passed", "evidence": "reference", \
"reason": "", "dtypes": {"T": "int8"}, "outputs": ["[1]"]},
{"op": "Abs", "case": "d", "device": "xla", "language": "java", "status": "failed", "evidence": "", \
"reason": "why", "refusal": true}
]}
"""


@pytest.mark.parametrize("saved", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n\r\n")])
def test_format_1_opens_whole_and_is_written_back_unchanged(tmp_path, saved):
    (tmp_path / "in.json").write_bytes(saved.encode())
    results = read_results(tmp_path / "in.json")
    rows = [
        Result("Abs", "c", "cpu", "python", "passed", "reference", "", {"T": "int8"}, ("[1]",)),
        Result("Abs", "d", "xla", "java", "failed", reason="why", refusal=True),
    ]
    assert results == Results("2.22.1", rows, tpu_tensorflow="2.20.0")
    write_results(results, tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == FORMAT_1


def test_a_file_that_release_0_1_wrote_opens_whole(tmp_path):
    stored = DATA / "results-format-1.json"
    write_results(read_results(stored), tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == stored.read_text()


def test_a_generated_row_and_its_seed_are_kept(tmp_path):
    row = Result("Erf", "special-float64", "cpu", "python", "known-fault", "", "Why.\nInput", {"T": "float64"})
    row = replace(row, inputs="special", samples=12, kind="wrong value", faults=("Why.",))
    example = Example("Why.", "wrong value", "output 0 differs", {"x": "[inf]"}, "[1.]", "[nan]", "import tensorflow")
    row = replace(row, examples=(example,))
    write_results(Results("2.22.1", [row], seed=7), tmp_path / "out.json")
    assert read_results(tmp_path / "out.json") == Results("2.22.1", [row], seed=7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (FORMAT_1[:150], r"r\.json:2: not JSON, or cut short"),
        ("[]", "not a results file"),
        ("[" * 100_000, "nested too deeply"),
        ('{"format": 2, "results": []}', "Upgrade opdoc"),
        (json.dumps({"format": 1, "results": [ROW, ROW | {"status": "fine"}]}), "result 2 has the unknown status"),
        (json.dumps({"format": 1, "results": [ROW | {"evidence": ""}]}), "unknown evidence"),
        (json.dumps({"format": 1, "results": [ROW | {"dtypes": {"T": 1}}]}), "wrong type for 'dtypes'"),
        (json.dumps({"format": 1, "results": [ROW | {"examples": [{"why": 1}]}]}), "wrong type for 'examples'"),
        (json.dumps({"format": 1, "results": [{"op": "Abs"}]}), "lacks 'case'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(OpdocError, match=message):
        read_results(tmp_path / "r.json")
