"""Damaged files, made by seeded mutation: a reader may accept one or raise OpdocError, and nothing else."""

import random
import re
from unittest import mock

import pytest
from google.protobuf import text_format

from opdoc.cli.settings import read_settings
from opdoc.errors import OpdocError
from opdoc.registry.api_defs import quote_blocks, with_api_defs
from opdoc.registry.bundled import release_registry
from opdoc.registry.installed import TensorFlow
from opdoc.registry.kernels import recorded_kernels
from opdoc.registry.op_lists import read_registry, snapshot_bytes
from opdoc.registry.protos import message_class
from opdoc.versions import compare
from opdoc.versions.check import Checker
from opdoc.versions.models import read_model
from opdoc.versions.structure import Structure
from opdoc.versions.targets import Target
from opdoc.versions.uses import graphs_of
from tests.custom.test_settings import SETTINGS
from tests.registry.test_api_defs import API_DEF
from tests.support import AWKWARD, DATA

ROUNDS = 300
ODDITIES = [
    b"",
    b"{",
    b"}",
    b'"',
    b"\\",
    b"<<END\n",
    b"\xff",
    b"\0",
    b"-1",
    b"9" * 30,
    b"999",
    b"[",
    b"#",
    b"\r",
    b"\n",
]

OPS = read_registry(AWKWARD).select(["EveryAttr", "Lab>*", "Reserved"])
GRAPH = text_format.Parse((DATA / "graph.pbtxt").read_text(), message_class("GraphDef")())
MODEL = message_class("SavedModel")(meta_graphs=[{"graph_def": GRAPH}])
MODEL.meta_graphs[0].signature_def["run"].outputs["y"].name = "call:0"
MODEL.meta_graphs[0].meta_info_def.stripped_op_list.op.append(release_registry("2.22").op_def("TopKV2"))
OLD = release_registry("2.12").select(["TopKV2"])
TARGET = Target(OLD, recorded_kernels(OLD), "xla")


def diff(path):
    compare(OPS, read_registry(path))


def check(path):
    """All but TensorFlow's own part, which would take a process each time."""
    with mock.patch.object(TensorFlow, "judge", lambda self, graphs, *_: ([""] * len(graphs), None)):
        model = read_model(path)
        graphs = graphs_of(model)
        list(Structure(model, None).problems(graphs, []))
    Checker(graphs).findings(TARGET)


READERS = {
    "text OpList": (snapshot_bytes(OPS, ".pbtxt"), diff),
    "binary OpList": (snapshot_bytes(OPS, ".binpb"), diff),
    "gzipped OpList": (snapshot_bytes(OPS, ".binpb.gz"), diff),
    "ApiDef": (API_DEF.encode(), lambda path: list(with_api_defs(OPS, path).values())),
    "text GraphDef": (str(GRAPH).encode(), check),
    "binary SavedModel": (MODEL.SerializeToString(deterministic=True), check),
    "settings": (SETTINGS.encode(), read_settings),
}


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        words = list(re.finditer(rb"\w+", data))
        start = chance.randrange(len(data) + 1)
        match chance.randrange(8):
            case 0:
                data = data[:start]
            case 1:
                data = data[:start] + chance.choice(ODDITIES) + data[start + chance.randrange(4) :]
            case 2 | 3 | 4:
                data = data[:start] + bytes([chance.randrange(chance.choice([8, 128, 256]))]) + data[start + 1 :]
            case _ if words:
                word = chance.choice(words)
                data = (
                    data[: word.start()]
                    + chance.choice([chance.choice(words)[0], *ODDITIES[8:11]])
                    + data[word.end() :]
                )
    return data


@pytest.mark.slow
@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_file_is_read_or_refused(kind, tmp_path):
    sample, read = READERS[kind]
    path, chance, refusals = tmp_path / "fuzzed", random.Random(kind), 0
    path.write_bytes(sample)
    read(path)
    for _ in range(ROUNDS):
        path.write_bytes(mutated(sample, chance))
        try:
            read(path)
        except OpdocError as error:
            refusals += 1
            assert str(error).startswith(str(path)) and str(error).isprintable() and len(str(error)) < 1000
    assert refusals > ROUNDS / 10


def test_any_text_survives_a_block(tmp_path):
    chance = random.Random(0)
    pieces = ['"', "'", "\\", "\\n", "\n", "\n\n", "#", ": <<X", "é", "形", " END", "}", "\t", "\x01", "a"]
    for _ in range(ROUNDS):
        prose = "".join(chance.choices(pieces, k=chance.randrange(12)))
        text = f"op {{\n description: <<END\n{prose}\nEND\n}}"
        quoted = quote_blocks(text, tmp_path)
        assert text_format.Parse(quoted, message_class("ApiDefs")()).op[0].description == prose
        assert quoted.count("\n") == text.count("\n")
