"""OpList files and snapshots: every form reads alike, and every fault is named."""

import gzip
import re

import pytest

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE
from opdoc.registry import installed_registry, snapshots
from opdoc.registry.bundled import release_registry, releases
from opdoc.registry.files import MAX_OP_LIST_BYTES
from opdoc.registry.kernels import recorded_kernels
from opdoc.registry.op_lists import MAX_OPS, read_registry, snapshot_bytes
from opdoc.registry.protos import message_class
from opdoc.registry.sources import named_registry
from tests.support import AWKWARD, DATA, opdoc


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "mes opérations"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_registry(path)

    return read


def described(registry):
    return repr(list(registry.values()))  # As text, so that a NaN equals itself.


@pytest.mark.parametrize("name", ["a.binpb", "a.pbtxt", "a.binpb.gz", "a.pbtxt.gz"])
def test_a_snapshot_keeps_ops_prose_and_origin(read, name):
    for original in (installed_registry().select(["Mat*", "Batch*Inverse", "Abs"]), read_registry(AWKWARD)):
        copy = read(snapshot_bytes(original, name))
        assert [copy.op_def(op) for op in copy] == [original.op_def(op) for op in original]
        assert (copy.tensorflow, copy.graph_version) == (original.tensorflow, original.graph_version)
        assert copy.prose_credit == original.prose_credit


def test_the_whole_registry_round_trips_through_the_command(tmp_path):
    opdoc("snapshot", "-o", tmp_path / "ops.pb")
    assert described(read_registry(tmp_path / "ops.pb")) == described(installed_registry())
    assert len(message_class("OpList").FromString((tmp_path / "ops.pb").read_bytes()).op) == 1626


@pytest.mark.parametrize("name", ["snapshot-format-1.binpb.gz", "snapshot-format-1.pbtxt"])
def test_the_first_format_still_opens(name):
    """These files stand for those that users have stored. Never make them again."""
    registry = read_registry(DATA / name)
    assert (registry.tensorflow, registry.graph_version) == ("2.22.1", 2474)
    assert registry["AddScaled"].summary == "Adds a multiple of one tensor to another."
    assert name.endswith("pbtxt") or recorded_kernels(registry).supports("SplitSigns", "cpu")


def test_a_snapshot_replaces_only_a_snapshot(tmp_path):
    for _ in range(2):
        opdoc("snapshot", "--ops", AWKWARD, "-o", tmp_path / "ops.binpb.gz")
    (tmp_path / "mine.pbtxt").write_text('op { name: "Mine" }')
    assert "did not write it" in opdoc("snapshot", "--ops", AWKWARD, "-o", tmp_path / "mine.pbtxt", status=2).stderr


def test_a_snapshot_cut_between_two_ops_is_refused_but_an_edited_one_is_not(read):
    registry = read_registry(AWKWARD).select(["Object", "Search"])
    binary, text = (snapshot_bytes(registry, name) for name in ("a.binpb", "a.pbtxt"))
    for cut in (binary[: -2 - registry.op_def("Search").ByteSize()], text[: text.rindex(b"op {")]):
        with pytest.raises(OpdocError, match="cut short, after 1 of 2 ops"):
            read(cut)
    edited = message_class("OpList").FromString(binary)
    del edited.op[0]
    assert list(read(edited.SerializeToString())) == ["Search"]


def test_a_later_stamp_is_read_unless_its_format_is_new(read):
    text = snapshot_bytes(read_registry(AWKWARD), "a.pbtxt")
    assert len(read(text.replace(b'"format": 1', b'"format": 1, "colour": "red"'))) == 13
    with pytest.raises(OpdocError, match=r"has format 2.*Upgrade opdoc"):
        read(text.replace(b'"format": 1', b'"format": %d' % (snapshots.FORMAT + 1)))


def test_each_bundled_release_is_whole_and_has_no_prose():
    assert releases()[:11] == tuple(f"2.{minor}" for minor in range(12, 23))
    for release in releases():
        registry = release_registry(release)
        assert registry.tensorflow.startswith(f"{release}.")
        assert registry.graph_version > 1000 and len(registry) > 1500
        for op in registry.op_list.op:
            assert not op.summary and not any(
                part.description for part in (op, *op.input_arg, *op.output_arg, *op.attr)
            )


