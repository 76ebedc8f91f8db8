import errno
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from opdoc.errors import OpdocError
from opdoc.output import MANIFEST, is_generated, write_file, write_folder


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


@pytest.fixture
def outside(tmp_path):
    """A folder beside `out`, whose one file has the very bytes that opdoc wrote to out/src/a."""
    write_folder(tmp_path / "out", {"src/a": "1"})
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a").write_text("1")
    yield tmp_path / "outside"
    assert {path.name: path.read_text() for path in (tmp_path / "outside").iterdir()} == {"a": "1"}


@pytest.mark.parametrize("name", [".opdoc-partial", ".opdoc-lock", MANIFEST])
@pytest.mark.parametrize(
    ("link", "target"), [(os.symlink, "a"), (os.symlink, "absent"), (os.symlink, "."), (os.link, "a")]
)
@pytest.mark.usefixtures("symbolic_links")
def test_a_link_in_place_of_opdocs_own_file_is_not_followed(tmp_path, outside, name, link, target):
    (tmp_path / "out" / name).unlink(missing_ok=True)
    link(outside / target, tmp_path / "out" / name)
    write_folder(tmp_path / "out", {"src/a": "1", "b": "2"})
    assert visible(tmp_path / "out") == {"src/a": "1", "b": "2"}


@pytest.mark.parametrize(("name", "target"), [("new", "."), ("new", "absent"), ("b", "a"), ("b", "absent")])
@pytest.mark.usefixtures("symbolic_links")
def test_a_link_in_the_way_is_refused_and_kept(tmp_path, outside, name, target):
    (tmp_path / "out" / name).symlink_to(outside / target)
    with pytest.raises(OpdocError, match=f"out/{name} is a symbolic link"):
        write_folder(tmp_path / "out", {"src/a": "2", "new/a": "2", "b": "2"})
    assert (tmp_path / "out" / name).is_symlink()
    assert (tmp_path / "out/src/a").read_text() == "1"


@pytest.mark.usefixtures("symbolic_links")
def test_nothing_is_removed_or_served_through_a_link(tmp_path, outside):
    assert is_generated(tmp_path / "out", "src/a")
    (tmp_path / "out/src").rename(tmp_path / "moved")
    (tmp_path / "out/src").symlink_to(outside)
    assert not is_generated(tmp_path / "out", "src/a")
    write_folder(tmp_path / "out", {})


@pytest.mark.usefixtures("symbolic_links")
def test_a_single_file_is_not_written_through_a_link_beside_it(tmp_path, outside):
    (tmp_path / f".opdoc-partial-{os.getpid()}").symlink_to(outside / "a")
    write_file(tmp_path / "results", b"2", bool)
    assert (tmp_path / "results").read_bytes() == b"2"


@pytest.mark.usefixtures("symbolic_links")
def test_the_folder_that_the_user_names_may_be_a_link(tmp_path):
    write_folder(tmp_path / "real", {"stale": "1"})
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_folder(tmp_path / "link", {"a": "1"})
    assert visible(tmp_path / "real") == {"a": "1"}


@pytest.mark.parametrize(("mine", "generated"), [("src", "src/a"), ("src/a", "src"), (".opdoc-partial/a", "b")])
def test_a_file_where_a_folder_must_go_or_the_reverse_is_refused_first(tmp_path, mine, generated):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(OpdocError):
        write_folder(tmp_path, {"first": "1", generated: "1"})
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / mine]


TEXT = b"one \n\n  two\n"
CONVERSIONS = {
    "CRLF": TEXT.replace(b"\n", b"\r\n"),
    "mixed": TEXT.replace(b"\n", b"\r\n", 1),
    "BOM": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "no final newline": TEXT[:-1],
    "another final newline": TEXT + b"\n",
    "trimmed": TEXT.replace(b" \n", b"\n"),
}


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_a_converted_file_is_not_an_edited_one(tmp_path, conversion, capsys):
    names = ("same", "changed", "stale")
    write_folder(tmp_path, dict.fromkeys(names, TEXT))
    for name in names:
        (tmp_path / name).write_bytes(CONVERSIONS[conversion])
    manifest = json.dumps(json.loads((tmp_path / MANIFEST).read_text()), indent=2)
    (tmp_path / MANIFEST).write_text(manifest, encoding="utf-8-sig", newline="\r\n")
    assert write_folder(tmp_path, {"same": TEXT, "changed": "new"}) == 1
    assert {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")} == {
        "same": CONVERSIONS[conversion],
        "changed": b"new",
    }
    assert capsys.readouterr().err == ""


def test_a_converted_file_is_known_from_a_manifest_with_one_digest_or_from_none(tmp_path):
    (tmp_path / MANIFEST).write_text(json.dumps({"listed": [hashlib.sha256(TEXT).hexdigest()[:16]]}))
    for name in ("listed", "unlisted"):
        (tmp_path / name).write_bytes(CONVERSIONS["CRLF"])
    write_folder(tmp_path, {"listed": "new", "unlisted": TEXT})
    assert visible(tmp_path) == {"listed": "new", "unlisted": TEXT.decode()}


def test_opdocs_own_change_of_line_ends_is_written(tmp_path):
    write_folder(tmp_path, {"a": TEXT})
    write_folder(tmp_path, {"a": CONVERSIONS["CRLF"]})
    assert (tmp_path / "a").read_bytes() == CONVERSIONS["CRLF"]


def test_indentation_is_an_edit_and_an_earlier_copy_is_not_replaced(tmp_path):
    for notes in ("first", "second"):
        write_folder(tmp_path, {"a": TEXT})
        (tmp_path / "a").write_bytes(TEXT.replace(b"  two", b"two"))
        write_folder(tmp_path, {"a": TEXT})
        max(tmp_path.glob("a.edited-*")).write_text(notes)
    assert sorted(visible(tmp_path).values()) == ["first", TEXT.decode(), "second"]
