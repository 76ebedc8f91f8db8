"""Datasets that read, write or parse files. Each case writes the files that it reads."""

import gzip
from typing import Any

from opdoc.cases.helpers.datasets import (
    NUMBERS,
    and_experimental,
    elements,
    expect_each,
    expect_numbers,
    numbers,
    of_a_number,
    read,
    slices,
    spec,
)
from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Builder, Graph, case
from opdoc.cases.references.records import tfrecord


def _expect_strings(g: Builder, dataset: Any, *strings: str) -> None:
    g.expect(elements(g, dataset, "string"), [list(strings)])


@case("TextLineDataset")
def lines_without_their_endings(g: Builder) -> None:
    g.WriteFile("words.txt", "ash\nelm\r\noak")
    _expect_strings(g, g.op("words.txt", "", 256), "ash", "elm", "oak")


@case("TextLineDataset")
def gzip_file(g: Builder) -> None:
    g.WriteFile("words.gz", gzip.compress(b"ash\nelm\n", compresslevel=0, mtime=0))
    _expect_strings(g, g.op("words.gz", "GZIP", 256), "ash", "elm")


@case("TextLineDataset", refused="No such file")
def missing_file(g: Builder) -> None:
    g.fetch(elements(g, g.op("missing.txt", "", 256), "string"))


@case({"FixedLengthRecordDataset": [], "FixedLengthRecordDatasetV2": [""]})
def between_a_header_and_a_footer(g: Builder, compression: list[str]) -> None:
    g.WriteFile("words.bin", "<<ashelm>")
    _expect_strings(g, g.op("words.bin", 2, 3, 1, 256, *compression), "ash", "elm")


@case("TFRecordDataset")
def two_records(g: Builder) -> None:
    g.WriteFile("words.tfrecord", tfrecord(b"ash", b"birch"))
    _expect_strings(g, g.op("words.tfrecord", "", 256), "ash", "birch")


@case("TFRecordDataset", refused="corrupted record")
def wrong_checksum(g: Builder) -> None:
    g.WriteFile("words.tfrecord", tfrecord(b"ash").replace(b"ash", b"elm"))
    g.fetch(elements(g, g.op("words.tfrecord", "", 256), "string"))


@case("TFRecordDatasetV2")
def from_a_byte_offset(g: Builder) -> None:
    g.WriteFile("words.tfrecord", tfrecord(b"ash", b"birch"))
    _expect_strings(g, g.op(["words.tfrecord"], "", 256, [len(tfrecord(b"ash"))]), "birch")


@case(*and_experimental("DatasetToTFRecord"))
def writes_two_records(g: Builder) -> None:
    written = g.op(slices(g, g.array(["ash", "birch"], "string")), "words.tfrecord", "")
    g.expect(g.ReadFile(g.array("words.tfrecord", "string"), after=[written]), tfrecord(b"ash", b"birch"))


@case(*and_experimental("CSVDataset"), "CSVDatasetV2")
def two_of_three_columns(g: Builder) -> None:
    g.WriteFile("trees.csv", 'name,note,height\n"ash, tall",x,4.5\nelm,y,NA\n')
    selected, *excluded = [[], [1]] if g.op_name.endswith("V2") else [[0, 2]]
    defaults = [g.constant([""], "string"), g.constant([-1], "float32")]
    rows = g.op("trees.csv", "", 256, True, ",", True, "NA", selected, defaults, *excluded, output_shapes=[[], []])
    g.expect(elements(g, rows, "string", "float32"), [["ash, tall", "elm"], [4.5, -1]])


@case(*and_experimental("MatchingFilesDataset"))
def by_extension(g: Builder) -> None:
    for name in "trees/ash.txt", "trees/elm.csv":
        g.WriteFile(name, "")
    _expect_strings(g, g.op("trees/*.txt"), "trees/ash.txt")


@case(*and_experimental("LMDBDataset"), not_run="TensorFlow no longer supports LMDB")
def keys_and_values(g: Builder) -> None:
    g.op("data.mdb", **spec("string", "string"))


@case("LMDBDataset", refused="LMDB support is removed")
def any_database(g: Builder) -> None:
    g.fetch(g.DatasetCardinality(g.op("data.mdb", **spec("string", "string"))))


@case(*and_experimental("ParseExampleDataset"), "ParseExampleDatasetV2")
def missing_feature_takes_its_default(g: Builder) -> None:
    with_height = serialized("tensorflow.Example", features={"feature": {"height": {"int64_list": {"value": [7]}}}})
    batch = g.TensorDataset([g.array([with_height, b""], "string")], output_shapes=[[2]])
    pair = spec("int64", shape=[2])
    features = {"dense_keys": ["height"], "dense_shapes": [[]], "sparse_keys": [], "sparse_types": []}
    parsed = g.op(batch, 1, [g.constant(-1, "int64")], **features, **pair)
    expect_each(g, parsed, [[7, -1]], pair)


