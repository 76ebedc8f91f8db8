import re
from pathlib import Path

import pytest

from opdoc.errors import OpdocError
from opdoc.registry import Source, installed_registry, load_registry
from tests.support import AWKWARD, opdoc

API_DEF = """# About Reserved.
op {
  graph_op_name: "Reserved"
  endpoint { name: "words.Reserved" }
  in_arg {
    name: "step"
    description: <<END
How far, in "steps": a \\n stays as typed.
END
  }
  out_arg { name: "count" description: <<DOC
END
DOC }
  attr { name: "template" description: "Shifts: a <<END" }
  summary: "Déjà vu."
  description: <<END
# A heading

ENDINGS: <<HERE
END
  description_suffix: "After."
}
"""


@pytest.fixture
def load(tmp_path):
    def load(*files, ops=str(AWKWARD)):
        folder = tmp_path / "mes défs"
        folder.mkdir(exist_ok=True)
        for index, content in enumerate(files):
            (folder / f"{index}.pbtxt").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_registry(Source(ops, api_defs=(folder,)))

    return load


@pytest.mark.parametrize("text", [API_DEF, "\ufeff" + API_DEF.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_blocks_and_strings_become_prose(load, text):
    op = load(text, 'op { graph_op_name: "InAnotherLibrary" }')["Reserved"]
    assert op.summary == "Déjà vu."
    assert op.description == "# A heading\n\nENDINGS: <<HERE\nAfter."
    assert op.inputs[3].description == 'How far, in "steps": a \\n stays as typed.'
    assert op.outputs[2].description == "END"
    assert op.attrs_by_name["template"].description == "Shifts: a <<END"


def test_an_api_def_wins_only_where_it_speaks_and_only_for_that_run(load):
    op = load('op { graph_op_name: "MatMul" summary: "Mine." }', ops=None)["MatMul"]
    original = installed_registry()["MatMul"]
    assert (op.summary, op.description) == ("Mine.", original.description)
    assert installed_registry().op_def("MatMul").summary == original.summary != "Mine."


def test_an_old_release_can_borrow_the_installed_prose():
    registry = load_registry(Source("2.15", api_defs=(Path("installed"),)))
    assert registry["MatMul"].summary == installed_registry()["MatMul"].summary
    assert "grad_a" not in registry["MatMul"].attrs_by_name
    assert installed_registry().tensorflow in registry.prose_credit
    assert load_registry(Source("2.15"))["MatMul"].summary == ""


def describing(**prose):
    fields = " ".join(f'{field}: "{text}"' for field, text in prose.items())
    return f'op {{ graph_op_name: "Reserved" {fields} }}'


def test_folders_stack_and_the_later_wins(tmp_path):
    for name, text in (("z", describing(summary="First.", description="Kept.")), ("a", describing(summary="Second."))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "defs.pbtxt").write_text(text)
    options = ("--api-defs", tmp_path / "z", "--api-defs", tmp_path / "a")
    opdoc("snapshot", "--ops", AWKWARD, *options, "-o", tmp_path / "ops.binpb")
    op = load_registry(Source(str(tmp_path / "ops.binpb")))["Reserved"]
    assert (op.summary, op.description) == ("Second.", "Kept.")


@pytest.mark.parametrize("other", ["api_def_Before.pbtxt", "api_def_Then.pbtxt"])
def test_of_two_files_about_one_op_that_named_after_it_wins(tmp_path, other):
    (tmp_path / "api_def_Reserved.pbtxt").write_text(describing(summary="Its own."))
    (tmp_path / other).write_text(describing(summary="A stray.", description="Kept."))
    op = load_registry(Source(str(AWKWARD), api_defs=(tmp_path,)))["Reserved"]
    assert (op.summary, op.description) == ("Its own.", "Kept.")


FAULTS = {
    "no files": ([], "défs: no .pbtxt file"),
    "empty": ([""], "0.pbtxt: the file is empty"),
    "open block": ([API_DEF[: API_DEF.index("ENDINGS")]], "0.pbtxt:16: the <<END block is never closed"),
    "cut": ([API_DEF[:-3]], "0.pbtxt:21: not an ApiDef file, or cut short"),
    "misspelt": ([API_DEF.replace("summary", "sumary")], '0.pbtxt:15: .*no field named "sumary"'),
    "no such input": ([API_DEF.replace('"step"', '"stop"')], "0.pbtxt:6: op 'Reserved' has no in_arg 'stop'"),
    "duplicate": ([API_DEF * 2], "0.pbtxt:25: duplicate op 'Reserved'"),
    "other ops": (['op { graph_op_name: "../x" }'], "défs: no ApiDef here describes one of the ops"),
    "op list": ([AWKWARD.read_bytes()], "0.pbtxt: not an ApiDef file"),
    "binary": ([b"\n\x03\n\x01A"], "0.pbtxt:2: not an ApiDef file"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_file_and_line(load, fault):
    files, message = FAULTS[fault]
    with pytest.raises(OpdocError) as raised:
        load(*files)
    assert re.search(message, str(raised.value))
