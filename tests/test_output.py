import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from opdoc.errors import OpdocError
from opdoc.output import MANIFEST, write_file, write_folder


def visible(root):
    files = (path for path in root.rglob("*") if path.is_file() and not path.name.startswith(".opdoc"))
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


def test_unchanged_files_are_untouched_and_stale_ones_go(tmp_path):
    write_folder(tmp_path, {"same": "1", "new": "1", "old/deep/stale": "1"})
    os.utime(tmp_path / "same", ns=(0, 0))
    assert write_folder(tmp_path, {"same": "1", "new": "2"}) == 1
    assert visible(tmp_path) == {"same": "1", "new": "2"}
    assert (tmp_path / "same").stat().st_mtime_ns == 0
    assert not (tmp_path / "old").exists()


def test_a_users_file_is_never_replaced_and_nothing_else_is_written(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(OpdocError, match=r"README\.md exists and opdoc did not write it"):
        write_folder(tmp_path, {"a": "1", "README.md": "ours"})
    assert visible(tmp_path) == {"README.md": "mine"}


def test_a_users_file_beside_stale_ones_stays(tmp_path):
    write_folder(tmp_path, {"src/stale": "1"})
    (tmp_path / "src/mine").write_text("mine")
    write_folder(tmp_path, {"other": "1"})
    assert visible(tmp_path) == {"src/mine": "mine", "other": "1"}


@pytest.mark.parametrize("files", [{"sample": "generated"}, {}])
def test_an_edited_file_is_set_aside(tmp_path, files, capsys):
    write_folder(tmp_path, {"sample": "generated"})
    (tmp_path / "sample").write_text("edited")
    write_folder(tmp_path, files)
    (kept,) = tmp_path.glob("sample.edited-*")
    assert visible(tmp_path) == files | {kept.name: "edited"}
    assert kept.name in capsys.readouterr().err


@pytest.mark.parametrize("writes_before_the_fault", range(5))
def test_the_run_after_a_full_disk_gives_the_right_output(tmp_path, monkeypatch, writes_before_the_fault):
    write_folder(tmp_path, {"a": "old", "stale": "old"})
    allowance, open_file = iter(range(writes_before_the_fault)), Path.open

    def fill_up(path, mode="r", *others, **options):
        if "r" not in mode and next(allowance, None) is None:
            open_file(path, mode).close()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return open_file(path, mode, *others, **options)

    with monkeypatch.context() as patch, pytest.raises(OpdocError, match="No space left"):
        patch.setattr(Path, "open", fill_up)
        write_folder(tmp_path, {"a": "half", "b": "half", "c": "half"})
    write_folder(tmp_path, {"a": "new", "b": "new"})
    assert visible(tmp_path) == {"a": "new", "b": "new"}


def test_runs_at_once_leave_one_whole_output(tmp_path):
    versions = [
        {f"{number}/{name}": str(number) for name in range(40)} | {"shared": str(number)} for number in range(4)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: write_folder(tmp_path, files), versions))
    assert visible(tmp_path) in versions


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    write_folder(tmp_path / "out", {"a": "1"})
    (tmp_path / "precious").write_text("1")
    digests = json.loads((tmp_path / "out" / MANIFEST).read_text())["a"]
    (tmp_path / "out" / MANIFEST).write_text(json.dumps({"../precious": digests, str(tmp_path / "precious"): digests}))
    write_folder(tmp_path / "out", {})
    assert (tmp_path / "precious").read_text() == "1"


def test_a_single_file_replaces_only_its_own_kind(tmp_path):
    def is_ours(data):
        return data.startswith(b"ours")

    path = tmp_path / "new folder" / "résultats"
    write_file(path, b"ours 1", is_ours)
    write_file(path, b"ours 2", is_ours)
    assert path.read_bytes() == b"ours 2"
    path.write_bytes(b"mine")
    with pytest.raises(OpdocError, match="did not write it"):
        write_file(path, b"ours 3", is_ours)
    assert path.read_bytes() == b"mine"