@case({"ParseExampleDataset": {"sloppy": True}, "ParseExampleDatasetV2": {"deterministic": "false"}})
def ragged_feature(g: Builder, attrs: dict[str, Any]) -> None:
    example = serialized("tensorflow.Example", features={"feature": {"rings": {"int64_list": {"value": [7, 4]}}}})
    batch = g.TensorDataset([g.array([b"", example], "string")], output_shapes=[[2]])
    ragged = {"ragged_keys": ["rings"], "ragged_value_types": ["int64"], "ragged_split_types": ["int32"]}
    others: dict[str, Any] = {name: [] for name in ("dense_keys", "dense_shapes", "sparse_keys", "sparse_types")}
    packed = spec("variant", shape=None)
    [[rings]], _ = read(g, g.op(batch, 1, [], **ragged, **others, **attrs, **packed), 1, packed)
    splits, values = g.RaggedTensorFromVariant(rings, 1, 1, Tvalues="int64", Tsplits="int32")
    g.expect([splits, values], [[[0, 0, 2]], [7, 4]])


def _flatten(g: Builder) -> Any:
    """A function from a dataset of shards to all their numbers."""

    def body(f: Graph, shards: Any) -> Any:
        return f.FlatMapDataset(shards, [], f=f.function("same", lambda _, shard: shard, shard="variant"), **NUMBERS)

    return g.function("flatten", body, shards="variant")


def _one_shard(g: Builder) -> Any:
    return of_a_number(g, "first_shard", lambda f, _: f.constant(0, "int64"))


@case("SaveDataset", "LoadDataset")
def saved_and_loaded(g: Builder) -> None:
    saved = g.SaveDataset(numbers(g, 5, start=2), "saved", [], shard_func=_one_shard(g))
    expect_numbers(g, g.LoadDataset("saved", [], reader_func=_flatten(g), after=[saved], **NUMBERS), [2, 3, 4])


@case("SaveDataset", "LoadDataset")
def compressed_with_no_shard_function(g: Builder) -> None:
    options = {"shard_func": _one_shard(g), "use_shard_func": False, "compression": "GZIP"}
    saved = g.SaveDataset(numbers(g, 3, start=2), "saved", [], **options)
    loaded = g.LoadDataset("saved", [], reader_func=_flatten(g), compression="GZIP", after=[saved], **NUMBERS)
    expect_numbers(g, loaded, [2])


@case("SaveDatasetV2")
def saves_as_it_is_read(g: Builder) -> None:
    saved = elements(g, g.op(numbers(g, 5, start=2), "saved", [], shard_func=_one_shard(g), **NUMBERS))
    expect_numbers(g, g.LoadDataset("saved", [], reader_func=_flatten(g), after=saved, **NUMBERS), [2, 3, 4])


@case("SnapshotDataset")
def named_snapshot_stands_in_for_the_source(g: Builder) -> None:
    for start, mode in (2, "write"), (10, "read"):
        source = numbers(g, start + 3, start=start)
        expect_numbers(g, g.op(source, "snapshots", mode=mode, snapshot_name="numbers", **NUMBERS), [2, 3, 4])


@case("SnapshotDatasetV2")
def equal_hash_stands_in_for_the_source(g: Builder) -> None:
    attrs = {"reader_func": _flatten(g), "shard_func": _one_shard(g), "hash_valid": True, "hash": 7, **NUMBERS}
    for start in 2, 10:
        expect_numbers(g, g.op(numbers(g, start + 3, start=start), "snapshots", [], [], **attrs), [2, 3, 4])


@case("SnapshotDataset", "SnapshotDatasetV2")
def written_and_read_with_compression(g: Builder) -> None:
    hashed = {"reader_func": _flatten(g), "shard_func": _one_shard(g), "hash_valid": True, "hash": 7}
    hashed |= {"reader_func_other_args": [], "shard_func_other_args": []}
    for start, mode in (2, "write"), (10, "read"):
        attrs = hashed if g.op_name.endswith("V2") else {"mode": mode, "snapshot_name": "numbers"}
        source = numbers(g, start + 3, start=start)
        expect_numbers(g, g.op(source, "snapshots", compression="SNAPPY", **attrs, **NUMBERS), [2, 3, 4])


def snapshot_of(*values: int) -> bytes:
    """A snapshot file holds a TensorProto for each component of each element."""
    return tfrecord(*(serialized("tensorflow.TensorProto", dtype="DT_INT64", int64_val=[value]) for value in values))


# Here and in SnapshotChunkDataset the path is fed, since constant folding fails on a stateless dataset.
@case("SnapshotDatasetReader")
def from_the_second_element(g: Builder) -> None:
    g.WriteFile("shard/00000000.snapshot", snapshot_of(4, 7, 1))
    expect_numbers(g, g.op(g.array("shard", "string"), 1, version=2, **NUMBERS), [7, 1])


@case("SnapshotNestedDatasetReader")
def two_shards(g: Builder) -> None:
    # Its elements are not read: that can crash TensorFlow.
    g.fetch(g.DatasetCardinality(g.op([numbers(g, 2), numbers(g, 3)], **spec("variant"))))


@case("SnapshotChunkDataset")
def chunk_of_two_elements(g: Builder) -> None:
    g.WriteFile("chunk", snapshot_of(4, 7))
    expect_numbers(g, g.op(g.array("chunk", "string"), **NUMBERS), [4, 7])


@case("ListSnapshotChunksDataset")
def of_a_finished_snapshot(g: Builder) -> None:
    g.WriteFile("snapshot/chunks/chunk_0_0_1", snapshot_of(4))
    g.WriteFile("snapshot/DONE", "")
    _expect_strings(g, g.op("snapshot", **spec("string")), "snapshot/chunks/chunk_0_0_1")