def test_the_bundled_snapshot_is_what_the_installed_release_gives(read):
    installed = installed_registry()
    bare, bundled = read(snapshot_bytes(installed, "a.binpb", prose=False)), named_registry(installed.tensorflow)
    assert [bare.op_def(op) for op in bare] == [bundled.op_def(op) for op in bundled]
    assert (bundled.graph_version, bundled.dtypes) == (installed.graph_version, installed.dtypes)


def test_an_old_release_has_its_own_signatures():
    assert "grad_a" not in opdoc("show", "MatMul", "--ops", "2.15", "--lang", "csharp").stdout
    assert "Choose from 2.12 to " in opdoc("list", "--ops", "2.9", status=2).stderr


def test_crlf_a_bom_and_comments_change_nothing(read):
    text = snapshot_bytes(read_registry(AWKWARD), "a.pbtxt").decode()
    assert described(read("\ufeff" + text.replace("\n", "\r\n\r\n# é\r\n"))) == described(read_registry(AWKWARD))
    stamped = snapshot_bytes(release_registry("2.15").select(["Abs"]), "a.pbtxt")
    assert read(b"\xef\xbb\xbf" + stamped.replace(b"\n", b"\r\n")).graph_version == 1645


GRAPH = message_class("GraphDef")(node=[{"name": "X", "op": "Placeholder"}, {"name": "Y", "op": "Abs", "input": ["X"]}])
SAVED_MODEL = message_class("SavedModel")(meta_graphs=[{"graph_def": GRAPH}])
BINARY = read_registry(AWKWARD).op_list.SerializeToString()
FAULTS = {
    "empty": (b"", ": the file is empty"),
    "only comments": ("# nothing\n", ": no public op"),
    "cut text": ('op {\n name: "A"\n attr { name: ', ":3: not an OpList, or cut short"),
    "cut binary": (BINARY[:-9], ": not an OpList, or cut short"),
    "cut gzip": (gzip.compress(BINARY)[:-9], ": the gzip data is cut short"),
    "text graph": (f"# A graph.\n{GRAPH}", ": this is a GraphDef, not an OpList"),
    "binary graph": (GRAPH.SerializeToString(), ": this is a GraphDef, not an OpList"),
    "saved model": (SAVED_MODEL.SerializeToString(), ": this is a SavedModel, not an OpList"),
    "api def": ('op { graph_op_name: "A" }', ": this is an ApiDef file, not an OpList"),
    "json": ('\n{"op": []}', ":2: not an OpList"),
    "utf-16": ('op { name: "A" }'.encode("utf-16"), ":1: not UTF-8"),
    "duplicate": ('op { name: "A" }\nop { name: "B" }\nop {\n name: "A" }', ":4: duplicate op 'A'"),
    "path": ('op { name: "A" }\nop { name: "../x" }', r":2: op '\.\./x': invalid name"),
    "long name": (f'op {{ name: "{"A" * 201}" }}', ":1: .*limit of 200 characters"),
    "attr type": ('op { name: "A"\n\n attr { name: "n" type: "long" } }', ":3: op 'A': .*unknown type 'long'"),
    "no such attr": ('op { name: "A"\n input_arg { name: "x" type_attr: "T" } }', ":2: .*'T', which does not exist"),
    "twin attrs": ('op { name: "A"' + '\nattr { name: "n" type: "int" }' * 2 + "}", ":3: .*duplicate input or attr"),
    "default": ('op { name: "A"\n attr { name: "n" type: "int" default_value { s: "" } } }', ":2: .*bad default"),
    "nesting": ("op { attr { default_value { " + "func { attr { value { " * 40 + "}" * 123, ": nested more than 100"),
    "deep nesting": ("op { attr { default_value { " + "func { attr { value { " * 9000, ": nested more than 100"),
    "many ops": (b"\n\x03\n\x01A" * (MAX_OPS + 1), ": more than 100,000 ops"),
    "gzip bomb": (gzip.compress(bytes(MAX_OP_LIST_BYTES + 1), 1), ": it unpacks to more than 64 MB"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_file_and_line(read, fault):
    content, message = FAULTS[fault]
    with pytest.raises(OpdocError) as raised:
        read(content)
    assert re.search(f"mes opérations{message}", str(raised.value))


def test_a_huge_missing_or_unreadable_file_gives_status_2(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(4000 * MEGABYTE)
    for name, cause in (("huge", "larger than 64 MB"), ("absent", "No such file"), (".", "Is a directory")):
        assert cause in opdoc("list", "--ops", tmp_path / name, status=2).stderr
