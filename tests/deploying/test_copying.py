import pytest

from opdoc.copying import copy_files
from opdoc.errors import OpdocError
from opdoc.registry.native_files import LIBRARY_NAMES
from tests.support import opdoc


def files(folder, **contents):
    folder.mkdir(exist_ok=True)
    for name, text in contents.items():
        (folder / name).write_text(text)
    return [folder / name for name in contents]


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if not file.name.startswith(".")}


def test_a_second_copy_replaces_the_first_and_nothing_else(tmp_path):
    files(tmp_path / "out", mine="kept")
    copy_files(files(tmp_path / "old", a="1", b="2"), tmp_path / "out")
    copy_files(files(tmp_path / "new", a="11", c="3"), tmp_path / "out")
    assert contents(tmp_path / "out") == {"mine": "kept", "a": "11", "c": "3"}


def test_a_users_file_is_not_replaced_or_removed(tmp_path):
    copy_files(files(tmp_path / "old", a="1"), tmp_path / "out")
    files(tmp_path / "out", a="edited")
    with pytest.raises(OpdocError, match="a exists and opdoc did not write it"):
        copy_files(files(tmp_path / "new", b="2", a="11"), tmp_path / "out")
    copy_files(files(tmp_path / "new", b="2"), tmp_path / "out")
    assert contents(tmp_path / "out") == {"a": "edited", "b": "2"}


def test_copying_a_folder_onto_itself_claims_nothing(tmp_path):
    copy_files(files(tmp_path / "out", a="1"), tmp_path / "out")
    copy_files(files(tmp_path / "new", b="2"), tmp_path / "out")
    assert contents(tmp_path / "out") == {"a": "1", "b": "2"}


def test_a_source_with_no_library_is_refused(tmp_path):
    assert LIBRARY_NAMES[0] in opdoc("library-path", "--from", tmp_path, status=2).stderr


@pytest.mark.linux
def test_a_file_that_is_no_library_is_refused(tmp_path):
    (tmp_path / LIBRARY_NAMES[0]).write_text("not a library")
    assert "not a library" in opdoc("library-path", "--from", tmp_path, "--copy-to", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()
