"""Readers, which take file names from a queue and give records."""

import gzip
from typing import Any

import numpy as np

from opdoc.cases.helpers.generations import both, call
from opdoc.cases.kit import Builder, case
from opdoc.cases.references.records import tfrecord


def _queue_of(g: Builder, files: dict[str, Any]) -> Any:
    """Writes the files, and queues their names."""
    for name, contents in files.items():
        g.WriteFile(name, contents)
    queue = call(g, "FIFOQueue", component_types=["string"], shapes=[[]])
    call(g, "QueueEnqueueMany", queue, [list(files)])
    return queue


def _after_one_of_two_files(g: Builder) -> tuple[Any, Any]:
    reader, queue = call(g, "WholeFileReader"), _queue_of(g, {"a.txt": "ash", "b.txt": "birch"})
    call(g, "ReaderRead", reader, queue)
    return reader, queue


@case(*both("WholeFileReader", "ReaderRead"))
def name_and_contents(g: Builder) -> None:
    queue = _queue_of(g, {"words.txt": "ash\nelm"})
    g.expect(call(g, "ReaderRead", call(g, "WholeFileReader"), queue), ["words.txt", "ash\nelm"])


@case("IdentityReaderV2")
def name_as_key_and_value(g: Builder) -> None:
    queue = g.FIFOQueueV2(component_types=["string"])
    g.QueueEnqueueV2(queue, ["ash"])
    g.expect(g.ReaderReadV2(g.op(), queue), ["ash", "ash"])


@case("TextLineReaderV2", "ReaderReadUpToV2")
def two_lines_after_a_header(g: Builder) -> None:
    queue = _queue_of(g, {"words.txt": "name\nash\nelm\noak\n"})
    lines = g.ReaderReadUpToV2(g.TextLineReaderV2(skip_header_lines=1), queue, 2)
    g.expect(lines, [["words.txt:2", "words.txt:3"], ["ash", "elm"]])


@case("ReaderReadUpTo")
def stops_at_the_end_of_a_file(g: Builder) -> None:
    reader, queue = _after_one_of_two_files(g)
    g.QueueClose(queue)
    g.expect(g.op(reader, queue, 5), [["b.txt"], ["birch"]])


@case("FixedLengthRecordReaderV2")
def overlapping_records(g: Builder) -> None:
    queue = _queue_of(g, {"letters.bin": "<abcdefg"})
    reader = g.op(record_bytes=3, header_bytes=1, hop_bytes=2)
    g.expect(g.ReaderReadUpToV2(reader, queue, 3).values, ["abc", "cde", "efg"])


@case("TFRecordReaderV2")
def two_records(g: Builder) -> None:
    queue = _queue_of(g, {"words.tfrecord": tfrecord(b"ash", b"birch")})
    g.expect(g.ReaderReadUpToV2(g.op(), queue, 2).values, ["ash", "birch"])


def _gzipped(contents: bytes) -> bytes:
    return gzip.compress(contents, compresslevel=0, mtime=0)


@case("FixedLengthRecordReaderV2")
def compressed_with_a_footer(g: Builder) -> None:
    queue = _queue_of(g, {"words.gz": _gzipped(b"ashelm>>>")})
    g.QueueCloseV2(queue)
    g.expect(g.ReaderReadUpToV2(g.op(record_bytes=3, footer_bytes=3, encoding="GZIP"), queue, 5).values, ["ash", "elm"])


@case("FixedLengthRecordReaderV2")
def stops_before_the_footer(g: Builder) -> None:
    queue = _queue_of(g, {"words.bin": "ashelm>>>"})
    g.QueueCloseV2(queue)
    g.expect(g.ReaderReadUpToV2(g.op(record_bytes=3, footer_bytes=3), queue, 5).values, ["ash", "elm"])


@case("TFRecordReaderV2")
def compressed_records(g: Builder) -> None:
    queue = _queue_of(g, {"words.gz": _gzipped(tfrecord(b"ash"))})
    g.expect(g.ReaderReadV2(g.op(compression_type="GZIP"), queue).value, "ash")


@case("LMDBReader", not_run="TensorFlow no longer supports LMDB")
def of_a_database(g: Builder) -> None:
    g.op()


@case(*both("ReaderNumRecordsProduced", "ReaderNumWorkUnitsCompleted"))
def after_two_files(g: Builder) -> None:
    reader, queue = _after_one_of_two_files(g)
    call(g, "ReaderRead", reader, queue)
    g.expect(g.op(reader), 2)


@case({"ReaderNumRecordsProducedV2": 2, "ReaderNumWorkUnitsCompletedV2": 0})
def part_way_through_a_file(g: Builder, count: int) -> None:
    reader = g.TextLineReaderV2()
    g.ReaderReadUpToV2(reader, _queue_of(g, {"words.txt": "ash\nelm\noak\n"}), 2)
    g.expect(g.op(reader), count)


@case(*both("ReaderReset"))
def forgets_what_was_read(g: Builder) -> None:
    reader, _ = _after_one_of_two_files(g)
    g.expect(call(g, "ReaderNumRecordsProduced", reader), 1)
    g.op(reader)
    g.expect(call(g, "ReaderNumRecordsProduced", reader), 0)


@case(*both("ReaderSerializeState", "ReaderRestoreState"))
def goes_back_to_a_saved_count(g: Builder) -> None:
    reader, queue = _after_one_of_two_files(g)
    state = call(g, "ReaderSerializeState", reader)
    call(g, "ReaderRead", reader, queue)
    call(g, "ReaderRestoreState", reader, state)
    g.expect(call(g, "ReaderNumRecordsProduced", reader), 1)


@case("RecordInput")
def batch_from_a_file_of_one_record(g: Builder) -> None:
    # The kernel looks for its files as soon as it is made. A branch's kernels are made only when it is taken.
    attrs = {"file_pattern": "words.tfrecord", "file_buffer_size": 1, "file_parallelism": 1, "batch_size": 2}
    read = g.function("read", lambda f: f.RecordInput(**attrs))
    g.WriteFile("words.tfrecord", tfrecord(b"ash"))
    g.expect(g.If(np.array(True), [], Tout=["string"], then_branch=read, else_branch=read), [["ash", "ash"]])
