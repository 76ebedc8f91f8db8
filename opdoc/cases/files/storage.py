"""Whole files and checkpoints. File names that a stateless op reads are fed, so that it is not folded early."""

import os
import struct
from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case


@case("WriteFile", "ReadFile")
def bytes_there_and_back(g: Builder) -> None:
    name, contents = g.array("folder/data.bin", "string"), b"ash\x00\xff"
    g.expect(g.ReadFile(name, after=[g.WriteFile(name, contents)]), contents)


@case("ReadFile", refused="No such file")
def missing_file(g: Builder) -> None:
    g.fetch(g.op(g.array("missing.txt", "string")))


@case("MatchingFiles")
def by_extension(g: Builder) -> None:
    written = [g.WriteFile(f"trees/{name}", "") for name in ("oak.txt", "elm.csv", "ash.txt")]
    found = g.op(g.array("trees/*.txt", "string"), after=written[-1:])
    g.expect(found, [os.path.join("trees", name) for name in ("ash.txt", "oak.txt")])


@case("ShardedFilename")
def third_of_twelve(g: Builder) -> None:
    g.expect(g.op(g.array("model", "string"), 2, 12), "model-00002-of-00012")


@case("ShardedFilespec")
def any_of_twelve(g: Builder) -> None:
    g.expect(g.op(g.array("model", "string"), 12), "model-?????-of-00012")


@case("ImmutableConst")
def maps_a_file(g: Builder) -> None:
    written = g.WriteFile("weights.bin", struct.pack("<2f", 1.5, -2))
    g.expect(g.op(dtype="float32", shape=[2], memory_region_name="weights.bin", after=[written]), [1.5, -2])


@case("FileSystemSetConfiguration", not_run="needs a file system plugin that takes options")
def option_of_a_scheme(g: Builder) -> None:
    g.op(g.placeholder("string", [], "scheme"), "key", "value")


@case("FileSystemSetConfiguration", refused="SetOption")
def local_files_take_no_options(g: Builder) -> None:
    g.op("file", "key", "value")


@case("SaveV2", "RestoreV2")
def restored_by_name(g: Builder) -> None:
    weights, step = g.sample(2, 2), g.array(7, "int64")
    g.SaveV2("./model", ["weights", "step"], ["", ""], [weights, step])
    g.expect(g.RestoreV2("./model", ["step", "weights"], ["", ""], dtypes=["int64", "float32"]), [step, weights])


def _saved(g: Builder, tensor: Any, prefix: str = "./model", name: str = "weights") -> str:
    g.SaveV2(prefix, [name], [""], [tensor])
    return prefix


@case("RestoreV2")
def slice_of_rows(g: Builder) -> None:
    weights = g.sample(3, 2)
    g.expect(g.op(_saved(g, weights), ["weights"], ["3 2 1,2:-"], dtypes=["float32"]), [weights[1:]])


@case("RestoreV2", refused="Key bias not found in checkpoint")
def unknown_name(g: Builder) -> None:
    g.fetch(g.op(_saved(g, g.sample(2)), ["bias"], [""], dtypes=["float32"]))


@case("MergeV2Checkpoints")
def two_shards_into_one(g: Builder) -> None:
    weights, bias = g.sample(3), g.sample(2)
    g.op([_saved(g, weights, "parts/first"), _saved(g, bias, "parts/second", "bias")], "./model")
    g.expect(g.RestoreV2("./model", ["weights", "bias"], ["", ""], dtypes=["float32"] * 2), [weights, bias])


@case("MergeV2Checkpoints")
def one_shard_is_missing(g: Builder) -> None:
    weights = g.sample(3)
    shards = [_saved(g, weights, "parts/first"), "parts/second"]
    g.op(shards, "./model", delete_old_dirs=False, allow_missing_files=True)
    (restored,) = g.RestoreV2("./model", ["weights"], [""], dtypes=["float32"])
    left = g.MatchingFiles(g.array("./part?", "string"), after=[restored])
    g.expect([restored, left], [weights, [os.path.join(".", "parts")]])


@case("Save")
@case("Restore", dtype="float32", sweep="dt")
def in_the_old_format(g: Builder) -> None:
    weights = g.sample(2, 2)
    g.Save("./model", ["weights"], [weights])
    g.expect(g.Restore("./model", "weights", dt=g.dtype), weights)


@case("RestoreSlice", dtype="float32", sweep="dt")
def second_column(g: Builder) -> None:
    weights = g.sample(3, 2)
    g.Save("./model", ["weights"], [weights])
    g.expect(g.op("./model", "weights", "3 2 -:1,1", dt=g.dtype), weights[:, 1:])


@case("SaveSlices")
def two_parts_of_a_vector(g: Builder) -> None:
    head, tail = g.sample(2), g.sample(3)
    g.op("./model", ["weights", "weights"], ["5 2,3", "5 0,2"], [tail, head])
    g.expect(g.Restore("./model", "weights", dt="float32"), np.concatenate([head, tail]))


@case("LoadAndRemapMatrix")
def rows_moved_and_one_new(g: Builder) -> None:
    old, new_row = g.sample(3, 2), g.sample(2)
    loaded = g.op(_saved(g, old), "weights", [2, -1, 0], [], new_row, num_rows=3, num_cols=2)
    g.expect(loaded, [old[2], new_row, old[0]])


@case("LoadAndRemapMatrix")
def columns_swapped_a_row_at_a_time(g: Builder) -> None:
    old = g.sample(3, 2)
    loaded = g.op(_saved(g, old), "weights", [2, 0], [1, 0], [], num_rows=2, num_cols=2, max_rows_in_memory=1)
    g.expect(loaded, old[[2, 0], ::-1])


@case("GenerateVocabRemapping")
def new_words_to_old_lines(g: Builder) -> None:
    g.WriteFile("old.txt", "ash\nelm\noak\n")
    written = g.WriteFile("new.txt", "fir\noak\nyew\nash\n")
    remapping = g.op(g.array("new.txt", "string"), "old.txt", new_vocab_offset=1, num_new_vocab=3, after=[written])
    g.expect(remapping, [[2, -1, 0], 2])


@case("GenerateVocabRemapping")
def only_the_first_old_lines(g: Builder) -> None:
    written, name = g.WriteFile("words.txt", "ash\nelm\noak\n"), g.array("words.txt", "string")
    remapping = g.op(name, name, new_vocab_offset=0, num_new_vocab=3, old_vocab_size=2, after=[written])
    g.expect(remapping, [[0, 1, -1], 2])
