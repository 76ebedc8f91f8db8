import pytest

from opdoc.conformance.plan import Selection, plan
from opdoc.errors import OpdocError
from opdoc.registry import installed_registry

CASE = 'from opdoc.cases.kit import case\n\n\n@case("Abs", dtype="float32")\ndef mine(g):\n    g.Abs(g.sample(1))\n'


def case_ids(only=(), **selection):
    return [case.id for op in plan(installed_registry().select(only), Selection(**selection)) for case in op.cases]


def test_shards_together_have_each_case_once():
    assert sorted(case for part in (1, 2, 3) for case in case_ids(shard=(part, 3))) == sorted(case_ids())


@pytest.mark.parametrize("saved", [CASE, "\ufeff# A comment.\r\n" + CASE.replace("\n", "\r\n")])
def test_a_users_cases_come_first_and_are_swept(tmp_path, saved):
    file = tmp_path / "mes cas" / "déjà.py"
    file.parent.mkdir()
    file.write_bytes(saved.encode())
    assert case_ids(["Abs"], case_files=[file])[0] == "Abs/mine"
    assert "Abs/mine-int8" in case_ids(["Abs"], case_files=[file.parent], dtypes=["int8"])


def test_a_users_case_replaces_ours_of_the_same_id(tmp_path):
    ours = case_ids(["Abs"])
    (tmp_path / "mine.py").write_text(CASE.replace("mine", ours[0].removeprefix("Abs/")))
    (planned,) = plan(installed_registry().select(["Abs"]), Selection([tmp_path / "mine.py"]))
    assert [case.id for case in planned.cases] == ours
    assert planned.cases[0].module == "mine"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (CASE[:-8], r"cases\.py:6: .*never closed"),
        ("x = 1", "no case is declared"),
        ("import nothing_of_the_kind", r"cases\.py:1: ModuleNotFoundError"),
        (CASE.replace('"Abs"', '"Absent"'), "Absent/mine is for an unknown op"),
        (CASE + CASE, "two cases are called Abs/mine"),
        ("\0\1\2", r"cases\.py:1: .*null bytes"),
    ],
    ids=range(7),
)
def test_a_bad_file_of_cases_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "cases.py").write_text(content)
    with pytest.raises(OpdocError, match=message):
        case_ids(case_files=[tmp_path / "cases.py"])
